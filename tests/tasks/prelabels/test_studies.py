"""Pre-labels from the study file to the report."""

import json
import random
import re

import pandas as pd
import pytest

from earmark.analysis import Dataset, write_export
from earmark.base import EarmarkError
from earmark.collect import studies
from earmark.collect.creation import create_study
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.design.description import info_of
from earmark.design.templating import template_folder
from earmark.report.parts import Study
from earmark.report.sections import prelabels
from earmark.simulation.replies import reply_to
from earmark.tasks.annotate.prelabels.simulation import TRUSTED
from earmark.tasks.simulated import SimulatedPerson
from tests.collect.conftest import SCENES, Person, build
from tests.console.conftest import tone

FIELD = "labels: {owl: Tawny owl, frog: Frog}\nrecordings: {folder: field}"


def read(setting):
    steps = f"steps: [annotate: {{prelabels: {setting}}}]"
    return parse_study({"study.yaml": f"name: a\nparticipants_per_cell: 1\n{SCENES}\n{steps}"})


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("good", "give `none`, `truth`, a file"),
        ("{file: a.csv, misses: 0.1}", "misses.*planted in the truth"),
        ("{min_confidence: 0.5}", "needs a `file`"),
        ("{misses: 0.6, shifts: 0.5}", "add up to 1"),
        ("{misses: 20}", "less than or equal to 1"),
    ],
)
def test_settings_that_cannot_apply_are_refused(setting, message):
    with pytest.raises(EarmarkError, match=message):
        read(setting)


def test_the_server_decides_what_was_kept_changed_and_new(db):
    setting = "{misses: 0.25, shifts: 0.25, false_alarms: 0.25}"
    scenes = "soundscapes: {per_cell: 1, duration: 6, sample_rate: 8000, event_count: 4}"
    study = build(f"[annotate: {{prelabels: {setting}}}]", extra=scenes)
    person, other = Person(study), Person(study)
    first, second, third, _ = shown = person.screen["prelabels"]
    assert shown == other.screen["prelabels"]
    assert all(set(prelabel) == {"prelabel", "onset", "offset", "label"} for prelabel in shown)
    for forged in ([first, first], [first | {"prelabel": 9}], [first | {"provenance": "kept"}]):
        assert person.send({"regions": forged}).status_code == 400
    unnumbered = {name: third[name] for name in ("onset", "offset", "label")}
    drawn = unnumbered | {"offset": third["offset"] - 0.01}
    regions = [first, second | {"offset": second["offset"] - 0.001}, drawn, unnumbered]
    assert person.send({"regions": regions}).status_code == 200
    assert other.send({"regions": shown}).status_code == 200
    data = dataset_of(study)
    assert list(data.annotations["provenance"][:4]) == ["kept", "changed", "new", "kept"]
    assert list(data.extra["prelabels"]["fate"][:4]) == ["kept", "changed", "kept", "deleted"]
    untouched = data.extra["prelabel_errors"][3:]
    assert set(untouched["error"]) == {"miss", "shift", "false_alarm"}
    assert untouched["survived"].all() and untouched["planted"].all()


def test_a_practice_has_prelabels_and_a_check_has_none(db):
    person = Person(build("[practice, annotate: {prelabels: truth, checks: 1}]"))
    counts = {}
    while person.state["status"] == "active":
        if person.screen["kind"] == "annotate":
            counts[person.visit.screens[person.row.cursor].role] = len(person.screen["prelabels"])
        person.go_on()
    assert counts == {"practice": 2, "main": 2, "check": 0}


def test_a_study_without_prelabels_exports_no_trace_of_them(db):
    study = build("[annotate]")
    Person(study).finish()
    data = dataset_of(study)
    assert not data.extra and not {"prelabel", "provenance"} & set(data.annotations)
    assert prelabels.build(Study(data)) is None


def with_files(tmp_path, setting, files):
    for name, content in {"field/Dawn chorus.wav": tone(seconds=4), **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return build(f"[annotate: {{prelabels: {setting}}}]", extra=FIELD, folder=tmp_path)


def jams(*rows):
    data = [
        {"time": onset, "duration": offset - onset, "value": label, "confidence": confidence}
        for onset, offset, label, confidence in rows
    ]
    return json.dumps({"annotations": [{"namespace": "tag_open", "data": data}]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "model.csv",
            "File;Start;End;Class;Probability\r\nDAWN CHORUS.WAV;0,5;1,5;Owl;0,9\r\n"
            "dawn chorus;2;3;frog;0,2\r\ndawn chorus;3;6;frog;0,7\r\n".encode("utf-16"),
        ),
        (
            "field/Dawn chorus.BirdNET.results.csv",
            "Start (s),End (s),Scientific name,Common name,Confidence\n"
            "0.5,1.5,Strix,Tawny Owl,0.9\n"
            "0,3,Turdus,Blackbird,0.9\n2,3,Rana,Frog,0.2\n3,6,Rana,Frog,0.7\n",
        ),
        (
            "model/Dawn chorus.jams",
            jams((0.5, 1.5, "owl", 0.9), (2, 3, "frog", 0.2), (3, 6, "frog", 0.7)),
        ),
    ],
    ids=["a spreadsheet", "BirdNET beside the audio", "a folder of JAMS"],
)
def test_a_models_output_is_read_above_its_threshold(db, tmp_path, name, content):
    path = name if "/" not in name else name.partition("/")[0] + "/"
    study = with_files(tmp_path, f"{{file: {path}, min_confidence: 0.5}}", {name: content})
    assert not study.about["has_truth"]
    assert not any("Not used" in warning for warning in study.about["warnings"])
    person = Person(study)
    assert person.screen["prelabels"] == [
        {"prelabel": 1, "onset": 0.5, "offset": 1.5, "label": "owl"},
        {"prelabel": 2, "onset": 3, "offset": 4, "label": "frog"},
    ]
    person.send({"regions": person.screen["prelabels"]})
    assert list(dataset_of(study).extra["prelabels"]["confidence"]) == [0.9, 0.7]


@pytest.mark.parametrize(
    ("setting", "table", "message"),
    [
        ("truth", "", "no truth"),
        ("gone.csv", "", "no file or folder 'gone.csv'"),
        ("m.csv", "file,onset,offset,label\nx,0,1,owl\ny,0,1,owl", "names none of the stimuli"),
        ("m.csv", "onset,offset,label\n0,1,cat", "none of the study's labels"),
        ("m.csv", "onset,offset,label\n500,900,owl", "Are its times in seconds"),
        ("{file: m.csv, min_confidence: 0.5}", "onset,offset,label\n0,1,owl", "no confidence"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(db, tmp_path, setting, table, message):
    with pytest.raises(EarmarkError, match=message):
        with_files(tmp_path, setting, {"m.csv": table})


def rehearse(study):
    for number in range(study.places):
        person, traits = Person(study), SimulatedPerson(random.Random(number), print)
        while person.state["status"] == "active":
            reply = reply_to(person.screen, person.hints(), traits)
            sent = person.send(reply.answer, elapsed=reply.seconds)
            assert sent.status_code == 200, sent.content


def tables_of(section):
    return {block.name: block.rows for block in section.blocks if block.kind == "table"}


MIXED = """
between: {boxes: [true, false]}
within:
  help:
    alone: {}
    model: {prelabels: {file: model.csv, min_confidence: 0.5}}
    hurried: {prelabels: {shifts: 0.5, false_alarms: 0.5}, labels: [dog], time_limit: 30}
soundscapes: {per_cell: 2, duration: 5, sample_rate: 8000, event_count: 3, labels: [dog, bell]}
"""


def test_prelabels_go_with_boxes_questions_and_time_limits_within_people(db, tmp_path):
    (tmp_path / "model.csv").write_text(
        "file,onset,offset,label,confidence,low_hz,high_hz\n"
        "s0001,0,1,dog,0.9,500,15000\ns0002.wav,2,3,Bell,0.8,,\ns0002.wav,0,1,dog,0.1,,\n"
    )
    question = "{id: clarity, type: likert, text: How clear?}"
    steps = f"[annotate: {{repeat_stimuli: true, proximity: true, questions: [{question}]}}]"
    rehearse(study := build(steps, 3, MIXED, folder=tmp_path))
    data = dataset_of(study)
    trials = data.analysed[["participant", "position", "help", "boxes"]]
    shown = data.extra["prelabels"].merge(trials).groupby("help")
    assert set(shown.groups) == {"model", "hurried"}
    assert set(shown.get_group("hurried")["label"]) == {"dog"}
    bands = shown.get_group("model").groupby("boxes")["high_hz"]
    assert bands.max()["true"] == 4000 and bands.count()["false"] == 0
    kept = data.annotations.query("provenance == 'kept'").merge(trials).query("help == 'model'")
    assert len(kept) and kept["proximity"].all()
    section = prelabels.build(Study(data))
    errors = tables_of(section)["prelabel_errors"].groupby("condition")["planted"].all()
    assert dict(errors) == {"model": False, "hurried": True}

    for thin in (
        data.replace(annotations=data.annotations[:0].drop(columns=["provenance", "prelabel"])),
        data.exclude(data.people["participant"][1:], "to leave one"),
        data.exclude(data.people["participant"], "to leave none"),
    ):
        assert not re.search(r"\b(nan|inf)\b|–", " ".join(prelabels.build(Study(thin)).findings))


def test_the_template_recovers_what_was_planted(db, tmp_path):
    folder = template_folder("anchoring")
    text = (folder / "study.yaml").read_text()
    text = text.replace("participants_per_cell: 20", "participants_per_cell: 8")
    design = parse_study({"study.yaml": text.replace("22050", "8000")}, folder)
    assert "With prelabels “poor”, each scene began with pre-labels, made from the truth" in str(
        info_of(design).methods["Interface"]
    )
    study = studies.move(create_study(design), "open")
    rehearse(study)
    write_export(dataset_of(study), tmp_path, format="csv")
    section = prelabels.build(Study(Dataset.load(tmp_path)))
    assert "unsupported" not in section.results
    tables = tables_of(section)

    errors = tables["prelabel_errors"].set_index(["condition", "error"]).loc["poor"]
    exported = pd.read_csv(tmp_path / "prelabel_errors.csv").merge(
        pd.read_csv(tmp_path / "participants.csv").query("prelabels == 'poor'"), on="participant"
    )
    assert dict(errors["survived"]) == dict(exported.groupby("error")["survived"].sum())
    assert list(errors["errors"]) == [8 * round(0.3 * 80)] * 3
    unaided = errors["unaided_percent"] / 100
    planted = pd.Series(TRUSTED) + (1 - pd.Series(TRUSTED)) * unaided
    assert ((errors["low"] / 100).lt(planted) & (errors["high"] / 100).gt(planted)).all()
    assert (errors["p_holm"] < 0.05).all()

    saved = tables["prelabel_time"].set_index("condition")
    assert saved["saved_percent"]["good"] > saved["saved_percent"]["poor"] > 0
    assert saved["p_holm"]["good"] < 0.05
    accuracy = tables["prelabel_accuracy"].set_index("condition")
    assert accuracy["low"]["good"] > max(0, accuracy["segment_f_gain"]["poor"])
    assert any("planted errors survived" in sentence for sentence in section.findings)
