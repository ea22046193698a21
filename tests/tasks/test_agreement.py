"""The console, the bonus and the report ask one task, and so tell one story."""

import pytest

from earmark.analysis import Dataset, write_export
from earmark.analysis.scores import Scoring
from earmark.collect.export import dataset_of
from earmark.monitoring import review
from tests.collect.conftest import Person, build

SCENES = (
    "soundscapes: {per_cell: 2, duration: 4, sample_rate: 8000, labels: [dog, siren], "
    "events_per_class: 1}"
)
TASKS = "task: {few: {labels: [dog]}, all: {labels: [dog, siren]}}"


@pytest.mark.parametrize("side", ["between", "within"])
def test_perfect_answers_score_one_whatever_labels_were_offered(db, tmp_path, side):
    study = build("[practice, annotate: {checks: 1}]", extra=f"{side}: {{{TASKS}}}\n{SCENES}")
    people = [Person(study).finish() for _ in range(study.places)]
    for person in people:
        work = review.work_of(study, person.row.pseudonym)
        assert (work.person.score, work.person.flags) == (1, [])
        for trial in work.trials:
            assert [(r.onset, r.label) for r in trial.truth] == [
                (r.onset, r.label) for r in trial.regions
            ]
    write_export(dataset_of(study), tmp_path / "export")
    for data in (dataset_of(study), Dataset.load(tmp_path / "export")):
        trials = Scoring(data).trials
        assert set(trials["task"]) == {"few", "all"}
        assert set(trials["segment_f"]) == set(trials["score"]) == {1}


def test_an_unknown_field_in_an_answer_is_refused(db):
    person = Person(build("[annotate]"))
    region = {"onset": 0, "offset": 1, "label": person.screen["labels"][0]["value"]}
    for answer in ({"regions": [], "remark": "x"}, {"regions": [region | {"remark": "x"}]}):
        reply = person.send(answer)
        assert reply.status_code == 400 and "remark" in reply.json()["detail"]
    assert person.send({"regions": [region]}).status_code == 200


def test_a_reinstated_person_keeps_their_history_and_the_true_reason(db):
    study = build("[annotate]", people=1)
    first = Person(study).finish().row.pseudonym
    review.exclude(study, first, "Clicked through", "ada")
    second = Person(study).finish().row.pseudonym
    assert review.reinstate(study, first, "bo") == "surplus"
    work = review.work_of(study, first)
    assert work.person.reason == "reinstated after their place was refilled"
    assert [(d.action, d.actor, d.reason) for d in work.decisions] == [
        ("excluded", "ada", "Clicked through"),
        ("reinstated", "bo", ""),
    ]
    review.exclude(study, second, "A duplicate", "ada")
    person = review.work_of(study, first).person
    assert (person.status, person.reason) == ("completed", "")


@pytest.mark.parametrize("other", ["[knock, bell]", "[dog, siren]"])
def test_a_check_has_something_to_find_whatever_labels_are_offered(db, other):
    factor = f"between: {{task: {{a: {{labels: [knock]}}, b: {{labels: {other}}}, c: {{}}}}}}"
    study = build("[annotate: {checks: 4}]", people=1, extra=factor)
    for _ in range(3):
        visit = Person(study).visit
        checks = [visit.trial(screen) for screen in visit.screens if screen.role == "check"]
        assert len(checks) == 4 and all(check.truth for check in checks)
