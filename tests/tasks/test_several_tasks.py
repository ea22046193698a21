"""Any setting as a factor, the task as one, and several task steps in a study."""

import pytest

from earmark.analysis import Dataset, write_export
from earmark.base import EarmarkError
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.design.description import info_of
from earmark.monitoring import review
from earmark.report import build_report
from tests.collect.conftest import SCENES, Person, build


def read(text):
    return parse_study({"study.yaml": f"name: a\nparticipants_per_cell: 1\n{SCENES}\n{text}"})


def finish(person):
    """Gives the kind and stimulus of each screen."""
    met = []
    while person.state["status"] == "active":
        screen = person.visit.screens[person.row.cursor]
        met.append((screen.kind, screen.stimulus))
        if screen.kind == "count":
            truth = [event["label"] for event in person.hints()["truth"]]
            counts = {x["value"]: truth.count(x["value"]) for x in person.screen["labels"]}
            assert person.send({"counts": counts}).status_code == 200
        else:
            person.go_on()
    return met


def test_a_level_changes_only_what_it_names():
    design = read(
        "between: {Time limit: [30, null], must_listen: [true, false]}\n"
        "within: {help: {less: {aids: {Zoom: false}, labels: [dog]}, usual: }}\n"
        "steps: [annotate: {aids: {loop: false}}]"
    )
    assert design.cells()[-1] == {"time_limit": "none", "must_listen": "false"}
    less = design.task_at("annotate", design.cells()[0] | {"help": "less"})
    assert (less.time_limit, less.must_listen, less.labels) == (30, True, ["dog"])
    assert (less.aids.zoom, less.aids.loop, less.aids.undo) == (False, False, True)
    assert len(design.variants()) == 8 and design.stimulus_factors == []
    procedure = info_of(design).methods["Procedure"]
    assert "With time_limit “30”, a main trial was limited to 30 s." in procedure


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [annotate]\nbetween: {x: {a: {target: dog}}}", "line 5.*unknown `annotate` set"),
        ("steps: [annotate]\nbetween: {time_limit: [30, 0]}", r"time_limit\[2\].*greater than"),
        ("steps: [annotate]\nbetween: {time_limit: [short, long]}", "none of these levels"),
        ("steps: [annotate]\nbetween: {x: {a: {order: fixed}}}", "setting 'order'"),
        ("steps: [search: {checks: 1}]\nbetween: {task: [dog]}", "does not apply to a `search`"),
        ("steps: [search, count]\nbetween: {task: [dog]}", "only task"),
        ("steps: [annotate, count: {trials: 1}]", "set this in the first"),
        ("steps: [count: {when: {x: a}}]\nbetween: {x: [a, b]}", "no task step is for x=b"),
        (
            "steps: [count: {when: {x: a}}, volume, annotate: {when: {x: b}}]\nwithin: {x: [a, b]}",
            "unknown factor here 'x'",
        ),
    ],
)
def test_what_cannot_apply_is_refused(text, message):
    with pytest.raises(EarmarkError, match=message):
        read(text)


def test_the_task_itself_is_counterbalanced_within_people(db, tmp_path):
    steps = "[each_block: [practice, count: {when: {way: a}}, annotate: {when: {way: b}}]]"
    study = build(steps, people=4, extra="within: {way: [a, b]}")
    people = [Person(study) for _ in range(4)]
    flows = {" ".join(kind for kind, _ in finish(person)) for person in people}
    assert flows == {
        "count count annotate feedback annotate",
        "annotate feedback annotate count count",
    }
    assert review.work_of(study, people[0].row.pseudonym).person.score == 1
    write_export(dataset_of(study), tmp_path / "export")
    data = Dataset.load(tmp_path / "export")
    assert set(map(tuple, data.main_trials(None)[["way", "task_type", "score"]].to_numpy())) == {
        ("a", "count", 1),
        ("b", "annotate", 1),
    }
    build_report(data, tmp_path / "report")


def test_a_second_task_follows_the_block_or_each_trial(db):
    apart = finish(Person(build("[annotate, count]")))
    assert [kind for kind, _ in apart] == ["annotate", "annotate", "count", "count"]
    assert [key for _, key in apart[:2]] == [key for _, key in apart[2:]]
    together = finish(Person(build("[annotate: {checks: 1}, count: {after_each: true}]", name="b")))
    assert [kind for kind, _ in together] == ["annotate", "count"] * 3
    assert [key for _, key in together[::2]] == [key for _, key in together[1::2]]
