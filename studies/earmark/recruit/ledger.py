"""Everyone who could be paid: how they fared here, what the service says, and their payments."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Avg, FloatField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from earmark.base import EarmarkError
from earmark.collect.models import Response, status_of
from earmark.recruit.models import Payment, Submission
from earmark.recruit.services.base import Market, Recruiter, Status

NO_DATA = "no_data"
UNSUBMITTED = {
    Status.TIMED_OUT.value: "Finished here, but timed out on the service.",
    Status.RETURNED.value: "Finished here, but returned the submission.",
}


@dataclass(slots=True)
class Account:
    """`payee` is the submission's reference, or the pseudonym where there is no submission."""

    payee: str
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
    failed: frozenset[str] = frozenset()

    @property
    def names(self) -> tuple[str, ...]:
        return self.payee, self.participant, self.code, self.worker_id

    @property
    def name(self) -> str:
        return self.participant or self.payee

    @property
    def is_decided(self) -> bool:
        return "reward" in self.states or "rejection" in self.states


class Standing(NamedTuple):
    due: bool = False
    doubt: str = ""


def accounts(recruiter: Recruiter) -> list[Account]:
    """In order of arrival, and then submissions that have no data here."""
    columns = ("id", "pseudonym", "progress", "standing", "reason", "code", "worker_id")
    by_person = {
        number: Account(
            name, status_of(progress, *rest), name, number, progress == "completed", code, worker_id
        )
        for number, name, progress, *rest, code, worker_id in (
            recruiter.people().order_by("id").values_list(*columns)
        )
    }
    found = list(by_person.values())
    submissions = Submission.objects.filter(study_id=recruiter.study.id).order_by("id")
    rows = submissions.values_list("id", "participant", "listing", "reference", "status")
    for number, person_id, listing_id, reference, status in rows:
        account = by_person.get(person_id)
        if not account:
            found.append(account := Account(reference))
        account.payee, account.submission_id, account.service_status = reference, number, status
        account.listing_id = listing_id
    by_payee = {account.payee: account for account in found}
    payments = Payment.objects.filter(study_id=recruiter.study.id)
    for payee, kind, state in payments.values_list("payee", "kind", "state"):
        if state == "failed":
            by_payee[payee].failed |= {kind}
        else:
            by_payee[payee].states[kind] = state
    return found


def standing(account: Account, by_hand: bool) -> Standing:
    """Whether the reward is plainly due, or else why somebody should decide."""
    if account.is_decided:
        return Standing()
    if not by_hand and account.service_status != "submitted":
        return Standing(doubt=UNSUBMITTED.get(account.service_status, "") * account.finished)
    if account.status == "excluded":
        return Standing(doubt="Excluded from the analysis, and can still be paid.")
    if account.finished:
        return Standing(due=True)
    if account.status == "withdrawn":
        return Standing(doubt="Withdrew, and their answers are erased.")
    if by_hand:
        return Standing()
    if account.status == NO_DATA:
        return Standing(doubt="Submitted on the service, but has no answers here.")
    return Standing(doubt="Submitted on the service, but did not finish here.")


def is_by_hand(recruiter: Recruiter) -> bool:
    return not isinstance(recruiter, Market)


def pick(among: Sequence[Account], names: Iterable[str]) -> list[Account]:
    """By pseudonym, receipt code, link name, worker id or submission id."""
    index: dict[str, dict[str, Account]] = defaultdict(dict)
    for account in among:
        for name in account.names:
            index[name.casefold()][account.payee] = account
    picked: dict[str, Account] = {}
    for name in names:
        matches = index.get(name.strip().casefold()) if name.strip() else None
        if not matches:
            raise EarmarkError(f"Nobody in this study is known as '{name[:70]}'.")
        if len(matches) > 1:
            raise EarmarkError(f"'{name}' could mean {' or '.join(matches)}. Give one of these.")
        picked |= matches
    return list(picked.values())


def scores(recruiter: Recruiter, people: Iterable[int] | None = None) -> dict[int, float]:
    """Each person's mean score over those of their main trials that have one."""
    who = recruiter.people() if people is None else list(people)
    trials = Response.objects.filter(participant__in=who, role="main", answer__score__isnull=False)
    mean = Avg(Cast(KT("answer__score"), FloatField()))
    return dict(trials.exclude(answer__score=None).values_list("participant").annotate(mean=mean))
