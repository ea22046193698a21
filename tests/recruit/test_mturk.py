"""Mechanical Turk's cycle, against its fake."""

from datetime import timedelta

import pytest
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.recruit import lifecycle, orders, overview, sync
from tests.recruit.conftest import Visitor, finishers, order, publish, study_on
from tests.recruit.fake_mturk import KEY_ID
from tests.recruit.fake_server import DROP

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(mturk):
    return publish(study_on("mturk"))


def test_the_whole_cycle_from_the_command_line(run, mturk):
    more = "mturk: {approval_rate: 95, countries: [us, NO]}"
    study = study_on("mturk", more, people=11, open=False)
    assert "30 September 2026" in run("study", "open", "pilot")
    assert "no drafts" in run("recruit", "create", "pilot", fails=True)
    mturk.fail("CreateHIT", 429, times=2)
    shown = run("recruit", "publish", "pilot", "--yes")
    assert "Total: 26.40 USD" in shown and "30 September 2026" in shown
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [9, 2]
    (taken_part,) = mturk.qualifications
    for hit in mturk.hits.values():
        own, rate, place = hit["QualificationRequirements"]
        assert own == {"QualificationTypeId": taken_part, "Comparator": "DoesNotExist"}
        assert rate["IntegerValues"] == [95]
        assert place["LocaleValues"] == [{"Country": "US"}, {"Country": "NO"}]

    mturk.fail("ListAssignments", 500)
    *good, doubted = finishers(study, mturk, 5)
    assert mturk.granted == {(taken_part, p.params["workerId"]) for p in [*good, doubted]}
    run("study", "pause", "pilot")
    assert mturk.open_hits() == []
    run("study", "open", "pilot")
    assert len(mturk.open_hits()) == 2

    run("pay", "reject", "pilot", doubted.reference, "--message", "No sounds marked", "--yes")
    assert "4 done" in run("pay", "approve", "pilot", "--yes")
    assert "4 done" in run("pay", "bonus", "pilot", "--yes")
    assert not mturk.is_approved(doubted.reference)
    run("pay", "budget", "pilot", "--cap", "50")
    assert "overturns" in run("pay", "approve", "pilot", doubted.reference, "--yes")
    run("pay", "extra", "pilot", doubted.reference, "--amount", "0,5", "--yes")
    assert all(mturk.is_approved(person.reference) for person in [*good, doubted])
    assert [str(*mturk.paid(p.reference)) for p in [*good, doubted]] == ["1.00"] * 4 + ["0.50"]
    run("recruit", "publish", "pilot", "--places", 12, "--yes")
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [9, 2, 1]
    run("study", "close", "pilot")
    assert mturk.open_hits() == []
    assert "17.40 spent, 0.00 promised" in run("pay", "budget", "pilot")


def test_a_preview_takes_nothing(study):
    params = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": "H"}
    assert Visitor(study, params).refusal == "preview"
    assert not study.participants.exists()


def test_work_is_handed_in_only_to_an_allowed_origin(study, mturk):
    params = mturk.accept()
    endings = (".evil.example", "@evil.example", "/other", "//", "0")
    for origin in ["", "https://evil.example", *(mturk.origin + ending for ending in endings)]:
        assert Visitor(study, params | {"turkSubmitTo": origin}).refusal == "bad_link"
    assert Visitor(study, params | {"hitId": "ANOTHER"}).refusal == "bad_link"
    post = Visitor(study, params | {"turkSubmitTo": f"{mturk.origin}/"}).finish().ending["post"]
    assert post["action"] == f"{mturk.origin}/mturk/externalSubmit"


def test_an_abandoned_assignment_passes_to_another_person(mturk):
    study = publish(study_on("mturk", people=1))
    first = Visitor(study, mturk.accept()).go_on(2)
    second = Visitor(study, mturk.accept(assignment=first.reference))
    assert second.state["turn"] == 0 and first.row.status == "lapsed"
    second.finish().hand_in(mturk)
    sync.sync(study)
    assert [line.name for line in order(study, "reward").lines] == [second.row.pseudonym]


def test_a_worker_cannot_take_part_twice(study, mturk):
    (first,) = finishers(study, mturk, 1)
    assert Visitor(study, mturk.accept(first.params["workerId"])).refusal == "already_took_part"


def test_nothing_is_paid_before_the_service_has_the_work(study, mturk):
    person = Visitor(study, mturk.accept()).finish()
    sync.sync(study)
    for kind in ("reward", "bonus"):
        quote = orders.quote(study, orders.Order(kind=kind, people=[person.row.pseudonym]))
        assert "no finished submission" in quote.skipped[0].reason


def test_someone_who_withdrew_is_paid_although_their_id_is_gone(study, mturk):
    (person,) = finishers(study, mturk, 1)
    person.http.delete("/api/participant/")
    order(study, "extra", person.row.pseudonym, amount="1")
    sync.sync(study)
    assert mturk.paid(person.reference) == [1]
    kept = f"{overview.payments(study, asker='ada')} {overview.log(study)}"
    assert person.params["workerId"] not in kept


@pytest.mark.parametrize("call", ["CreateHIT", "CreateQualificationType"])
@pytest.mark.parametrize("days_later", [0, 2])
def test_a_lost_answer_makes_one_hit(mturk, call, days_later):
    study = study_on("mturk")
    mturk.fail(call, DROP, after=True)
    with pytest.raises(EarmarkError, match="no answer"):
        publish(study)
    if days_later:
        mturk.tokens.clear()
        study.listings.update(tried_at=timezone.now() - timedelta(days=days_later))
    sync.sync(study)
    assert list(mturk.hits) == [study.listings.get().remote_id]
    assert len(mturk.qualifications) == 1


def test_closing_finds_and_expires_a_hit_whose_answer_was_lost(mturk):
    study = study_on("mturk")
    mturk.fail("CreateHIT", DROP, after=True)
    with pytest.raises(EarmarkError, match="no answer"):
        publish(study)
    lifecycle.move(study, "closed", "ada", wait=True)
    assert len(mturk.hits) == 1 and mturk.open_hits() == []


def test_a_deleted_hit_does_not_hold_up_the_others(mturk):
    study = publish(study_on("mturk", people=10))
    del mturk.hits[mturk.open_hits()[0]]
    Visitor(study, mturk.accept()).finish().hand_in(mturk)
    with pytest.raises(EarmarkError, match="No such HIT"):
        sync.sync(study)
    assert overview.payments(study).counts["due"] == 1


def test_keys_are_needed_and_never_shown(study, mturk, settings):
    mturk.fail("GetHIT", 400)
    with pytest.raises(EarmarkError, match="No, …"):
        sync.sync(study)
    assert KEY_ID not in str(overview.recruiting(study))
    settings.MTURK_SECRET_KEY = ""
    with pytest.raises(EarmarkError, match="Set EARMARK_MTURK_SECRET_KEY"):
        sync.sync(study)
