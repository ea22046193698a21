import base64
import json
import subprocess
import sys

import pytest

from earmark.analysis import Dataset, write_export
from earmark.analysis.labelfiles import read_labels
from earmark.analysis.scores import Scoring
from earmark.base import EarmarkError
from earmark.formats.tables import numbers, read_table

from .studies import simulate

SHEET = """participant,stimulus,onset,offset,label,proximity,aid
truth,a.wav,1.5,2.5,café,,
A1WORKER,a.wav,1.5,2.5,café,near,on
A2WORKER,a.wav,1.5,2.0,café,Not sure,off
A3WORKER,a.wav,,,,,off
"""
SAVED_AS = {
    "clean": SHEET.encode(),
    "semicolons": SHEET.replace(",", ";")
    .replace(".5", ",5")
    .replace("2.0", "2,0")
    .encode("cp1252"),
    "tabs": SHEET.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title": f"My study, week 1\n\n{SHEET}\n,,,,,,\n".encode("utf-8-sig"),
    "headings": SHEET.replace("participant,stimulus,onset", "Worker ID,File,Start (s)").encode(),
    "pasted twice": SHEET.replace("A2W", SHEET.splitlines()[0] + "\nA2W").encode(),
    "typed labels": SHEET.replace("café,near", "CAFÉ ,near").encode(),
    "clock times": SHEET.replace("1.5", "0:01.5").encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_sheet_however_it_was_saved(tmp_path, way):
    (tmp_path / "a.csv").write_bytes(SAVED_AS[way])
    data = Dataset.load(tmp_path / "a.csv")
    assert data.labels == ["café"]
    assert data.info.between == {"aid": ["off", "on"]}
    assert list(data.participants["participant"]) == ["p001", "p002", "p003"]
    assert list(data.annotations["proximity"]) == ["near", "not sure"]
    assert list(Scoring(data).trials["segment_recall"]) == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5,2.0", "2.5,2.0", "line 4: a region from 2.5 to 2"),
        ("2.0", "soon", "line 4: offset is 'soon', which is not a number"),
        ("1.5,2.0", "1,5,2,0", "line 4: 9 cells under 7 columns"),
        ("Not sure", "middling", "line 4: proximity must be"),
        ("offset", "length", "no column 'offset'"),
        ("2.0,café", '2.0,"café', "line 4: a quotation mark is never closed"),
        ("truth,a.wav", "truth,b.wav", "The truth names no annotated recording"),
    ],
)
def test_a_faulty_sheet_names_the_cause(tmp_path, old, new, message):
    (tmp_path / "a.csv").write_text(SHEET.replace(old, new), "utf-8")
    with pytest.raises(EarmarkError, match=message):
        Dataset.load(tmp_path / "a.csv")


def test_an_ambiguous_comma_is_not_guessed(tmp_path):
    (tmp_path / "a.tsv").write_text("onset\toffset\n1,234\t2\n")
    with pytest.raises(EarmarkError, match="ambiguous"):
        numbers(read_table(tmp_path / "a.tsv"), "onset")


@pytest.mark.parametrize(
    "text",
    [
        "1.500000\t2.000000\tdog\n\\\t100.0\t900.0\n",
        "1,500000\t2,000000\tdog\r\n",
        "a.wav\t1.5\t2\tdog\nb.wav\n",
        "Selection\tView\tBegin Time (s)\tEnd Time (s)\tSpecies\n"
        "1\tWaveform 1\t1.5\t2\tdog\n1\tSpectrogram 1\t1.5\t2\tdog\n",
    ],
)
def test_label_files_as_their_programs_write_them(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert read_labels(tmp_path / "a.txt")[["onset", "offset", "label"]].to_numpy().tolist() == [
        [1.5, 2, "dog"]
    ]


def test_an_exports_jams_give_the_same_scores_and_design(tmp_path):
    data = simulate(between={"aid": ["a", "b"]}, within={"speed": ["x", "y"]}, per_cell=2, scenes=2)
    write_export(data, tmp_path, "jams")
    again = Dataset.load(tmp_path / "jams")
    assert (again.info.factors, again.info.simulated) == (data.info.factors, True)
    assert Scoring(again).by(["aid", "speed"]).equals(Scoring(data).by(["aid", "speed"]))


def test_label_studio_with_truth_from_a_folder(tmp_path):
    value = {"start": 1, "end": 2}
    result = [
        {"id": "r", "original_length": 10, "value": value | {"labels": ["dog"]}},
        {"id": "r", "value": value | {"choices": ["Near"]}},
    ]
    annotations = [
        {"completed_by": {"id": 4, "email": "a@b.c"}, "result": result, "lead_time": 30},
        {"completed_by": 5, "result": []},
        {"completed_by": 6, "result": [], "was_cancelled": True},
    ]
    tasks = [{"data": {"audio": "/data/upload/1/0a1b2c3d-park.wav"}, "annotations": annotations}]
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    (tmp_path / "truth").mkdir()
    (tmp_path / "truth/park.txt").write_text("1\t3\tdog\n")
    data = Dataset.load(tmp_path / "a.json", truth=tmp_path / "truth")
    assert list(Scoring(data).trials["segment_recall"]) == [0.5, 0]
    assert (data.annotations.at[0, "proximity"], data.stimuli.at[0, "duration"]) == ("near", 10)


def label_studio(tmp_path, *tasks):
    (tmp_path / "a.json").write_text(json.dumps(tasks))
    return Dataset.load(tmp_path / "a.json")


def test_json_min_keeps_a_persons_last_answer(tmp_path):
    def row(day, label):
        marks = [{"start": 1, "end": 2, "channel": 0, "labels": [label]}]
        return {"audio": "a.wav", "label": marks, "annotator": 1, "updated_at": f"2026-01-0{day}"}

    untouched = {"audio": "b.wav", "annotator": None}
    assert label_studio(tmp_path, row(2, "new"), row(1, "old"), untouched).labels == ["new"]


@pytest.mark.parametrize(
    "link",
    [
        "/data/upload/3/177ee07a-cat%26dog.wav",
        "/data/local-files/?d=field/cat%26dog.wav",
        "https://example.org/cat%26dog.wav?Expires=1&Signature=x",
        "s3://bucket/cat&dog.wav",
        "/tasks/7/resolve/?fileuri=" + base64.urlsafe_b64encode(b"s3://b/cat&dog.wav").decode(),
    ],
)
def test_label_studio_names_a_recording_in_any_storage(tmp_path, link):
    task = {"data": {"url": link}, "annotations": [{"completed_by": 1, "result": []}]}
    assert list(label_studio(tmp_path, task).trials["stimulus"]) == ["cat&dog"]


def test_label_studio_regions_are_of_the_audio_and_need_no_label(tmp_path):
    result = [
        {"id": "a", "value": {"start": 1, "end": 2, "channel": 0}},
        {"id": "a", "value": {"start": 1, "end": 2, "choices": ["far"]}},
        {"id": "b", "value": {"start": 40, "end": 45, "text": "Paris", "labels": ["place"]}},
    ]
    task = {"data": {"audio": "a.wav"}, "annotations": [{"completed_by": 1, "result": result}]}
    regions = label_studio(tmp_path, task).annotations[["onset", "label", "proximity"]]
    assert regions.to_numpy().tolist() == [[1, "unlabelled", "far"]]


@pytest.mark.parametrize("name", ["a.json", "a.jams"])
@pytest.mark.parametrize("text", ["", "[1]", '{"annotations": [3]}', "[" * 10**5], ids=len)
def test_other_json_is_refused_by_name(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(EarmarkError, match=name):
        Dataset.load(tmp_path / name)


def test_practice_feedback_needs_no_heavy_library():
    code = (
        "import sys, earmark.analysis.segments; assert not {'scipy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def sheet(tmp_path, columns, *rows):
    lines = [f"annotator,filename,onset,offset,{columns}", *rows]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    return Dataset.load(tmp_path / "a.csv")


@pytest.mark.parametrize("column", ["remarks", "quality"])
@pytest.mark.parametrize("first", ["", "loud"])
def test_a_column_that_varies_within_a_trial_is_no_factor(tmp_path, column, first):
    data = sheet(tmp_path, f"label,{column}", f"1,a,1,2,owl,{first}", "1,a,3,4,owl,faint")
    assert (data.info.factors, len(data.trials), len(data.annotations)) == ({}, 1, 2)


def test_outside_raven_a_view_is_a_factor(tmp_path):
    rows = [f"{n},a,1,2,owl,{view}" for n, view in enumerate(["wave", "wave", "none"])]
    assert sheet(tmp_path, "label,view", *rows).info.between == {"view": ["none", "wave"]}


def test_two_hearings_of_a_recording_are_not_merged(tmp_path):
    with pytest.raises(EarmarkError, match="under every 'aid'"):
        sheet(tmp_path, "label,aid", "1,a,1,2,owl,on", "1,a,1.1,2.2,owl,off")


def test_levels_people_and_recordings_typed_in_another_case_are_the_same(tmp_path):
    rows = ["kim,a,1,2,owl,Novice", "kim,a,3,4,owl,novice", "Kim,b,1,2,owl,NOVICE."]
    rows += ["lee,A.WAV,1,2,owl,novice", "lee,b,1,2,owl,novice", "max,a,1,2,owl,expert"]
    data = sheet(tmp_path, "label,group", *rows)
    assert (data.info.between, data.info.within) == ({"group": ["expert", "novice"]}, {})
    assert (len(data.participants), list(data.stimuli["stimulus"])) == (3, ["a", "b"])
    assert "In group, “Novice” was read as “novice”." in data.info.notes


def test_answers_without_labels_are_of_the_truths_one_class(tmp_path):
    (tmp_path / "truth.txt").write_text("1\t2\towl\n")
    assert sheet(tmp_path, "", "1,a,1,2").labels == ["unlabelled"]
    assert Dataset.load(tmp_path / "a.csv", truth=tmp_path / "truth.txt").labels == ["owl"]
