"""One recording's regions as JAMS, Audacity labels, a DCASE file, a Raven table or CSV."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from earmark.base import EarmarkError
from earmark.formats.bands import WHOLE_SPECTRUM
from earmark.formats.jams import jams_annotation, jams_text
from earmark.formats.regions import BAND, REGION
from earmark.formats.tables import quoted, table_text

SUFFIXES = {
    "jams": ".jams",
    "audacity": ".txt",
    "dcase": ".tsv",
    "raven": ".selections.txt",
    "csv": ".csv",
}
"""Format -> the usual end of its file's name."""

Regions = pd.DataFrame | Iterable[tuple[Any, ...]]
"""A tuple is onset, offset and label, and perhaps `low_hz` and `high_hz`."""

_DCASE = ["filename", "onset", "offset", "event_label"]
_RAVEN = [
    "Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)",
    "High Freq (Hz)", "Annotation",
]  # fmt: skip


def format_labels(
    regions: Regions, format: str, *, duration: float | None = None, recording: str = ""
) -> str:
    """The text of a label file. `recording` is the audio file's name."""
    if format in ("jams", "csv"):
        table = regions
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame([(*row, None, None)[:5] for row in table], columns=REGION + BAND)
            table = table if table["low_hz"].notna().any() else table[REGION]
        table = table.astype({"onset": float, "offset": float}).sort_values("onset", kind="stable")
        if format == "csv":
            return table_text(table)
        records: Any = table.to_dict("records")
        return jams_text([jams_annotation(records)], duration, recording)
    # An export has a file for every trial, and a DataFrame for each would take most of its time.
    given: Any = regions
    if isinstance(regions, pd.DataFrame):
        given = regions[REGION + BAND if set(BAND) <= set(regions.columns) else REGION].to_numpy()
    # Audacity and Raven know no quoting, so a label must stay on its line and in its cell.
    rows = [
        (float(a), float(b), " ".join(str(label).split()), _band(*band))
        for a, b, label, *band in given
    ]
    rows.sort(key=lambda row: row[0])
    if format == "audacity":
        return "".join(_audacity_lines(*row) for row in rows)
    if format == "dcase":
        events = [(_dcase_cell(recording), a, b, _dcase_cell(label)) for a, b, label, _ in rows]
        # Without a row, a recording in which nothing was marked would not be scored.
        return _tabbed(
            [_DCASE, *events] if events else [_DCASE, (_dcase_cell(recording), "", "", "")]
        )
    if format == "raven":
        selections = (
            (number, "Spectrogram 1", 1, a, b, *(band or WHOLE_SPECTRUM), label)
            for number, (a, b, label, band) in enumerate(rows, 1)
        )
        return _tabbed([_RAVEN, *selections])
    raise EarmarkError(f"There is no label format {format!r}. Use one of: {', '.join(SUFFIXES)}.")


def _band(low: Any = None, high: Any = None) -> tuple[float, float] | None:
    return None if pd.isna(low) or pd.isna(high) else (float(low), float(high))


def _audacity_lines(a: float, b: float, label: str, band: tuple[float, float] | None) -> str:
    frequencies = f"\\\t{band[0]:.6f}\t{band[1]:.6f}\n" if band else ""
    return f"{a:.6f}\t{b:.6f}\t{label}\n{frequencies}"


def _tabbed(rows: Iterable[Iterable[object]]) -> str:
    """Programs read these files, so nothing is guarded against a spreadsheet."""
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def _dcase_cell(text: str) -> str:
    """DCASE's tools read CSV, in which a quotation mark is special only at a cell's start."""
    return quoted(text) if text.startswith('"') else text
