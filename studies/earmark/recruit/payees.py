"""Everyone who could be paid: how they fared here, what the service says, and their payments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Avg, FloatField, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Lower
from django.db.models.lookups import In

from earmark.base import EarmarkError
from earmark.collect.models import Participant, Response, status_of
from earmark.recruit.models import Payment, Submission
from earmark.recruit.services.base import Market, Recruiter, Status

NO_DATA = "no_data"
DECISIONS = ("reward", "rejection")
NAMED_BY = ("pseudonym", "code", "worker_id")
# For more people than this, it is as quick to read everyone.
MOST_LOOKED_UP = 1000
UNSUBMITTED = {
    Status.TIMED_OUT.value: "Finished here, but timed out on the service.",
    Status.RETURNED.value: "Finished here, but returned the submission.",
}


@dataclass(slots=True)
class Payee:
    """`key` is the submission's reference, or the pseudonym where there is no submission."""

    key: str
    status: str = NO_DATA
    participant: str = ""
    person_id: int | None = None
    finished: bool = False
    code: str = ""
    worker_id: str = ""
    submission_id: int | None = None
    listing_id: int | None = None
    service_status: str = ""
    # Kind -> state, for payments that have not failed.
    states: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return self.key, self.participant, self.code, self.worker_id

    @property
    def name(self) -> str:
        return self.participant or self.key

    @property
    def is_decided(self) -> bool:
        return any(kind in self.states for kind in DECISIONS)


class Entitlement(NamedTuple):
    due: bool = False
    doubt: str = ""


def everyone(
    recruiter: Recruiter, only: tuple[Sequence[int], Sequence[int]] | None = None
) -> list[Payee]:
    """In order of arrival, and then submissions that have no data here. `only` has ids of each."""
    people = recruiter.people()
    submissions = Submission.objects.filter(study_id=recruiter.study.id)
    payments = Payment.objects.filter(study_id=recruiter.study.id).exclude(state="failed")
    if only:
        people = Participant.objects.filter(id__in=only[0])
        submissions = Submission.objects.filter(Q(participant__in=only[0]) | Q(id__in=only[1]))
    columns = ("id", "pseudonym", "progress", "standing", "reason", "code", "worker_id")
    by_person = {
        number: Payee(
            name, status_of(progress, *rest), name, number, progress == "completed", code, worker_id
        )
        for number, name, progress, *rest, code, worker_id in (
            people.order_by("id").values_list(*columns)
        )
    }
    found = list(by_person.values())
    rows = submissions.order_by("id").values_list(
        "id", "participant", "listing", "reference", "status"
    )
    for number, person_id, listing_id, reference, status in rows:
        payee = by_person.get(person_id)
        if not payee:
            found.append(payee := Payee(reference))
        payee.key, payee.submission_id, payee.service_status = reference, number, status
        payee.listing_id = listing_id
    by_key = {payee.key: payee for payee in found}
    payments = payments.filter(payee__in=by_key) if only else payments
    for key, kind, state in payments.values_list("payee", "kind", "state"):
        by_key[key].states[kind] = state
    return found


def entitlement(payee: Payee, by_hand: bool) -> Entitlement:
    """Whether the reward is plainly due, or else why somebody should decide."""
    if payee.is_decided:
        return Entitlement()
    if not by_hand and payee.service_status != "submitted":
        return Entitlement(
            doubt=UNSUBMITTED.get(payee.service_status, "") if payee.finished else ""
        )
    if payee.status == "excluded":
        return Entitlement(doubt="Excluded from the analysis, and can still be paid.")
    if payee.finished:
        return Entitlement(due=True)
    if payee.status == "withdrawn":
        return Entitlement(doubt="Withdrew, and their answers are erased.")
    if by_hand:
        return Entitlement()
    if payee.status == NO_DATA:
        return Entitlement(doubt="Submitted on the service, but has no answers here.")
    return Entitlement(doubt="Submitted on the service, but did not finish here.")


def is_by_hand(recruiter: Recruiter) -> bool:
    return not isinstance(recruiter, Market)


def _candidates(recruiter: Recruiter, names: Sequence[str]) -> list[Payee]:
    """At least those who go by these names."""
    # SQLite folds the case of ASCII letters only.
    if len(names) > MOST_LOOKED_UP or not all(n.isascii() and n.isprintable() for n in names):
        return everyone(recruiter)
    lowered = [name.strip().lower() for name in names if name.strip()]
    submissions = Submission.objects.filter(study_id=recruiter.study.id)
    known = list(
        submissions.filter(In(Lower("reference"), lowered)).values_list("id", "participant")
    )
    named = Q(id__in=[person for _, person in known if person])
    for column in NAMED_BY:
        named |= Q(In(Lower(column), lowered))
    people = list(recruiter.people().filter(named).values_list("id", flat=True))
    return everyone(recruiter, (people, [number for number, _ in known]))


def pick(recruiter: Recruiter, names: Sequence[str]) -> list[Payee]:
    """By pseudonym, receipt code, link name, worker id or submission id."""
    index: dict[str, dict[str, Payee]] = defaultdict(dict)
    for payee in _candidates(recruiter, names):
        for name in payee.names:
            index[name.casefold()][payee.key] = payee
    picked: dict[str, Payee] = {}
    for name in names:
        matches = index.get(name.strip().casefold()) if name.strip() else None
        if not matches:
            raise EarmarkError(f"Nobody in this study is known as '{name[:70]}'.")
        if len(matches) > 1:
            raise EarmarkError(f"'{name}' could mean {' or '.join(matches)}. Give one of these.")
        picked |= matches
    return list(picked.values())


def scores(recruiter: Recruiter, among: Sequence[Payee]) -> dict[int, float]:
    """Each person's mean score over those of their main trials that have one."""
    ids = [payee.person_id for payee in among if payee.person_id]
    who = recruiter.people() if len(ids) > MOST_LOOKED_UP else ids
    trials = Response.objects.filter(participant__in=who, role="main", answer__score__isnull=False)
    mean = Avg(Cast(KT("answer__score"), FloatField()))
    return dict(trials.exclude(answer__score=None).values_list("participant").annotate(mean=mean))
