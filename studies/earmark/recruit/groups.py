"""The groups into which payees fall. The database counts and lists them."""

from collections import Counter
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from earmark.collect.models import Participant, status_of
from earmark.recruit import payees
from earmark.recruit.models import UNFINISHED, Payment, Submission
from earmark.recruit.payees import NO_DATA, Payee
from earmark.recruit.services.base import Recruiter

NAMES = ("all", "due", "to_decide", "unconfirmed", "failed", "settled")


class Groups:
    """Those who are paid by hand are rows of people. At a service, payments go to submissions."""

    def __init__(self, recruiter: Recruiter) -> None:
        self.recruiter, self.by_hand = recruiter, payees.is_by_hand(recruiter)
        self.submissions = Submission.objects.filter(study_id=recruiter.study.id)
        self.rows: QuerySet[Any] = recruiter.people() if self.by_hand else self.submissions
        self.payments = Payment.objects.filter(study_id=recruiter.study.id)
        self.column = "participant" if self.by_hand else "submission"
        self.counts = Counter(dict.fromkeys(NAMES, 0))
        self.tests = dict.fromkeys(NAMES, Q(pk__in=[]))
        self.without_data = self.submissions.filter(participant=None).count()
        self.counts["all"] = recruiter.people().count() + self.without_data
        self._sort_undecided()
        self._sort_paid()

    def _has(self, payments: QuerySet[Payment]) -> Q:
        return Q(id__in=payments.filter(Q((f"{self.column}__isnull", False))).values(self.column))

    def _sort_undecided(self) -> None:
        """`payees.entitlement` is asked once for all those who are alike."""
        decisions = self.payments.filter(kind__in=payees.DECISIONS).exclude(state="failed")
        undecided, person = ~self._has(decisions), "" if self.by_hand else "participant__"
        columns = [f"{person}progress", f"{person}standing"]
        if not self.by_hand:
            columns.append("status")
        for *state, count in (
            self.rows.filter(undecided).values_list(*columns).annotate(Count("id"))
        ):
            progress, standing, *at_service = state
            alike = Payee(
                "",
                status_of(progress, standing, "") if progress else NO_DATA,
                finished=progress == "completed",
                service_status="".join(at_service),
            )
            due, doubt = payees.entitlement(alike, self.by_hand)
            if due or doubt:
                name = "due" if due else "to_decide"
                self.counts[name] += count
                self.tests[name] |= Q(*zip(columns, state, strict=True))
        for name in ("due", "to_decide"):
            self.tests[name] &= undecided

    def _sort_paid(self) -> None:
        unfinished = self.payments.filter(state__in=UNFINISHED)
        again = self.payments.filter(payee=OuterRef("payee"), kind=OuterRef("kind"))
        done = self.payments.filter(state="done")
        for name, payments in {
            "unconfirmed": unfinished,
            "failed": self.payments.filter(~Exists(again.exclude(state="failed")), state="failed"),
            "settled": done.exclude(payee__in=unfinished.values("payee")),
        }.items():
            self.counts[name] = payments.aggregate(n=Count(self.column, distinct=True))["n"]
            self.tests[name] = self._has(payments)

    def members(self, name: str, find: str = "") -> tuple[QuerySet[Any], QuerySet[Any]]:
        """The ids of people, and of submissions that have no data here, in order of arrival."""
        people, submissions = self.recruiter.people(), self.submissions.filter(participant=None)
        if name != "all":
            chosen = self.rows.filter(self.tests[name])
            ids = chosen.values("id" if self.by_hand else "participant")
            people = Participant.objects.filter(id__in=ids)
            submissions = submissions.none() if self.by_hand else chosen.filter(participant=None)
        if find:
            known = self.submissions.filter(reference__icontains=find)
            named = Q(id__in=known.values("participant"))
            for column in payees.NAMED_BY:
                named |= Q((f"{column}__icontains", find))
            people, submissions = people.filter(named), submissions & known
        return (
            people.order_by("id").values_list("id", flat=True),
            submissions.order_by("id").values_list("id", flat=True),
        )
