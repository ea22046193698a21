"""A region's band of frequencies, through each format."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis import Dataset, write_export
from earmark.analysis.labelfiles import read_labels, write_labels
from earmark.base import EarmarkError
from earmark.formats.writing import SUFFIXES
from tests.analysis.studies import simulate
from tests.formats.samples import ONE_OWL, RAVEN

BAND = ["low_hz", "high_hz"]


def bands(table):
    rows = table.reindex(columns=BAND).to_numpy(float).tolist()
    return [None if np.isnan(low) else (low, high) for low, high in rows]


def read(folder, text, name="a.txt"):
    (folder / name).write_text(text)
    return bands(read_labels(folder / name, default_label="owl"))


@pytest.mark.parametrize("format", ["raven", "audacity", "jams", "csv"])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.tuples(st.integers(0, 10**6), st.integers(1, 10**6)), max_size=4))
def test_bands_come_back_as_they_were_written(tmp_path_factory, format, tenths):
    written = [(2000, 4500), *(t and (t[0] / 10, (t[0] + t[1]) / 10) for t in tenths)]
    path = tmp_path_factory.mktemp("bands") / f"a{SUFFIXES[format]}"
    write_labels([(n, n + 1, "owl", *(band or ())) for n, band in enumerate(written)], path, format)
    write_labels(read_labels(path), path, format)
    assert bands(read_labels(path)) == written


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("1,0\t2,0\towl\r\n\\\t2000,000000\t4500,000000\r\n", (2000, 4500)),
        ("1\t2\towl\n\\\t-1.000000\t-1.000000\n", None),
        ("1\t2\t2000\t4500\towl\n", (2000, 4500)),
        ("start;end;Low Freq (kHz);High Freq (kHz)\n1;2;2;4,5\n", (2000, 4500)),
        ("start_time,end_time,high_freq,low_freq\n1,2,4500,2000\n", (2000, 4500)),
        ("t_min,t_max,f_min,f_max\n1,2,2000,4500\n", (2000, 4500)),
        ("sound.files,start,end,bottom.freq,top.freq\na.wav,1,2,2,4.5\n", (2000, 4500)),
        ("IN FILE,OFFSET,DURATION,Fmin,Fmax\na.wav,1,1,2,4.5\n", (2000, 4500)),
        ("onset,offset,low_hz,high_hz\n1,2,2000 Hz,4.5kHz\n", (2000, 4500)),
        ("onset,offset,low_hz,high_hz\n1,2,NA,NA\n", None),
        (f"{RAVEN}\n1\tWaveform 1\t1\t1\t2\t0\t24000\n", None),
        (
            f"{RAVEN}\n1\tWaveform 1\t1\t1\t2\t\t\n1\tSpectrogram 1\t1\t1\t2\t2000\t4500\n",
            (2000, 4500),
        ),
        (ONE_OWL["birdnet"][1], None),
    ],
)
def test_bands_as_other_programs_write_them(tmp_path, text, band):
    assert read(tmp_path, text) == [band]


def test_a_band_that_is_upside_down_is_refused_by_line(tmp_path):
    with pytest.raises(EarmarkError, match="line 3: a band from 4500 to 2000 Hz"):
        read(tmp_path, "onset,offset,low_hz,high_hz\n1,2,3,4\n1,2,4500,2000\n")


def banded():
    data, rng = simulate(per_cell=2, scenes=2), np.random.default_rng(0)
    tables = {}
    for name in ("events", "annotations"):
        low = rng.integers(0, 40_000, len(data.tables[name])) / 10
        tables[name] = data.tables[name].assign(low_hz=low, high_hz=np.round(low + 2500.5, 1))
    return data.replace(**tables)


def boxes(table):
    return sorted(table[["stimulus", "onset", "label", *BAND]].round(5).to_numpy().tolist())


def test_crowsetta_reads_the_bands_of_an_export(tmp_path):
    import crowsetta

    data = banded()
    readers = {"raven": crowsetta.formats.bbox.Raven, "audacity": crowsetta.formats.bbox.AudBBox}
    for format, reader in readers.items():
        write_export(data, tmp_path / format, format)
        for pattern, table in (("truth*", data.events), ("p*", data.annotations)):
            read = [
                (path.parent.name, box.onset, box.label, box.low_freq, box.high_freq)
                for path in tmp_path.glob(f"{format}/{format}/*/{pattern}")
                if path.read_text().count("\n") > 1  # it refuses a file with no selection
                for box in reader.from_file(path).to_bbox()
            ]
            read = pd.DataFrame(read, columns=["stimulus", "onset", "label", *BAND])
            assert boxes(read) == boxes(table)


def test_imports_keep_the_bands_of_truth_and_answers(tmp_path):
    data = banded()
    write_export(data, tmp_path / "full")
    truth = data.events.assign(participant="truth")
    sheet = pd.concat([data.annotations, truth])
    sheet[["participant", "stimulus", "onset", "offset", "label", *BAND]].to_csv(
        tmp_path / "sheet.csv", index=False
    )
    (tmp_path / "raven").mkdir()
    for name, events in data.events.groupby("stimulus"):
        write_labels(events, tmp_path / "raven" / f"{name}.selections.txt", "raven")
    for again in (
        Dataset.load(tmp_path / "full"),
        Dataset.load(tmp_path / "full/jams"),
        Dataset.load(tmp_path / "sheet.csv"),
        Dataset.load(tmp_path / "full/annotations.csv", truth=tmp_path / "raven"),
    ):
        assert boxes(again.events) == boxes(data.events)
        assert boxes(again.annotations) == boxes(data.annotations)
        assert not again.info.factors
