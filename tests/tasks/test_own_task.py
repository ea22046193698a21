"""The task in examples/earmark-count, which Earmark knows only by its entry point."""

import random

import pytest
from django.test import Client

from earmark.base import EarmarkError
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.monitoring import review
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import SimulatedPerson
from tests.collect.conftest import SCENES, Person, build


def right(person):
    truth = [event["label"] for event in person.hints()["truth"]]
    return {"counts": {x["value"]: truth.count(x["value"]) for x in person.screen["labels"]}}


def test_its_settings_are_checked_and_can_be_factors(db):
    study = build("[count]", people=1, extra="between: {plays: [1, 4]}")
    assert {Person(study).screen["plays"] for _ in range(2)} == {1, 4}
    faults = {
        "steps: [count: {play: 2}]": "Did you mean 'plays'",
        "steps: [count]\nwithin: {plays: [1, 400]}": "less than or equal to 20",
        "steps: [count]\nwithin: {visualization: [none]}": "unknown factor 'visualization'",
        "steps: [count: {proximity: true}]": "unknown key 'proximity'",
    }
    for text, message in faults.items():
        with pytest.raises(EarmarkError, match=message):
            parse_study({"study.yaml": f"name: a\nparticipants_per_cell: 1\n{SCENES}\n{text}"})


def test_its_score_decides_practice_checks_and_the_consoles_figures(db):
    study = build("[practice: {min_score: 0.9}, count: {checks: 1}]")
    person = Person(study)
    nothing = {"counts": dict.fromkeys(right(person)["counts"], 0)}
    assert "a count for each" in person.send({"counts": {}}).json()["detail"]
    person.send(nothing)
    assert person.screen["practice"]
    while person.state["status"] == "active":
        is_check = person.visit.screens[person.row.cursor].role == "check"
        assert person.send(nothing if is_check else right(person)).status_code == 200
    work = review.work_of(study, person.row.pseudonym)
    assert (work.person.score, work.person.flags) == (1, ["failed_check"])
    assert work.trials[0].description == "No sounds"
    assert list(dataset_of(study).main_trials("count")["score"]) == [1, 1]


def test_simulated_people_keep_to_its_time_limit(db):
    person = Person(build("[count: {time_limit: 2}]"))
    reply = reply_to(person.screen, person.hints(), SimulatedPerson(random.Random(0), None))
    assert (reply.seconds, reply.answer["timed_out"]) == (2, True)
    assert person.send(reply.answer, elapsed=reply.seconds).status_code == 200


def test_only_a_tasks_own_module_is_served(db):
    reply = Client().get("/api/tasks/count.js")
    assert reply["Content-Type"].startswith("text/javascript")
    assert b"export default" in b"".join(reply.streaming_content)
    for name in ("annotate", "other"):
        assert Client().get(f"/api/tasks/{name}.js").status_code == 404
