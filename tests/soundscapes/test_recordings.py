import jams
import numpy as np
import pytest
import soundfile

from earmark.analysis.importers.own_export import read_typed
from earmark.analysis.labelfiles import write_labels
from earmark.base import EarmarkError
from earmark.formats.writing import SUFFIXES
from earmark.soundscapes import generate, generate_extras
from tests.soundscapes.helpers import complexity, study, tables, tone, write

TRUTH = [(0.5, 1.5, "wren"), (1.0, 2.25, "owl")]


@pytest.fixture
def field(tmp_path):
    for name in ("dawn 1.wav", "dusk.flac"):
        write(tmp_path / "field" / name, tone(4))
    return tmp_path / "field"


def made(field, between=None, steps=("annotate",), **settings):
    return study(field.parent, between, steps=steps, recordings={"folder": "field", **settings})


def test_recordings_without_truth_pass_through_unchanged(field, tmp_path):
    planned = generate(made(field, labels=["wren"]), tmp_path / "out")
    assert (planned["info"]["has_truth"], planned["info"]["labels"]) == (False, ["wren"])
    stimuli, events = tables(tmp_path / "out")
    assert list(stimuli["stimulus"]) == ["dawn_1", "dusk"]
    assert stimuli["polyphony"].isna().all()
    assert events.empty
    ours, source = (soundfile.read(p)[0] for p in (tmp_path / "out/dusk.wav", field / "dusk.flac"))
    assert np.array_equal(ours, source)


@pytest.mark.parametrize("format", SUFFIXES)
def test_truth_beside_the_recordings_in_every_format(field, tmp_path, format):
    suffix = ".Table.1.selections.txt" if format == "raven" else SUFFIXES[format]
    write_labels(TRUTH, field / f"dawn 1{suffix}", format, duration=4, recording="dawn 1.wav")
    (field / "dusk.txt").write_text("")
    assert generate(made(field), tmp_path / "out")["info"]["labels"] == ["owl", "wren"]
    stimuli, events = tables(tmp_path / "out")
    assert list(zip(events["onset"], events["offset"], events["label"], strict=True)) == TRUTH
    assert list(stimuli["polyphony"]) == [2, 0]
    assert stimuli["gini"][0] == pytest.approx(complexity([e[:2] for e in TRUTH], 4)[1], abs=1e-6)
    assert len(jams.load(str(tmp_path / "out/dawn_1.jams")).annotations[0].data) == 2


def test_one_truth_file_and_levels_from_a_table(field, tmp_path):
    write(field / "try.wav", tone(2))
    (tmp_path / "truth.tsv").write_text(
        "filename\tonset\toffset\tevent_label\naudio/dusk.flac\t1\t2\tOwl\ntry.wav\t0\t1\towl\n"
    )
    (tmp_path / "table.csv").write_text(
        "File;Habitat;Role;Author\ndawn 1;FOREST;;Ann\ndusk.flac;marsh;main;\ntry.wav;;Practice;\n"
    )
    settings = {"table": "table.csv", "truth": "truth.tsv", "labels": ["owl"]}
    planned = made(field, {"habitat": ["forest", "marsh"]}, **settings)
    assert generate(planned, tmp_path / "out")["info"]["credits"] == [
        {"file": "dawn 1.wav", "credit": "Ann"}
    ]
    stimuli, events = tables(tmp_path / "out")
    assert list(stimuli["habitat"]) == ["forest", "marsh"]
    assert events[["stimulus", "label"]].to_numpy().tolist() == [["dusk", "owl"]]
    generate_extras(planned, tmp_path / "practice", "practice", 1)
    assert list(tables(tmp_path / "practice")[1]["stimulus"]) == ["practice01"]
    with pytest.raises(EarmarkError, match="needs 1 check recording"):
        generate_extras(planned, tmp_path / "check", "check", 1)


def test_complexity_levels_come_from_the_truth(field, tmp_path):
    write_labels(TRUTH, field / "dawn 1.txt", "audacity")
    write_labels(TRUTH[:1], field / "dusk.txt", "audacity")
    generate(made(field, {"max_polyphony": {"low": 1, "high": [2, 4]}}), tmp_path / "out")
    assert list(tables(tmp_path / "out")[0]["max_polyphony"]) == ["high", "low"]


def test_the_seeing_sound_recordings_fall_in_their_cells(tmp_path, seeing_sound_data):
    from earmark.soundscapes import plan
    from tests.soundscapes.helpers import TEMPLATE

    settings = {
        "folder": str(seeing_sound_data / "audio"),
        "truth": str(seeing_sound_data / "annotations"),
    }
    scenes = plan(study(tmp_path, TEMPLATE, recordings=settings))["scenes"]
    cells = [tuple(scene["levels"].values()) for scene in scenes]
    assert [cells.count(cell) for cell in set(cells)] == [10] * 6


def test_a_search_takes_its_example_from_the_table(field, tmp_path):
    (tmp_path / "table.csv").write_text("file,task,example\ndusk,owl,dawn 1\n")
    generate(made(field, {"task": ["owl"]}, ["search"], table="table.csv"), tmp_path / "out")
    assert soundfile.info(tmp_path / "out/dusk_example.wav").duration == 4


def test_recordings_past_full_scale_are_all_lowered_alike(field, tmp_path):
    write(field / "hot.wav", 6 * tone(), subtype="FLOAT")
    assert generate(made(field), tmp_path / "out")["info"]["gain_db"] == -6
    peaks = [soundfile.read(tmp_path / f"out/{name}.wav")[0].max() for name in ("hot", "dusk")]
    assert peaks == pytest.approx([0.9, 0.15], abs=0.005)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"field/dusk.txt": "1\t2\towl\n"}, "no truth file for dawn 1.wav"),
        (
            {"field/dusk.txt": "1000\t2000\towl\n", "field/dawn 1.txt": ""},
            "ends at 4 s. Are its times in seconds",
        ),
        ({"table.csv": "file,habitat\ndusk,march\n"}, "line 2: habitat is 'march'.*forest, marsh"),
        (
            {"table.csv": "file,habitat\ndusk,marsh\n"},
            r"No recording falls in the cell \(habitat = forest\)",
        ),
        (
            {"table.csv": "file,habitat\ndusk,marsh\ndusk,forest\n"},
            "line 3: dusk.flac is listed twice",
        ),
        ({"table.csv": "file,place\ndusk,marsh\n"}, "no column 'habitat'"),
    ],
)
def test_faulty_recordings_are_refused_by_name(field, tmp_path, files, message):
    (tmp_path / "table.csv").write_text("file,habitat\ndusk,marsh\ndawn 1,forest\n")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(EarmarkError, match=message):
        generate(made(field, {"habitat": ["forest", "marsh"]}, table="table.csv"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_numeric_levels_as_a_spreadsheet_writes_them(field, tmp_path):
    (tmp_path / "table.csv").write_text("file;metres\ndawn\xa01;0,50\ndusk;10.0\n")
    generate(made(field, {"metres": [0.5, 10]}, table="table.csv"), tmp_path / "out")
    assert list(tables(tmp_path / "out")[0]["metres"]) == [0.5, 10]


def test_a_set_written_among_the_recordings_is_not_read_back(field):
    for _ in range(2):
        assert len(generate(made(field), field / "out")["scenes"]) == 2


def test_the_tables_other_columns_are_kept_as_they_were_typed(field, tmp_path):
    (tmp_path / "table.csv").write_text("file,site,Duration\ndawn 1,007,1 h\ndusk,=B,\n")
    generate(made(field, table="table.csv"), tmp_path / "out")
    stimuli = read_typed(tmp_path / "out/stimuli.csv", "stimuli")
    assert stimuli[["site", "duration", "Duration_given"]].to_numpy().tolist() == [
        ["007", 4, "1 h"],
        ["=B", 4, ""],
    ]


def test_names_in_any_script_stay_readable_and_apart(tmp_path):
    names = ["कि", "की", "鳥" * 80]
    for name in names:
        write(tmp_path / f"field/{name}.wav", tone(1))
    assert [
        s["id"] for s in generate(made(tmp_path / "field"), tmp_path / "out")["scenes"]
    ] == names


def test_the_built_in_sounds_in_any_case(tmp_path):
    settings = study(tmp_path, sounds="Builtin", background="PINK").soundscapes
    assert (settings.sounds, settings.background) == ("builtin", "pink")
