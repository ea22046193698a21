"""Open links, personal links, stations and panels, and paying their people by hand."""

from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.recruit import budget, links, orders, overview
from tests.collect.conftest import Person, build
from tests.recruit.conftest import STEPS, Visitor, order, study_on

pytestmark = pytest.mark.django_db
SONA = "https://uni.example/webstudy_credit.aspx?experiment_id=1&survey_code={id}"


def params_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def tickets(study, count, **options):
    made = links.make(study, count, "ada", **options)
    return [params_of(row.address) for row in links.rows(study) if row.name in made]


def test_an_open_link_admits_anyone_and_gives_each_a_receipt():
    study = build(STEPS)
    people = [Visitor(study, {"utm_source": "mail"}).finish() for _ in range(2)]
    assert len({person.ending["code"] for person in people}) == 2


def test_a_lab_study_admits_only_its_own_links():
    study, other = study_on("lab"), study_on("lab", name="other")
    for params in ({}, {"ticket": "0" * 20}, {"station": ""}, *tickets(other, 1)):
        assert Visitor(study, params).refusal == "bad_link"
    (ticket,) = tickets(study, 1)
    assert Visitor(study, {"station": ticket["ticket"]}).refusal == "bad_link"
    assert not study.participants.exists()


def test_a_personal_link_is_used_up_by_its_first_answer():
    study = study_on("lab")
    (ticket,) = tickets(study, 1)
    phone = Visitor(study, ticket)
    laptop = Visitor(study, {"ticket": ticket["ticket"].upper()}).go_on()
    assert phone.row == laptop.row
    assert Visitor(study, ticket).refusal == "already_took_part"
    assert laptop.join().status_code == 200
    laptop.finish().http.delete("/api/participant/")
    assert Visitor(study, ticket).refusal == "already_took_part"
    assert [row.status for row in links.rows(study)] == ["withdrawn"]


def test_revoking_stops_newcomers_only(run):
    study = study_on("lab")
    first, second = tickets(study, 2)
    begun = Visitor(study, first).go_on()
    run("recruit", "revoke", "pilot", "l001")
    run("recruit", "revoke", "pilot", "L002")
    assert Visitor(study, second).refusal == "bad_link"
    assert begun.join().status_code == 200 and begun.finish().ending["code"]
    assert "no link 'L9'" in run("recruit", "revoke", "pilot", "L9", fails=True)


def test_a_station_hands_over_after_every_kind_of_ending(client):
    study = study_on("lab")
    (station,) = tickets(study, 1, station=True)
    done, declined = Visitor(study, station).finish(), Visitor(study, station)
    declined.send({"agree": False})
    assert done.row != declined.row
    assert done.ending["next_person"] == declined.ending["next_person"]
    assert b"Start" in client.get(done.ending["next_person"]).content
    starts = {client.get(done.ending["next_person"] + "&visit=new").url for _ in range(2)}
    assert len(starts) == 2


def test_the_sheet_has_a_card_for_each_unused_link(run, tmp_path, settings):
    study = build(STEPS, extra="title: <b>Bold</b>")
    assert "no unused" in run("recruit", "sheet", "pilot", "--out", tmp_path / "a", fails=True)
    used, *unused = [
        row.split()[2] for row in run("recruit", "links", "pilot", "--new", 3).splitlines()
    ]
    Visitor(study, params_of(used)).go_on()
    run("recruit", "sheet", "pilot", "--out", tmp_path / "sheet.html")
    page = (tmp_path / "sheet.html").read_text()
    assert page.count("<img") == 2 and all(link in page for link in unused)
    assert used not in page and "<b>" not in page
    settings.PUBLIC_URL = ""
    assert "EARMARK_URL" in run("recruit", "sheet", "pilot", "--out", tmp_path / "b", fails=True)
    assert "1 to 1000" in run("recruit", "links", "pilot", "--new", 1001, fails=True)


def test_every_card_can_be_printed(run, tmp_path, monkeypatch):
    study = build(STEPS)
    monkeypatch.setattr(links, "MAX_AT_ONCE", 2)
    names = links.make(study, 2, "ada") + links.make(study, 1, "ada")
    run("recruit", "sheet", "pilot", "--out", tmp_path / "sheet.html")
    assert (tmp_path / "sheet.html").read_text().count("<img") == 3
    first, second = (links.sheet(study, page=page, size=2) for page in (1, 2))
    assert "?page=2&amp;size=2" in first
    assert [name in second for name in names] == [False, False, True]


def test_a_panel_gets_its_id_back_as_text():
    panel = f"panel: {{id_parameter: sid, completed: '{SONA}', declined: 'https://uni.example/no'}}"
    study = study_on("panel", panel)
    done = Visitor(study, {"SID": "a+b=c/1"}).finish()
    assert done.ending["redirect"] == SONA.replace("{id}", "a%2Bb%3Dc%2F1")
    done.http.delete("/api/participant/")
    assert (done.row.worker_id, done.row.exits) == ("", {})
    declined = Visitor(study, {"sid": "42"})
    declined.send({"agree": False})
    assert declined.ending["redirect"] == "https://uni.example/no"
    for params in ({}, {"sid": " "}, {"sid": "%SURVEY_CODE%"}, {"sid": "1" * 200}):
        assert Visitor(study, params).refusal == "bad_link"


def test_a_panel_id_resumes_work_but_does_not_lead_to_finished_work():
    study = study_on("panel", "panel: {code: C0FFEE}")
    # Connect's parameters look like MTurk's.
    params = {"id": "4711", "assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}
    first = Visitor(study, params).go_on()
    second = Visitor(study, params)
    assert second.row == first.row
    assert second.finish().ending["code"] == "C0FFEE"
    assert Visitor(study, params).refusal == "already_took_part"


def test_a_receipt_is_paid_once(run):
    study = study_on("lab")
    code = Visitor(study, tickets(study, 1)[0]).finish().ending["code"]
    assert "Total: 10.00 EUR" in run("pay", "approve", "pilot", code, input="n\n", fails=True)
    assert not study.payments.exists()
    assert "1 done" in run("pay", "approve", "pilot", code.lower(), "L001", input="y\n")
    assert "Already has this reward" in run("pay", "approve", "pilot", code, "--yes", fails=True)
    assert "Nothing is due" in run("pay", "approve", "pilot", "--yes")
    assert "known as 'NOPE'" in run("pay", "approve", "pilot", "NOPE", fails=True)
    assert "10.00 spent" in run("pay", "list", "pilot")
    assert "recorded by hand" in run("pay", "log", "pilot")


def test_the_excluded_and_the_surplus_can_be_paid_within_the_budget():
    study = study_on("link", "reward: 10", people=1)
    surplus = Visitor(study, {}).go_on()
    allocation.give_up(surplus.row, "left")
    excluded = Visitor(study, {}).finish()
    surplus.finish()
    assert order(study, "reward", surplus.row.pseudonym).lines[0].status == "surplus"
    allocation.exclude(excluded.row, "Did not listen")
    everyone = orders.quote(study, orders.Order(kind="reward"))
    assert not everyone.lines and "can still be paid" in everyone.skipped[0].reason
    by_name = orders.quote(study, orders.Order(kind="reward", people=[excluded.row.pseudonym]))
    assert "10.00 USD over the budget" in by_name.obstacle and not by_name.confirmation
    budget.change(study, "ada", cap="20")
    order(study, "reward", excluded.row.pseudonym)
    assert excluded.row.status == "excluded"
    with pytest.raises(EarmarkError, match=r"20\.00 USD is already spent"):
        budget.change(study, "ada", cap="19,99")


def test_two_quotes_cannot_pass_the_cap_together():
    study = study_on("link", "budget: 5")
    names = [Visitor(study, {}).finish().row.pseudonym for _ in range(2)]
    first, second = (
        orders.quote(study, orders.Order(kind="extra", people=[name], amount="3")) for name in names
    )
    orders.confirm(study, first.confirmation, "ada")
    with pytest.raises(EarmarkError, match="over the budget"):
        orders.confirm(study, second.confirmation, "ada")


def test_a_confirmation_holds_for_its_own_people_and_study_only():
    study, other = (study_on("link", "reward: 1", name=name) for name in ("pilot", "other"))
    Visitor(study, {}).finish()
    quote = orders.quote(study, orders.Order(kind="reward"))
    Visitor(study, {}).finish()
    with pytest.raises(EarmarkError, match="for something else"):
        orders.confirm(other, quote.confirmation, "ada")
    assert orders.confirm(study, quote.confirmation, "ada").total == 1
    with pytest.raises(EarmarkError, match="already confirmed"):
        orders.confirm(study, quote.confirmation, "ada")
    assert study.payments.count() == 1


def test_a_bonus_follows_the_mean_score_of_main_trials():
    steps = "[consent: Yes?, practice: {feedback: false}, annotate: {}]"
    study = study_on("link", "bonus: 2", steps=steps, people=4)
    perfect, idle = Visitor(study, {}).finish(), Visitor(study, {}).finish_idly()
    half = Visitor(study, {}).go_on(3)
    half.send({"regions": []})
    # A silent scene that is left unmarked has no score, and must not count as 0.
    unscored = Visitor(study, {}).finish()
    trial = unscored.row.responses.filter(role="main").first()
    unscored.row.responses.filter(id=trial.id).update(answer=trial.answer | {"score": None})
    quote = order(study, "bonus")
    earned = {line.name: line.amount for line in quote.lines}
    expected = [(perfect, 2), (half, 1), (unscored, 2)]
    assert earned == {person.row.pseudonym: Decimal(amount) for person, amount in expected}
    assert not study.payments.filter(participant=idle.row).exists()


@pytest.mark.parametrize("service", ["prolific", "mturk", "lab"])
@pytest.mark.parametrize("mode", ["rehearsal", "preview"])
def test_rehearsals_touch_no_service_and_no_payment(service, mode, fakes):
    study = study_on(service)
    person = Person(study, mode).finish()
    assert not any(person.state["ending"][way] for way in ("redirect", "post"))
    assert overview.payments(study).people == []
    with pytest.raises(EarmarkError, match="Nobody in this study"):
        order(study, "extra", person.row.pseudonym, amount="1")
    assert not any(fake.calls for fake in fakes.values())
