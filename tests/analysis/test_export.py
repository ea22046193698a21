import csv

import jams
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis import Dataset, write_export
from earmark.analysis.labelfiles import SUFFIXES, read_labels, write_labels
from earmark.base import EarmarkError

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
