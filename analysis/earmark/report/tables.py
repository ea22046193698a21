"""A table as the page and LaTeX both show it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from earmark.base.wording import words
from earmark.report.parts import Table
from earmark.report.wording import UNDEFINED, bare_p, number, percent

HEADINGS = {
    "a": "A", "b": "B", "n": "n", "p": "p", "d": "d", "z": "z", "df": "df", "df1": "df1",
    "df2": "df2", "sd": "SD", "p_holm": "p (Holm)", "p_paper": "p (independent)", "low": "95% CI",
    "label": "Class", "segment_precision": "Precision", "segment_recall": "Recall",
    "segment_f": "F", "segment_error_rate": "Error rate", "event_f": "Event F",
    "intersection_f": "Intersection F", "median_seconds": "Median time (s)",
}  # fmt: skip
_VERBATIM = {"participant", "text", "value", "answer", "rule"}
_GROUPING = {"factor", "text", "variable", "outcome"}


@dataclass
class Shown:
    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]


def show(table: Table) -> Shown:
    """Rounded text, with `low` and `high` as one interval at the precision of their estimate."""
    rows = table.rows[list(table.columns)] if table.columns else table.rows
    columns: list[list[str]] = []
    headings, numeric, digits = [], [], 3
    for name, values in ((str(name), values) for name, values in rows.items()):
        if name == "high" and "low" in rows:
            continue
        is_number = values.dtype.kind in "fiu"
        if name == "low" and "high" in rows and is_number:
            cells = [
                f"[{number(a, digits)}, {number(b, digits)}]" if np.isfinite(a + b) else UNDEFINED
                for a, b in zip(values, rows["high"], strict=True)
            ]
        elif not is_number:
            cells = [
                UNDEFINED if pd.isna(v) else str(v) if name in _VERBATIM else words(v)
                for v in values
            ]
        elif name == "p" or name.startswith("p_"):
            cells = [bare_p(value) for value in values]
        elif name.endswith("share"):
            cells = [percent(value) for value in values]
        else:
            digits = _digits(name, values)
            cells = [number(value, digits) for value in values]
        if name in _GROUPING and not columns:
            cells = [cell * (cell != above) for above, cell in pairwise(["", *cells])]
        plain = words(name)
        headings.append(
            table.headings.get(name) or HEADINGS.get(name, plain[:1].upper() + plain[1:])
        )
        numeric.append(is_number)
        columns.append(cells)
    return Shown(headings, numeric, list(zip(*columns, strict=True)))


def _digits(name: str, values: pd.Series[Any]) -> int:
    sizes = np.abs(values.to_numpy(float, na_value=np.nan))
    sizes = sizes[np.isfinite(sizes)]
    score = name.startswith(("segment_", "event_", "clip_", "intersection_", "box_")) or name in (
        "alpha",
        "effect",
        "raw_agreement",
    )
    if values.dtype.kind != "f" or (not score and (sizes % 1 == 0).all()):
        return 0
    largest = sizes.max(initial=0)
    # One column may hold both ages and sliders from 0 to 1.
    if largest >= 20 and np.median(sizes) >= 2:
        return 1
    return 2 if largest >= 2 else 3 if largest >= 0.05 or score else 4
