import csv

import jams
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis import Dataset, write_export
from earmark.analysis.labelfiles import read_labels, write_labels
from earmark.base import EarmarkError
from earmark.formats.writing import SUFFIXES

from .studies import simulate

AWKWARD = ["none", "NA", "1", "=SUM(A1)", "'=x", "-3", "a,b", 'say "hi"', "é\nü", "@x", "001"]


def assert_same(one, other):
    assert one.info == other.info
    for name, table in one.tables.items():
        pd.testing.assert_frame_equal(table, other.tables[name], check_exact=True, obj=name)


def test_an_export_reads_back_exactly(tmp_path):
    data = simulate(between={"aid": AWKWARD[:4]}, within={"n": [1, 2]}, labels=AWKWARD, per_cell=2)
    write_export(data, tmp_path)
    assert_same(data, Dataset.load(tmp_path))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\"',;\r\n=")), min_size=1))
def test_any_text_answer_survives_and_is_no_formula(tmp_path_factory, texts):
    out = tmp_path_factory.mktemp("export")
    answers = pd.DataFrame({"participant": "p000", "question": "comment", "value": texts})
    data = simulate(per_cell=1, scenes=1).replace(answers=answers)
    write_export(data, out, "csv")
    assert_same(data, Dataset.load(out))
    with (out / "answers.csv").open(newline="", encoding="utf-8") as file:
        assert not any(row["value"].startswith(("=", "@")) for row in csv.DictReader(file))


def test_written_jams_validate(tmp_path):
    write_export(simulate(per_cell=2, scenes=1), tmp_path)
    loaded = jams.load(str(tmp_path / "jams/s000.jams"), validate=True)
    sources = [a.annotation_metadata.data_source for a in loaded.annotations]
    assert sources == ["truth", "simulated participant", "simulated participant"]


def test_a_new_export_leaves_nothing_of_the_last_and_spares_other_files(tmp_path):
    write_export(simulate(), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    write_export(simulate(), tmp_path, "csv")
    assert not (tmp_path / "jams").exists()
    assert (tmp_path / "notes.txt").exists()


def test_an_export_overwrites_nobody_elses_table(tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    with pytest.raises(EarmarkError, match="in the way"):
        write_export(simulate(), tmp_path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("trials.csv", "mine")]


@pytest.mark.parametrize("format", SUFFIXES)
@pytest.mark.parametrize("regions", [[], [(0.5, 1.25, "dog, big"), (2.0, 2.0, "=é")]])
def test_label_files_read_back(tmp_path, format, regions):
    path = tmp_path / f"a{SUFFIXES[format]}"
    write_labels(regions, path, format, recording="a.wav")
    read = read_labels(path)[["onset", "offset", "label"]]
    assert list(read.itertuples(index=False, name=None)) == regions


def test_practice_is_set_aside_and_read_back(tmp_path):
    data = simulate(per_cell=2, scenes=2)
    tables = {
        name: table.assign(role=table["stimulus"].map({"s000": "main", "s001": "practice"}))
        for name, table in data.tables.items()
        if name in ("stimuli", "trials", "annotations")
    }
    write_export(data.replace(**tables), tmp_path)
    for name in [*tables, "events"]:
        assert set(pd.read_csv(tmp_path / f"{name}.csv")["stimulus"]) == {"s000"}
    assert list(Dataset.load(tmp_path).trials["role"]) == ["main"] * 2 + ["practice"] * 2


def renamed(data, names):
    """With its stimuli under other names."""
    tables = {name: table for name, table in data.tables.items() if "stimulus" in table}
    return data.replace(**{name: t.replace({"stimulus": names}) for name, t in tables.items()})


def test_files_are_named_as_their_recordings_in_any_script(tmp_path):
    names = ["鳥" * 30, "鳥" * 100 + "1", "鳥" * 100 + "2", "../a:b%20", "nul", "पक्षी (1)"]
    data = renamed(simulate(per_cell=1, scenes=6), {f"s00{n}": s for n, s in enumerate(names)})
    for number in range(len(names)):
        (tmp_path / f"{number}.wav").write_text(str(number))
    data.audio = lambda stimulus: tmp_path / f"{names.index(stimulus)}.wav"
    write_export(data, tmp_path / "full")
    write_export(data, tmp_path / "raven", "raven")
    written = {path.name for path in (tmp_path / "raven/raven").iterdir()}
    assert {names[0], names[-1], "%2E.%2Fa%3Ab%2520", "%6Eul"} < written
    again = Dataset.load(tmp_path / "full")
    assert [again.audio(name).read_text() for name in names] == list("012345")
    assert set(Dataset.load(tmp_path / "full/jams").trials["stimulus"]) == set(names)


def test_other_tools_read_the_label_files(tmp_path):
    import crowsetta
    import sed_eval

    def sed_events(path):
        return sed_eval.io.load_event_list(str(path), file_format="CSV", delimiter="\t")

    labels = ["-ve", "=x", '5" gun', "dog, big", "é"]
    data = simulate(labels=labels, per_cell=1, scenes=4)
    data = data.replace(annotations=data.annotations[data.annotations["stimulus"] != "s000"])
    for format in ("raven", "audacity", "dcase"):
        write_export(data, tmp_path / format, format)
    for stimulus, events in data.events.sort_values("onset").groupby("stimulus"):
        raven, audacity, dcase = (
            tmp_path / f"{format}/{format}/{stimulus}/truth{SUFFIXES[format]}"
            for format in ("raven", "audacity", "dcase")
        )
        read = [
            crowsetta.formats.bbox.Raven.from_file(raven).df["annotation"],
            [line.split("\t")[-1] for line in raven.read_text().splitlines()[1:]],
            crowsetta.formats.seq.AudSeq.from_file(audacity).labels,
            [event.event_label for event in sed_events(dcase)],
        ]
        assert list(map(list, read)) == [list(events["label"])] * 4
    assert set(data.events["label"]) == set(labels)
    empty = sed_events(next(tmp_path.glob("dcase/dcase/s000/p*")))
    assert (empty.unique_files, empty.unique_event_labels) == (["s000.wav"], [])


def test_the_labels_that_each_trial_offered_survive(tmp_path):
    data = simulate(labels=["dog", "é, owl"], per_cell=2, scenes=2)
    offered = ['["dog"]', "", '["dog", "é, owl"]', ""]
    write_export(data.replace(trials=data.trials.assign(labels=offered)), tmp_path, "jams")
    for source in (tmp_path, tmp_path / "jams"):
        again = Dataset.load(source)
        trials = again.trials.sort_values(["participant", "position"])
        assert (list(trials["labels"]), again.info.factors) == (offered, {})


def test_columns_whose_names_differ_only_in_signs_read_back(tmp_path):
    data = simulate(per_cell=1, scenes=1)
    data = data.replace(stimuli=data.stimuli.assign(**{"rain": "007", "Rain?": "no", "=": "x"}))
    write_export(data, tmp_path, "csv")
    assert_same(data, Dataset.load(tmp_path))


def test_a_tasks_own_table_reads_back(tmp_path):
    data = simulate(per_cell=1, scenes=1)
    counts = pd.DataFrame({"participant": "p000", "role": ["main", "practice"], "count": [3, 4]})
    data = Dataset(data.info, extra={"counts": counts}, **data.tables)
    write_export(data, tmp_path, "csv")
    assert_same(data, Dataset.load(tmp_path))
    assert list(pd.read_csv(tmp_path / "counts.csv")["count"]) == [3]
