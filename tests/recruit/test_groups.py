"""The database's counts and pages of the payees, beside a reading of every payee."""

import itertools

import pytest

from earmark.collect.models import Participant
from earmark.recruit import overview, payees
from earmark.recruit.services import recruiter_of
from tests.recruit.conftest import study_on

HERE = [
    *[("completed", standing) for standing in ("counted", "excluded", "surplus")],
    *[("active", "lapsed"), ("withdrawn", "released")],
]
PAYMENTS = [
    [],
    [("reward", "done")],
    [("reward", "failed")],
    [("reward", "failed"), ("reward", "done"), ("bonus", "unsure")],
    [("rejection", "done"), ("extra", "failed")],
]


def fill(study, at_service):
    """Someone for each way to fare here, at the service, and in the ledger."""
    listing = study.listings.create()
    ways = itertools.product([*HERE, None], at_service, PAYMENTS)
    for number, (here, status, payments) in enumerate(ways):
        person = submission = None
        if here:
            state = dict(zip(("progress", "standing"), here, strict=True))
            person = Participant.objects.create(study=study, mode="live", identity=number, **state)
        if status:
            submission = study.submissions.create(
                listing=listing, participant=person, reference=f"Work{number}", status=status
            )
        can_be_paid = submission or (person and at_service == [None])
        for kind, state in payments if can_be_paid else ():
            study.payments.create(
                participant=person,
                submission=submission,
                payee=str(submission or person),
                kind=kind,
                state=state,
                amount=1,
                fee=0,
            )


@pytest.mark.parametrize(
    ("service", "at_service"),
    [("lab", [None]), ("prolific", ["submitted", "returned", "approved", None])],
)
def test_each_group_has_the_right_people_on_its_pages(db, service, at_service):
    study = study_on(service)
    fill(study, at_service)
    recruiter = recruiter_of(study)
    everyone, by_hand = payees.everyone(recruiter), service == "lab"
    failed = study.payments.filter(state="failed")
    tests = {
        "all": lambda a: True,
        "due": lambda a: payees.entitlement(a, by_hand).due,
        "to_decide": lambda a: payees.entitlement(a, by_hand).doubt,
        "unconfirmed": lambda a: set(a.states.values()) - {"done"},
        "failed": lambda a: failed.filter(payee=a.key).exclude(kind__in=a.states),
        "settled": lambda a: set(a.states.values()) == {"done"},
    }
    for group, test in tests.items():
        expected = [payee.key for payee in everyone if test(payee)]
        first = overview.payments(study, group, size=7)
        pages = [overview.payments(study, group, "", str(n + 1), 7) for n in range(first.pages)]
        assert [row.payee for page in pages for row in page.people] == expected
        assert first.counts[group] == len(expected) > 0
    for payee in (everyone[0], everyone[-1]):
        for name in filter(None, payee.names):
            assert payees.pick(recruiter, [name.swapcase()]) == [payee]
            found = overview.payments(study, find=name.swapcase()).people
            assert payee.key in [row.payee for row in found] and len(found) < len(everyone)
