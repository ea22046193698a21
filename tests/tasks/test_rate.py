"""Questions about each clip and about each region, from the study file to the report."""

import json
import random

import numpy as np
import pytest
import soundfile

from earmark.analysis import Dataset, write_export
from earmark.base import EarmarkError
from earmark.collect import studies
from earmark.collect.creation import create_study
from earmark.collect.export import dataset_of
from earmark.design import load_study, parse_study
from earmark.design.description import info_of
from earmark.design.study import read_resolved
from earmark.design.templating import template_folder
from earmark.monitoring import review
from earmark.report import build_report
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import SimulatedPerson
from tests.collect.conftest import SCENES, Person, build
from tests.report.conftest import quick_figures  # noqa: F401

CALM = "{id: calm, type: likert, points: 5, text: How calm}"
EVERY_TYPE = f"""[{CALM}, {{id: loudness, type: slider, text: How loud}},
  {{id: size, type: single, ordered: true, text: How big, options: [small, mid, big]}},
  {{id: place, type: single, text: Where, options: [in, out]}},
  {{id: mood, type: multiple, text: Which, options: ["a, b", "=c"], required: false}},
  {{id: Count, type: number, text: How many, min: 0, max: 9}},
  {{id: note, type: text, text: Say more, required: false}}]"""


def read(text, **files):
    texts = {"study.yaml": f"name: a\nparticipants_per_cell: 1\n{SCENES}\n{text}"}
    return parse_study(texts | {f"{name}.yaml": text for name, text in files.items()})


def simulate(study, people):
    for seed in range(people):
        person, traits = Person(study), SimulatedPerson(random.Random(seed), None)
        while person.state["status"] == "active":
            reply = reply_to(person.screen, person.hints(), traits)
            sent = person.send(reply.answer, elapsed=reply.seconds)
            assert sent.status_code == 200, sent.content
    return person


@pytest.mark.parametrize("step", ["a.yaml", "{file: a.yaml}", "{Questions: a.yaml}", f"[{CALM}]"])
def test_questions_are_inline_or_in_a_file(step):
    design = read_resolved(read(f"steps: [rate: {step}]", a=f"[{CALM}]").resolved())
    assert [(q.id, q.points) for q in design.task.questions] == [("calm", 5)]


def test_the_wording_can_be_a_factor():
    other = CALM.replace("How calm", "How peaceful")
    text = "steps: [rate: a.yaml]\nbetween: {wording: {old: , new: {questions: b.yaml}}}"
    design = read_resolved(read(text, a=f"[{CALM}]", b=f"[{other}]").resolved())
    assert (
        "With wording “new”, participants were asked about each clip: “How peaceful”"
        in " ".join(info_of(design).methods["Interface"])
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [rate]", "questions.*required"),
        ("steps: [rate: lost.yaml]", "lost.yaml"),
        ("steps: [rate: [CALM, CALM]]", "'calm' is used twice"),
        ("steps: [rate: [CALM], rate: [CALM]]", "used in two task steps"),
        ("steps: [rate: {questions: [CALM], labels: [dog]}]", "does not apply"),
        ("steps: [rate: {questions: [CALM], checks: 1}]", "which answers pass"),
        ("steps: [rate: {questions: [CALM], expected: {calm: 6}}]", "from 1 to 5"),
        ("steps: [rate: {questions: [CALM], expected: {clam: 1}}]", "Did you mean 'calm'"),
        ("steps: [annotate, rate: {questions: [CALM], checks: 1, expected: {calm: 1}}]", "shares"),
        ("steps: [practice: {min_score: 0.5}, rate: [CALM]]", "has no score"),
        ("steps: [rate: [CALM]]\nbetween: {calm: {a: {prompt: A}, b: }}", "both named"),
        (
            "steps: [rate: [CALM]]\n"
            "between: {x: {a: , b: {questions: [{id: calm, type: likert, text: Calm}]}}}",
            "another scale",
        ),
        ("steps: [rate: [{id: a, type: text, text: A, ordered: true}]]", "`single` question"),
        ("steps: [annotate: {questions: [{id: onset, type: text, text: A}]}]", "has a column"),
        ("steps: [annotate: {questions: [{id: proximity, type: text, text: A}]}]", "built in"),
        (
            "steps: [rate: [{id: a, type: text, text: A}]]\nbetween: {snr: [1, 2]}\n"
            "analysis: {outcome: a, contrasts: [compare: {snr: [1, 2]}]}",
            "unknown outcome 'a'",
        ),
    ],
)
def test_what_cannot_work_is_refused(text, message):
    with pytest.raises(EarmarkError, match=message):
        read(text.replace("CALM", CALM))


def test_plain_recordings_are_rated_checked_and_reported(db, tmp_path, quick_figures):  # noqa: F811
    (tmp_path / "clips").mkdir()
    for name in "abc":
        noise = np.random.default_rng(ord(name)).normal(0, 0.05, 8000)
        soundfile.write(tmp_path / f"clips/{name}.wav", noise, 8000)
    (tmp_path / "clips.csv").write_text("file,role\na.wav,main\nb.wav,main\nc.wav,check\n")
    steps = (
        f"[rate: {{questions: {EVERY_TYPE}, checks: 1, expected: {{calm: [1, 2]}}, time_limit: 9}}]"
    )
    recordings = "recordings: {folder: clips, table: clips.csv}"
    study = build(steps, people=3, extra=recordings, folder=tmp_path)
    good = {"calm": 2, "loudness": 0, "size": "big", "place": "in", "Count": 1.5}
    good |= {"mood": ["a, b", "=c"], "note": "I live at 4 Elm Row"}
    careful, careless, late = people = [Person(study) for _ in range(3)]
    for wrong, message in [({"calm": 6}, "1 to 5"), ({"size": ""}, "needs an"), ({"x": 1}, "no q")]:
        assert message in careful.send({"answers": good | wrong}).content.decode()
    for _ in range(3):
        assert careful.send({"answers": good, "heard": 1}).status_code == 200
        assert careless.send({"answers": good | {"calm": 5}, "heard": 1}).status_code == 200
        cut_short = {"answers": {"calm": 1}, "timed_out": True}
        assert late.send(cut_short, elapsed=9).status_code == 200
    records = [review.work_of(study, person.row.pseudonym) for person in people]
    assert [record.person.flags for record in records] == [[], ["failed_check"], []]
    assert records[0].trials[0].description.startswith("calm: 2 of 5; loudness: 0; size: big")

    write_export(dataset_of(study), tmp_path / "export")
    data = Dataset.load(tmp_path / "export")
    rows = data.extra["ratings"].query("position == 1 and participant == @careful.row.pseudonym")
    assert list(rows["value"]) == ["1.5", "2", "0", "a, b", "=c", good["note"], "in", "big"]
    results = build_report(data, tmp_path / "report")
    means = {row["question"]: (row["n"], row["mean"]) for row in results["ratings"]["clip_ratings"]}
    assert means == {"calm": (6, 8 / 3), "loudness": (4, 0), "size": (4, 3), "Count": (4, 1.5)}
    files = (path for path in (tmp_path / "report").rglob("*") if path.is_file())
    assert not any(b"Elm Row" in path.read_bytes() for path in files)


def test_the_templates_rehearsal_finds_what_was_planted(db, tmp_path, quick_figures):  # noqa: F811
    study = studies.move(create_study(load_study(template_folder("ratings"))), "open")
    simulate(study, 12)
    results = build_report(dataset_of(study), tmp_path)
    level, number = results["plan"]["plan_contrasts"]
    assert level["high"] < -0.5 and number["low"] < 0 < number["high"]
    ratings = results["ratings"]
    found = {
        name: [row["term"] for row in ratings[f"factorial_{name}_rating"] if row["p_holm"] < 0.05]
        for name in ("liking", "activity", "stay")
    }
    assert found == {"liking": ["snr"], "activity": ["event_count"], "stay": ["snr", "event_count"]}
    alphas = {row["level"]: row["alpha"] for row in ratings["clip_answer_agreement"]}
    assert alphas.keys() == {"ordinal", "interval"} and min(alphas.values()) > 0.3


def test_regions_are_asked_about_and_each_clip_is_then_rated(db, tmp_path, quick_figures):  # noqa: F811
    steps = f"""[annotate: {{proximity: true, questions: {EVERY_TYPE}}},
      rate: [{{id: liking, type: likert, text: Nice}}]]"""
    plan = "analysis: {outcome: loudness, contrasts: [compare: {snr: [high, low]}]}"
    study = build(steps, people=7, extra=f"within: {{snr: {{low: 0, high: 18}}}}\n{plan}")
    person = Person(study)
    answers = {"calm": 2, "loudness": 0.5, "size": "big", "place": "in", "Count": 3}
    region = {"onset": 1, "offset": 2, "label": person.screen["labels"][0]["value"]}
    region |= {"proximity": "far", "answers": answers | {"mood": ["a, b"]}}
    lacking = region | {"answers": answers | {"place": None}}
    refusal = person.send({"regions": [region, lacking]}).content.decode()
    assert "Region 2" in refusal and "'place' needs an answer" in refusal
    while person.state["status"] == "active":
        assert person.send({"regions": [region], "heard": 1}).status_code == 200
        assert person.send({"answers": {"liking": 4}, "heard": 0}, elapsed=1).status_code == 200
    record = review.work_of(study, person.row.pseudonym)
    assert record.person.flags == [] and "size: big" in record.trials[0].description
    simulate(study, 6)

    write_export(dataset_of(study), tmp_path / "export")
    data = Dataset.load(tmp_path / "export")
    row = data.annotations.iloc[0]
    assert list(row[["proximity", "calm", "mood", "note"]]) == ["far", "2", '["a, b"]', ""]
    jams = json.loads((tmp_path / f"export/jams/{row['stimulus']}.jams").read_text())
    assert jams["annotations"][1]["sandbox"]["regions"][0]["answers"] == region["answers"]
    results = build_report(data, tmp_path / "report")
    assert results["plan"]["plan_contrasts"][0]["low"] > 0
    assert (
        results["headline"]["near_share"] is not None
        and "factorial_liking_rating" in results["ratings"]
    )
    assert results["region_questions"]["factorial_place_in_share"][0]["p"] > 0.05
    again = build_report(Dataset.load(tmp_path / "export/jams"), tmp_path / "again")
    for table in ("region_ratings", "region_answer_agreement"):
        ours, theirs = (own["region_questions"][table] for own in (results, again))
        assert sorted(row["n"] for row in ours) == sorted(row["n"] for row in theirs)
