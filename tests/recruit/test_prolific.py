"""Prolific's cycle, against its fake."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.collect import allocation, studies
from earmark.recruit import budget, launch, lifecycle, listings, orders, overview, sync
from earmark.recruit.models import Campaign
from tests.collect.conftest import build
from tests.recruit.conftest import STEPS, WHY, Visitor, finishers, order, publish, states, study_on
from tests.recruit.fake_prolific import TOKEN
from tests.recruit.fake_server import DROP

pytestmark = pytest.mark.django_db
MOVE = r"POST /studies/\w+/transition/"


@pytest.fixture
def study(prolific):
    return publish(study_on("prolific"))


def time_passes():
    Campaign.objects.update(asked_at=timezone.now() - timedelta(minutes=2))


def test_the_whole_cycle_from_the_command_line(run, prolific):
    more = "prolific: {project: p1, exclude_studies: [old1]}"
    study = study_on("prolific", more, people=4, open=False)
    assert "Open pilot first" in run("recruit", "publish", "pilot", "--yes", fails=True)
    assert "until you publish" in run("study", "open", "pilot")
    run("recruit", "create", "pilot")
    (draft,) = prolific.studies.values()
    assert (draft["status"], draft["reward"], draft["project"]) == ("UNPUBLISHED", 200, "p1")
    assert draft["filters"][0]["selected_values"] == ["old1"]
    # 4 x (2.00 + 42.8%)
    assert "Total: 11.44 GBP" in run("recruit", "publish", "pilot", input="n\n", fails=True)
    assert draft["status"] == "UNPUBLISHED"
    run("recruit", "publish", "pilot", input="y\n")
    assert "published already" in run("recruit", "publish", "pilot", "--yes", fails=True)

    good = finishers(study, prolific, 3)
    run("study", "pause", "pilot")
    assert draft["status"] == "PAUSED"
    run("study", "open", "pilot")
    idle = Visitor(study, prolific.accept()).finish_idly().hand_in(prolific)
    allocation.exclude(idle.row, "Marked nothing")
    assert "100 to 2000" in run(
        "pay", "reject", "pilot", idle.reference, "--message", "No", fails=True
    )
    run("pay", "reject", "pilot", idle.params["PROLIFIC_PID"], "--message", WHY, "--yes")
    assert draft["status"] == "AWAITING REVIEW"
    assert "Total: 2.86 GBP" in run("recruit", "publish", "pilot", "--yes")
    good += finishers(study, prolific, 1)

    assert "4 done" in run("pay", "approve", "pilot", "--yes")
    assert "4 done" in run("pay", "bonus", "pilot", "--yes")
    assert "Nothing is due" in run("pay", "bonus", "pilot", "--yes")
    assert all(prolific.is_approved(person.reference) for person in good)
    assert [prolific.paid(person.reference) for person in [*good, idle]] == [[1]] * 4 + [[]]
    assert prolific.submissions[idle.reference]["status"] == "REJECTED"
    assert "17.16 spent, 0.00 promised, 0.00 left" in run("pay", "budget", "pilot")
    assert "4 published, 4 needed" in run("recruit", "sync", "pilot")
    listing = run("pay", "list", "pilot") + run("pay", "log", "pilot")
    assert idle.params["PROLIFIC_PID"] not in listing
    assert idle.params["PROLIFIC_PID"] in run("pay", "list", "pilot", "--worker-ids")


def test_each_ending_has_its_own_code_and_a_paid_screen_out_is_in_the_ledger(prolific):
    more = "prolific: {screen_out_reward: 0.20, screen_out_places: 5}"
    steps = "[consent: Yes?, screening: {test: tones, tries: 1}, annotate: {}]"
    study = publish(study_on("prolific", more, steps=steps))
    done, declined, deaf = (Visitor(study, prolific.accept()) for _ in range(3))
    done.finish()
    declined.send({"agree": False})
    deaf.go_on().send({"responses": [count % 9 + 1 for count in deaf.hints()["responses"]]})
    kinds = {code["code"]: code["code_type"] for code in prolific.study["completion_codes"]}
    taken = [kinds[person.hand_in(prolific).ending["code"]] for person in (done, declined, deaf)]
    assert taken == ["COMPLETED", "NO_CONSENT", "SCREENED_OUT"]
    sync.sync(study)
    assert [(p.payee, str(p.amount)) for p in study.payments.all()] == [(deaf.reference, "0.20")]
    assert overview.payments(study).budget.left == 3 * Decimal("1.43")


def test_an_arrival_is_checked_against_the_service(study, prolific):
    real = prolific.accept()
    elsewhere = prolific.study | {
        "id": "other",
        "external_study_url": prolific.study["external_study_url"].replace("pilot", "other"),
    }
    returned = prolific.accept()
    prolific.submissions[returned["SESSION_ID"]]["status"] = "RETURNED"
    prolific.studies["other"] = elsewhere
    wrong = [real | {name: "f" * 24} for name in real]
    wrong += [
        {},
        real | {"SESSION_ID": "../studies"},
        real | {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"},
    ]
    for params in [*wrong, returned, prolific.accept(study=elsewhere)]:
        assert Visitor(study, params).refusal == "bad_link", params
    assert not study.participants.exists()
    first = Visitor(study, real).go_on()
    assert Visitor(study, real).row == first.row
    assert Visitor(study, real | {"SESSION_ID": "f" * 24}).refusal == "already_took_part"


@pytest.mark.parametrize("how", [429, 500, 401, DROP])
def test_an_arrival_that_cannot_be_checked_is_asked_to_try_again(study, prolific, how):
    prolific.fail(r"GET /submissions/\w", how)
    person = Visitor(study, prolific.accept())
    assert person.joined.status_code == 503 and not study.participants.exists()
    assert "could not be checked" in overview.recruiting(study).problem
    assert person.join().status_code == 200


def test_without_a_token_people_take_part_and_nothing_is_called(prolific, settings):
    settings.PROLIFIC_TOKEN = ""
    study = study_on("prolific")
    person = Visitor(study, {"PROLIFIC_PID": "a1", "STUDY_ID": "b2", "SESSION_ID": "c3"}).finish()
    assert person.ending["code"] == overview.recruiting(study).codes["COMPLETED"]
    with pytest.raises(EarmarkError, match="EARMARK_PROLIFIC_TOKEN"):
        order(study, "reward")
    assert "pause the study there" in lifecycle.move(study, "paused", "ada")
    sync.sync_everywhere()
    assert not prolific.calls


def test_a_study_made_on_prolifics_site_is_found_by_its_first_arrival(prolific):
    study = study_on("prolific")
    view = overview.recruiting(study)
    prolific.studies["s1"] = {
        "id": "s1",
        "status": "ACTIVE",
        "external_study_url": view.link,
        "total_available_places": 3,
        "completion_codes": [],
        "reward": 250,
    }
    (person,) = finishers(study, prolific, 1)
    # The reward that Prolific will pay, and not the study file's.
    assert order(study, "reward").amount == Decimal("2.50")
    assert overview.payments(study).budget.promised == 2 * Decimal("3.57")
    sync.sync(study)
    assert prolific.is_approved(person.reference)


def test_the_periodic_sync_reads_every_page_and_frees_the_places_of_leavers(prolific):
    study = publish(study_on("prolific", people=8))
    people = [Visitor(study, prolific.accept()).go_on() for _ in range(8)]
    people[5].finish()
    for index, status in {1: "RETURNED", 5: "TIMED-OUT", 7: "TIMED-OUT"}.items():
        prolific.submissions[people[index].reference]["status"] = status
    prolific.fail("page=2", 429, times=2)
    prolific.fail("page=3", 502)
    sync.sync_everywhere()
    assert not study.submissions.exists()
    time_passes()
    sync.sync_everywhere()
    assert study.submissions.count() == 8 and study.place_set.filter(taken=True).count() == 6
    assert [people[i].row.reason for i in (1, 7)] == ["returned", "timed out"]
    (late,) = overview.payments(study, "to_decide").people
    assert late.status == "completed" and "timed out" in late.note
    order(study, "reward", late.name)
    sync.sync(study)
    assert prolific.is_approved(people[5].reference)


def test_a_returned_place_is_found_for_its_newcomer_before_the_next_sync(study, prolific):
    people = [Visitor(study, prolific.accept()).go_on() for _ in range(3)]
    prolific.submissions[people[0].reference]["status"] = "RETURNED"
    assert Visitor(study, prolific.accept()).finish().row.status == "completed"
    # Prolific is asked only every few seconds, so the next one's browser has to try again.
    prolific.submissions[people[1].reference]["status"] = "TIMED-OUT"
    Campaign.objects.update(searched_at=timezone.now() + timedelta(minutes=1))
    newcomer = Visitor(study, prolific.accept())
    assert newcomer.joined.status_code == 429
    Campaign.objects.update(searched_at=timezone.now() - timedelta(minutes=1))
    assert newcomer.join().status_code == 200


def test_work_that_the_two_sides_disagree_on_is_left_for_a_person_to_decide(study, prolific):
    Visitor(study, prolific.accept()).finish()
    prolific.submit(Visitor(study, prolific.accept()).go_on().reference, "NOCODE")
    prolific.submit(prolific.accept()["SESSION_ID"], "NOCODE")
    sync.sync(study)
    quote = orders.quote(study, orders.Order(kind="reward"))
    reasons = [skipped.reason.partition("but ")[2] for skipped in quote.skipped]
    assert not quote.lines and reasons == ["did not finish here.", "has no answers here."]


def test_places_are_capped_by_the_budget_and_added_once(study, prolific):
    for person in finishers(study, prolific, 3)[:2]:
        allocation.exclude(person.row, "Too fast")
    assert overview.recruiting(study).places_needed == 5
    assert "1.43 GBP over the budget" in listings.quote(study).obstacle
    budget.change(study, "ada", cap="20")
    quote = listings.quote(study)
    listings.confirm(study, quote.confirmation, "ada")
    prolific.fail("PATCH", DROP, after=True)
    sync.sync(study)
    with pytest.raises(EarmarkError, match="already confirmed"):
        listings.confirm(study, quote.confirmation, "ada")
    assert (quote.total, prolific.study["total_available_places"]) == (Decimal("5.72"), 5)
    assert prolific.study["status"] == "ACTIVE"
    with pytest.raises(EarmarkError, match="cannot be taken back"):
        listings.quote(study, 4)


@pytest.mark.parametrize("call", ["POST /studies/$", MOVE])
@pytest.mark.parametrize("after", [False, True])
def test_a_lost_answer_publishes_one_study(prolific, call, after):
    study = study_on("prolific")
    prolific.fail(call, DROP, after=after)
    with pytest.raises(EarmarkError, match="no answer"):
        publish(study)
    time_passes()
    sync.sync_everywhere()
    assert prolific.study["id"] == study.listings.get(state="active", pending=False).remote_id


def test_refused_places_are_not_published_later_by_surprise(prolific):
    study = study_on("prolific")
    prolific.fail(MOVE, 400)
    with pytest.raises(EarmarkError, match="Prolific answered 400: No, …") as refused:
        publish(study)
    sync.sync(study)
    assert [s["status"] for s in prolific.studies.values()] == ["UNPUBLISHED"]
    assert overview.payments(study).budget.promised == 0
    assert TOKEN not in f"{refused.value} {overview.log(study)}"


def test_a_reward_that_was_edited_on_prolific_is_not_published(prolific):
    study = study_on("prolific")
    prolific.studies[listings.create_draft(study, "ada").remote_id]["reward"] = 2000
    with pytest.raises(EarmarkError, match=r"reward on Prolific is 20\.00 GBP"):
        publish(study)
    assert listings.quote(study).amount == 60


def test_a_pause_reaches_the_service_in_the_end_and_reopening_spends_nothing(study, prolific):
    prolific.fail(MOVE, 500)
    assert "may not know yet" in lifecycle.move(study, "paused", "ada", wait=True)
    time_passes()
    sync.sync_everywhere()
    assert prolific.study["status"] == "PAUSED"
    lifecycle.move(study, "closed", "ada", wait=True)
    assert overview.payments(study).budget.promised == 0
    assert "until you publish" in lifecycle.move(study, "open", "ada", wait=True)
    sync.sync(study)
    assert prolific.study["status"] == "AWAITING REVIEW"
    assert listings.quote(study).total == Decimal("8.58")


def test_a_pause_made_on_prolific_is_respected(study, prolific):
    prolific.study["status"] = "PAUSED"
    sync.sync(study)
    sync.sync(study)
    assert prolific.study["status"] == "PAUSED"


def test_a_bonus_that_costs_more_than_was_confirmed_is_not_paid(study, prolific):
    (person,) = finishers(study, prolific, 1)
    prolific.fee = Decimal("0.6")
    order(study, "bonus")
    sync.sync(study)
    assert states(study, "bonus") == ["failed"] and prolific.paid(person.reference) == []
    budget.change(study, "ada", cap="20", fee_percent="60%")
    assert order(study, "bonus").total == Decimal("1.60")
    sync.sync(study)
    assert prolific.paid(person.reference) == [1]


def test_the_launch_check(settings):
    study = study_on("prolific")
    found = {check.title: check for check in launch.checks(study)}
    assert found["Cost with fees"].value == "Up to 12.87 GBP"
    assert (found["Hourly pay"].value, found["Hourly pay"].level) == ("12.00 GBP", "fine")
    assert launch.checks(study, seconds=1200)[-1].level == "warning"
    assert "30 September 2026" in launch.checks(study_on("mturk", name="hit"))[0].note
    settings.PUBLIC_URL = "http://localhost:8000"
    settings.PROLIFIC_API_URL = "https://prolific.example.org"
    with pytest.raises(EarmarkError, match="public HTTPS address"):
        listings.quote(study)


def test_pay_below_prolifics_minimum_is_caught_while_the_file_can_change():
    terms = "recruitment: {service: prolific, reward: 0.5, currency: GBP, minutes: 10}"
    study = build(STEPS, extra=terms, open=False)
    with pytest.raises(EarmarkError, match="requires 6 GBP an hour"):
        lifecycle.move(study, "open", "ada")
    assert not studies.find("pilot").opened_at
