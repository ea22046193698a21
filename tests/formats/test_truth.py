"""A label file means the same as a study's truth, as an import's truth, and in a folder."""

import pytest
from click.testing import CliRunner

from earmark.analysis import Dataset
from earmark.analysis.scores import Scoring
from earmark.base import EarmarkError
from earmark.cli.commands.study import command
from earmark.soundscapes import plan
from tests.formats.samples import BIRDNET, ONE_OWL, raven
from tests.soundscapes.helpers import study, tone, write

OWL = [(1, 2, "owl")]


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            write(folder / name, tone(5))
        else:
            (folder / name).write_text(text)


def planned(folder, **settings):
    """Each recording's events, and the warnings."""
    made = plan(study(folder, recordings={"folder": "audio", **settings}), workers=1)
    events = {scene["file"]: [e[:3] for e in scene["events"]] for scene in made["scenes"]}
    return events, " ".join(made["info"]["warnings"])


def imported(folder, truth, *stimuli, **options):
    rows = "".join(f"1,{stimulus},1,2,owl\n" for stimulus in stimuli)
    put(folder, {"answers.csv": f"participant,stimulus,onset,offset,label\n{rows}"})
    return Dataset.load(folder / "answers.csv", truth=folder / truth, **options)


def events_of(data):
    return list(data.events[["stimulus", "onset", "offset", "label"]].itertuples(False, None))


@pytest.mark.parametrize("kind", ONE_OWL)
def test_every_way_in_gives_the_same_events(tmp_path, kind):
    name, text = ONE_OWL[kind]
    put(tmp_path, {"audio/one.wav": None, f"audio/{name}": text})
    labels = {"labels": ["owl"]} if "no labels" in kind else {}
    for truth in ({}, {"truth": f"audio/{name}"}):
        assert planned(tmp_path, **truth, **labels)[0] == {"one.wav": OWL}
    for truth in ("audio", f"audio/{name}"):
        assert events_of(imported(tmp_path, truth, "one.wav")) == [("one", *OWL[0])]


SEQUENCE = ["Begin File", "End File", "File Offset (s)", "Annotation"]


@pytest.mark.parametrize("truth", ["audio", "audio/one.Table.1.selections.txt"])
def test_a_raven_table_over_several_files(tmp_path, truth):
    rows = [(1, 2, "one.wav", "one.wav", 1, "owl"), (6, 7, "two.wav", "two.wav", 1, "owl")]
    rows.append((4.5, 5.25, "one.wav", "two.wav", 4.5, "wren"))
    text = raven(SEQUENCE, *rows, views=["Waveform 1", "Spectrogram 1"])
    put(tmp_path / "audio", {"one.wav": None, "two.wav": None, "one.Table.1.selections.txt": text})
    assert planned(tmp_path, truth=truth) == (
        {"one.wav": [*OWL, (4.5, 5, "wren")], "two.wav": [(0, 0.25, "wren"), *OWL]},
        "",
    )
    assert len(imported(tmp_path, truth, "one", "two", audio=tmp_path / "audio").events) == 4
    with pytest.raises(EarmarkError, match="line 6: the selection ends in another file"):
        imported(tmp_path, truth, "one", "two")


def test_a_table_named_after_a_sequences_first_file_may_be_all_of_the_second(tmp_path):
    text = raven(SEQUENCE, (6, 7, "two.wav", "two.wav", 1, "owl"))
    put(tmp_path / "audio", {"one.wav": None, "two.wav": None, "one.selections.txt": text})
    assert planned(tmp_path) == ({"one.wav": [], "two.wav": OWL}, "")


def test_answers_from_raven_count_once_and_bring_no_factors(tmp_path):
    rows = [(1, 2, "one.wav", "one.wav", 1, "owl"), (6, 7, "two.wav", "two.wav", 1, "owl")]
    views = ["Waveform 1", "Spectrogram 1"]
    tables = [
        raven([*SEQUENCE, "Annotator"], *((*row, who) for row in rows), views=views)
        for who in ("kim", "lee")
    ]
    put(tmp_path, {"a.txt": "".join(tables), "t.tsv": "one\t1\t2\towl\ntwo\t1\t2\towl\n"})
    data = Dataset.load(tmp_path / "a.txt", truth=tmp_path / "t.tsv")
    assert (list(Scoring(data).trials["event_f"]), data.info.factors) == ([1] * 4, {})


def test_a_detectors_last_window_ends_with_the_recording(tmp_path):
    row = "1\tSpectrogram 1\t1\t3\t6\t0\t15000\tTawny Owl\ttawowl1\t0.9\t/x/one.wav\t3\n"
    put(tmp_path, {"audio/one.wav": None, "results/BirdNET_SelectionTable.txt": BIRDNET + row})
    assert planned(tmp_path, truth="results")[0] == {"one.wav": [(3, 5, "Tawny Owl")]}


def test_a_whole_data_sets_table_with_some_of_its_audio(tmp_path):
    rows = ["a/1.wav\t1\t2\towl", "b/1.wav\t3\t4\tdog", "b/2.wav\t3\t4\tdog"]
    put(tmp_path, {"audio/a/1.flac": None, "audio/a/2.wav": None, "all.tsv": "\n".join(rows)})
    events, warnings = planned(tmp_path, truth="all.tsv")
    assert events == {"a/1.flac": OWL, "a/2.wav": []}
    assert "2 other recordings was left out: b/1.wav, b/2.wav" in warnings
    assert "all.tsv does not name a/2.wav" in warnings
    data = imported(tmp_path, "all.tsv", "a/1.wav")
    assert (data.labels, list(data.stimuli["stimulus"])) == (["owl"], ["a/1"])
    assert "2 other recordings" in " ".join(data.info.notes)
    with pytest.raises(EarmarkError, match=r"1 could be a/1\.wav, b/1\.wav"):
        imported(tmp_path, "all.tsv", "1.wav")


def test_naming_one_recordings_file_gives_no_other_recording_its_events(tmp_path):
    put(tmp_path / "audio", {"one.wav": None, "two.wav": None, "one.txt": "1\t2\towl\n"})
    assert events_of(imported(tmp_path, "audio/one.txt", "one", "two")) == [("one", *OWL[0])]
    with pytest.raises(EarmarkError, match=r"no truth file for two\.wav"):
        planned(tmp_path, truth="audio/one.txt")
    put(tmp_path, {"audio/two.txt": ""})
    assert planned(tmp_path, truth="audio/one.txt") == ({"one.wav": OWL, "two.wav": []}, "")


def test_a_recorders_log_is_named_and_is_no_truth(tmp_path):
    put(tmp_path / "audio", {"one.WAV": None, "one.CSV": "PPS_NUMBER,SAMPLES\n0,0\n"})
    assert "cannot be scored" in planned(tmp_path)[1]
    put(tmp_path, {"audio/one.txt": "1\t2\towl\n"})
    events, warnings = planned(tmp_path)
    assert events == {"one.WAV": OWL}
    assert warnings.startswith("one.CSV, line 1: there is no column 'onset'")


def test_label_files_of_one_name_in_several_folders(tmp_path):
    put(tmp_path, {"audio/a/1.wav": None, "truth/a/1.txt": "1\t2\towl\n"})
    put(tmp_path, {"audio/b/1.wav": None, "truth/b/1.txt": ""})
    assert planned(tmp_path, truth="truth") == ({"a/1.wav": OWL, "b/1.wav": []}, "")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("other.wav\t1\t2\towl\n", {}, r"names none of the recordings, such as one\.wav"),
        ("1\t2\n", {}, "gives its regions no label"),
        ("1\t2\n", {"labels": ["owl", "wren"]}, r"just one class \(it has owl, wren\)"),
    ],
)
def test_truth_that_cannot_be_used_is_refused(tmp_path, text, settings, message):
    put(tmp_path, {"audio/one.wav": None, "truth.txt": text})
    with pytest.raises(EarmarkError, match=message):
        planned(tmp_path, truth="truth.txt", **settings)


def test_the_check_names_unused_files_and_says_that_nothing_can_be_scored(tmp_path):
    design = "name: a\nparticipants_per_cell: 1\nlabels: [owl]\nsteps: [annotate]\n"
    put(tmp_path, {"study.yaml": design + "recordings: {folder: audio, table: audio/use.csv}"})
    strays = {"all.csv": "file,onset,offset\n", "uno.TextGrid": "", "x/marks.xlsx": ""}
    put(tmp_path / "audio", {"one.wav": None, "use.csv": "file\none", "README.txt": ""} | strays)
    said = CliRunner().invoke(command, ["check", str(tmp_path / "study.yaml")]).output
    assert "answers cannot be scored" in said
    assert "Not used, in audio: all.csv, uno.TextGrid, x/marks.xlsx." in said
