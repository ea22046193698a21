"""Whoever has a panel member's id may carry on, but can neither see nor erase what they gave."""

import json

import pytest
from django.core import signing
from django.test import Client

from earmark.collect.browsers import MOST_BROWSERS
from earmark.collect.export import dataset_of
from tests.collect.conftest import build
from tests.recruit.conftest import Visitor, publish, study_on

pytestmark = pytest.mark.django_db

ID, API = {"id": "17"}, "/api/participant/"
QUESTION = "questionnaire: {questions: [{id: note, type: text, text: Anything else}]}"
PRIVATE = {"answers": {"note": "my private words"}}
REGION = {"onset": 0.4321, "offset": 1.25, "label": "knock"}


def on_panel(*steps):
    return study_on("panel", "panel: {code: C0FFEE}", steps=f"[{', '.join(steps)}]")


def look(browser):
    browser.state = browser.http.get(API).json()
    return browser.state


def test_each_browser_sees_only_its_own_draft_and_none_is_lost():
    study = on_panel("consent: Agreed", QUESTION, "annotate")
    first = Visitor(study, ID).go_on()
    first.put("drafts", revision=1, answer=PRIVATE, elapsed=40)
    second = Visitor(study, ID)
    assert second.state["draft"] == {"revision": 1, "elapsed": 40, "answer": {}}
    stale = second.put("drafts", revision=1, answer={})
    assert stale.json()["code"] == "stale" and b"private" not in stale.content

    other = {"answers": {"note": "other words"}}
    assert second.put("drafts", revision=2, base=1, answer=other).status_code == 200
    assert look(first)["draft"]["answer"] == PRIVATE
    assert first.put("drafts", revision=3, base=2, answer=PRIVATE).status_code == 200
    assert second.join().json()["state"]["draft"]["answer"] == other

    assert second.send(other, base=3).status_code == 200
    assert second.finish().ending["code"] == "C0FFEE"
    log = dataset_of(study).interactions
    assert log.type.tolist() == ["unused_draft"]
    assert json.loads(log.detail[0]) == {"answer": PRIVATE}


def test_feedback_is_shown_only_where_the_answer_was_given():
    study = on_panel("consent: Agreed", "practice: {trials: 2}", "annotate")
    first = Visitor(study, ID).go_on()
    assert b"0.4321" in first.send({"regions": [REGION]}).content
    second = Visitor(study, ID)
    assert second.screen.keys() == {"kind", "html"} and "another browser" in second.screen["html"]
    assert look(first)["screen"]["kind"] == "feedback"
    second.send({})
    assert b"0.4321" in second.send({"regions": [REGION]}).content
    assert "0.4321" not in json.dumps(look(first))


def test_a_search_is_neither_shown_nor_emptied():
    design = """
within: {interface: [manual], task: [knock]}
soundscapes: {per_cell: 1, duration: 20, events_per_class: 2, labels: [knock], sample_rate: 16000}
recruitment: {service: panel, panel: {code: C0FFEE}}
"""
    study = build("[search]", 2, design)
    first = Visitor(study, ID)
    label = {"key": "k", "region": "r", "verdict": "target", "onset": 3, "offset": 4}
    first.http.post(f"{first.screen['api']}labels/", {"labels": [label]}, "application/json")
    second = Visitor(study, ID)
    assert second.screen.keys() == {"kind", "html"}
    assert second.send({}).json()["status"] == "completed"
    assert second.http.delete(API).status_code == 403
    assert dataset_of(study).annotations[["onset", "offset"]].values.tolist() == [[3, 4]]


@pytest.mark.parametrize("other_came_first", [False, True])
@pytest.mark.parametrize("submitted", [False, True])
def test_only_the_browser_that_gave_the_first_work_can_withdraw(other_came_first, submitted):
    study = on_panel(QUESTION, "annotate")
    giver, other = [Visitor(study, ID), Visitor(study, ID)][:: -1 if other_came_first else 1]
    giver.send(PRIVATE) if submitted else giver.put("drafts", revision=1, answer=PRIVATE)
    assert not look(other)["can_withdraw"]
    assert other.http.delete(API).json()["code"] == "other_browser"
    assert other.http.post(f"{API}leave/").status_code == 403

    if not submitted:
        other.send({"answers": {"note": "other words"}}, base=1)
    assert other.finish().state["began_elsewhere"] and other.http.delete(API).status_code == 403
    assert other.row.responses.count() == 3

    # The first browser's own link holds its key, and works on any device.
    giver.http = Client()
    assert giver.join().json()["state"]["can_withdraw"]
    assert giver.http.delete(API).json()["status"] == "withdrawn"
    assert not giver.row.responses.exists()


def test_the_researcher_can_withdraw_someone_who_has_lost_the_first_browser(run):
    study = on_panel("annotate")
    person = Visitor(study, ID).go_on()
    name = person.row.pseudonym
    assert name in run("people", "list", "pilot", "--search", ID["id"])
    run("people", "withdraw", "pilot", name, input="n\n", fails=True)
    assert person.row.responses.exists()
    run("people", "withdraw", "pilot", name, "--yes")
    assert person.row.status == "withdrawn" and not person.row.responses.exists()
    assert "participant withdrawn" in run("pay", "log", "pilot")


def test_one_id_opens_only_so_many_browsers():
    study = on_panel("annotate")
    browsers = [Visitor(study, ID) for _ in range(MOST_BROWSERS + 1)]
    assert [each.refusal for each in browsers[-2:]] == [None, "already_took_part"]
    assert browsers[0].join().status_code == 200


def test_an_id_that_cannot_be_guessed_leads_to_all_of_the_work(prolific):
    study = publish(study_on("prolific"))
    link = prolific.accept()
    first = Visitor(study, link).go_on()
    first.put("drafts", revision=1, answer={"regions": [REGION]})
    state = Visitor(study, link).state
    assert state["draft"]["answer"] == {"regions": [REGION]} and state["can_withdraw"]


def test_a_token_without_a_browser_number_still_works():
    study = on_panel("annotate")
    person = Visitor(study, ID).go_on()
    token = signing.Signer(salt="earmark.participant").sign(f"{study.revision}.{person.row}")
    assert Client().get(API, headers={"Authorization": f"Bearer {token}"}).json()["can_withdraw"]
