"""Whatever fails, and wherever, nobody is paid twice and the ledger ends up true."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from earmark.base import EarmarkError
from earmark.recruit import orders, overview, sending, sync
from tests.recruit.conftest import WHY, finishers, order, publish, states, study_on
from tests.recruit.fake_server import DROP

PAY = "/pay/|SendBonus"
APPROVE = r"/submissions/\w+/transition/|ApproveAssignment"


class Crash(BaseException):
    """Stands for the end of the process: nothing handles it."""


@pytest.fixture(params=["prolific", "mturk"])
def service(request):
    return request.param


@pytest.fixture
def fake(fakes, service):
    return fakes[service]


@pytest.fixture
def study(db, service):
    return publish(study_on(service, "budget: 100"))


@pytest.fixture
def work(study, fake):
    return finishers(study, fake, 1)[0].reference


def try_sync(study):
    with suppress(EarmarkError, Crash):
        sync.sync(study)


def an_hour_passes(study):
    study.payments.update(sent_at=F("sent_at") - timedelta(hours=1))


def settle(study, fake):
    """What an experimenter does once the service is well again."""
    fake.faults.clear()
    fake.slow = False
    fake.catch_up()
    an_hour_passes(study)
    sync.sync(study)
    for row in overview.payments(study).people:
        if row.bonus_in_doubt:
            sending.resolve(study, row.name, False, "ada")
    for kind in ("reward", "bonus"):
        if orders.quote(study, orders.Order(kind=kind)).lines:
            order(study, kind)
    sync.sync(study)


@pytest.mark.parametrize("how", [DROP, 500])
def test_a_bonus_whose_answer_is_lost_is_reconciled_and_not_repeated(study, fake, work, how):
    order(study, "bonus")
    fake.slow = True
    fake.fail(PAY, how, after=True)
    for _ in range(3):
        try_sync(study)
    assert states(study, "bonus") == ["unsure"] and fake.count(PAY) == 1
    again = orders.quote(study, orders.Order(kind="extra", people=[work], amount="1"))
    assert "not confirmed yet" in again.skipped[0].reason
    with pytest.raises(EarmarkError, match="still be on its way"):
        sending.resolve(study, work, False, "ada")
    fake.catch_up()
    sync.sync(study)
    assert states(study, "bonus") == ["done"] and fake.paid(work) == [1]


def test_a_timeout_is_not_taken_for_a_failure(study, fake, work, settings):
    order(study, "bonus")
    answered = threading.Event()
    settings.SERVICE_TIMEOUT_SECONDS = 1
    fake.fail(PAY, answered.wait, after=True)
    try_sync(study)
    answered.set()
    settings.SERVICE_TIMEOUT_SECONDS = 20
    sync.sync(study)
    assert states(study, "bonus") == ["done"] and fake.count(PAY) == 1


def test_a_bonus_that_never_arrived_is_sent_again_only_where_that_is_safe(
    study, fake, work, service, run
):
    order(study, "bonus")
    fake.fail(PAY, DROP)
    try_sync(study)
    an_hour_passes(study)
    sync.sync(study)
    if service == "prolific":
        assert states(study, "bonus") == ["unsure"] and fake.paid(work) == []
        assert "ordered again" in run("pay", "resolve", "pilot", work, "not-paid")
        run("pay", "bonus", "pilot", "--yes")
    assert states(study, "bonus")[-1] == "done" and fake.paid(work) == [1]


def test_marking_as_not_paid_looks_once_more(study, fake, work):
    order(study, "bonus")
    fake.slow = True
    fake.fail(PAY, DROP, after=True)
    try_sync(study)
    an_hour_passes(study)
    fake.catch_up()
    assert "paid after all" in sending.resolve(study, work, False, "ada")


@pytest.mark.parametrize("service", ["mturk"])
def test_the_token_stops_a_repeat_that_the_list_is_too_late_for(study, fake, work):
    order(study, "bonus")
    fake.slow = True
    fake.fail(PAY, DROP, after=True)
    try_sync(study)
    an_hour_passes(study)
    sync.sync(study)
    assert fake.count(PAY) == 2 and fake.paid(work) == [1]
    assert states(study, "bonus") == ["accepted"]


def test_being_told_to_slow_down_costs_nothing(study, fake, work):
    order(study, "reward")
    order(study, "bonus")
    fake.fail(PAY, 429, times=3)
    fake.fail(APPROVE, 429, times=3)
    sync.sync(study)
    assert fake.is_approved(work) and fake.paid(work) == [1]
    assert states(study, "reward") == states(study, "bonus") == ["done"]


def test_a_refusal_is_shown_and_needs_a_new_order(study, fake, work, run):
    fake.fail(PAY, 400)
    quote = orders.quote(study, orders.Order(kind="bonus"))
    assert "1 failed" in run("pay", "bonus", "pilot", "--yes", fails=True)
    assert overview.payments(study, "failed").people and not overview.payments(study).budget.spent
    with pytest.raises(EarmarkError, match="something has changed"):
        orders.confirm(study, quote.confirmation, "ada")
    sync.sync(study)
    assert fake.paid(work) == []
    run("pay", "bonus", "pilot", "--yes")
    assert fake.paid(work) == [1] and not overview.payments(study, "failed").people


def test_a_restored_backup_does_not_pay_again(study, fake, work):
    order(study, "reward")
    order(study, "bonus")
    sync.sync(study)
    study.payments.all().delete()
    getattr(fake, "tokens", {}).clear()
    order(study, "bonus")
    sync.sync(study)
    assert fake.paid(work) == [1] and fake.count(APPROVE) == 1
    assert states(study, "reward") == states(study, "bonus") == ["done"]


def test_a_bonus_and_an_extra_of_the_same_amount_are_both_paid(study, fake, work):
    order(study, "bonus")
    sync.sync(study)
    order(study, "extra", work, amount="1")
    sync.sync(study)
    assert fake.paid(work) == [1, 1]


def test_work_that_the_service_approved_meanwhile_is_not_rejected(study, fake, work, service):
    order(study, "rejection", work, message=WHY)
    if service == "prolific":
        fake.submissions[work]["status"] = "APPROVED"
    else:
        fake.assignments[work]["AssignmentStatus"] = "Approved"
    sync.sync(study)
    assert (states(study, "rejection"), states(study, "reward")) == (["failed"], ["done"])


@pytest.mark.parametrize("seed", range(5))
def test_random_faults_and_crashes(study, fake, seed, monkeypatch):
    luck, people = random.Random(seed), finishers(study, fake, 3)
    order(study, "reward")
    order(study, "bonus")
    move = sending._move

    def fragile(*args, **options):
        if luck.random() < 0.1:
            raise Crash
        moved = move(*args, **options)
        if luck.random() < 0.1:
            raise Crash
        return moved

    with monkeypatch.context() as patch:
        patch.setattr(sending, "_move", fragile)
        for _ in range(8):
            fake.slow = luck.random() < 0.7
            for call in luck.sample([PAY, PAY, APPROVE, "bonus-payments|GetAssignment"], 2):
                how = luck.choice([DROP, 500, 503, 429, 400])
                fake.fail(call, how, after=how not in (429, 400) and luck.random() < 0.6)
            try_sync(study)
            an_hour_passes(study)
            if luck.random() < 0.3:
                fake.catch_up()
            if orders.quote(study, orders.Order(kind="bonus")).lines:
                order(study, "bonus")
    settle(study, fake)
    assert [fake.paid(person.reference) for person in people] == [[1]] * 3
    assert all(fake.is_approved(person.reference) for person in people)
    assert list(study.payments.exclude(state="failed").values_list("state")) == [("done",)] * 6


@pytest.mark.django_db(transaction=True)
def test_many_clicks_and_many_senders_at_once(study, fake):
    people = finishers(study, fake, 3)
    quotes = [orders.quote(study, orders.Order(kind=kind)) for kind in ("reward", "bonus")]
    fake.slow = True
    together = threading.Barrier(4)

    def click(_):
        confirmed = 0
        for quote in quotes:
            together.wait()
            with suppress(EarmarkError):
                confirmed += bool(orders.confirm(study, quote.confirmation, "ada"))
        try:
            together.wait()
            sync.sync(study)
        finally:
            connection.close()
        return confirmed

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(click, range(4))) == 2
    fake.catch_up()
    sync.sync(study)
    assert [fake.paid(person.reference) for person in people] == [[1]] * 3
    assert states(study, "reward") == states(study, "bonus") == ["done"] * 3
