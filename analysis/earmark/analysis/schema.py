"""The columns of each table, and the coercion that makes every source look alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from earmark.base import EarmarkError

NEEDED = object()
TEXT, NUMBER = ("text", ""), ("number", np.nan)
KEY, TIME = ("text", NEEDED), ("number", NEEDED)
ROLE, ATTEMPT = ("text", "main"), ("whole", 1)

SCHEMA: dict[str, dict[str, tuple[str, Any]]] = {
    "stimuli": {
        "stimulus": KEY, "role": ROLE, "duration": NUMBER, "polyphony": NUMBER, "gini": NUMBER,
    },
    "events": {
        "stimulus": KEY, "event": ("whole", -1), "onset": TIME, "offset": TIME, "label": KEY,
        "snr": NUMBER, "eslr_f": NUMBER, "eslr_l": NUMBER,
    },
    "participants": {
        "participant": KEY, "status": ("text", "completed"), "reason": TEXT, "step": TEXT,
        "origin": ("text", "person"), "order": TEXT, "seconds": NUMBER,
    },
    "trials": {
        "participant": KEY, "position": ("whole", -1), "stimulus": KEY, "seconds": NUMBER,
        "role": ROLE, "attempt": ATTEMPT, "block": ("whole", 1), "task_type": ("text", "annotate"),
        "target": TEXT, "heard": NUMBER, "timed_out": ("flag", False),
    },
    "annotations": {
        "participant": KEY, "stimulus": KEY, "position": ("whole", -1), "role": ROLE,
        "attempt": ATTEMPT, "onset": TIME, "offset": TIME, "label": KEY, "proximity": TEXT,
        "origin": ("text", "person"), "at": NUMBER,
    },
    "answers": {"participant": KEY, "question": KEY, "value": KEY, "block": NUMBER},
    "interactions": {
        "participant": KEY, "step": TEXT, "position": NUMBER, "role": TEXT, "stimulus": TEXT,
        "t": NUMBER, "type": KEY, "start": NUMBER, "end": NUMBER, "detail": TEXT,
    },
    "screenings": {
        "participant": KEY, "test": TEXT, "attempt": ATTEMPT, "correct": NUMBER, "total": NUMBER,
        "passed": ("flag", False),
    },
    "calibrations": {
        "participant": KEY, "item": TEXT, "label": TEXT, "level": NUMBER, "proximity": TEXT,
    },
}  # fmt: skip
"""Table -> column -> (kind, the value where it is absent)."""

RESERVED = {
    *(
        column
        for name in ("stimuli", "participants", "trials", "answers")
        for column in SCHEMA[name]
    ),
    *("onset", "offset", "label", "proximity", "eslr_f", "eslr_l", "log_seconds", "source_id"),
    *("near", "people", "precision", "recall", "trial", "trials"),
}
"""Columns that stand beside the factors in some table, so that no factor can have their name."""


def kind_of(column: "pd.Series[Any]") -> str:
    return {"f": "number", "i": "whole", "u": "whole", "b": "flag"}.get(column.dtype.kind, "text")


def as_text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if whole else value).strip()  # type: ignore[call-overload]


def conform(name: str, table: pd.DataFrame | None, factors: Iterable[str] = ()) -> pd.DataFrame:
    """A copy with every column of the schema in its type. Text is never missing, only empty."""
    table = pd.DataFrame() if table is None else table.reset_index(drop=True)
    known = SCHEMA[name] | dict.fromkeys(factors, TEXT)
    extra = {str(c): (kind_of(table[c]), "") for c in table.columns if c not in known}
    columns = {}
    for column, (kind, default) in (known | extra).items():
        if column in table:
            given = table[column]
        elif default is NEEDED and len(table):
            raise EarmarkError(f"The table {name} has no column {column!r}.")
        else:
            given = pd.Series(np.nan, index=table.index)
        try:
            columns[column] = _convert(given, kind, default)
        except (TypeError, ValueError) as error:
            raise EarmarkError(f"The table {name}, column {column!r}: {error}.") from error
    return pd.DataFrame(columns)


def _convert(column: "pd.Series[Any]", kind: str, default: Any) -> "pd.Series[Any]":
    if kind == "text":
        codes, uniques = pd.factorize(column)
        blank = "" if default is NEEDED else default
        texts = np.array([*(as_text(value) or blank for value in uniques), blank], dtype=object)
        return pd.Series(texts[codes], dtype=object)
    if column.dtype.kind not in "fiub":
        column = column.astype(object).where(column.notna() & (column != ""), np.nan)
    values = column.astype(float)
    values = values.where(np.isfinite(values))
    if kind == "number":
        if default is NEEDED and values.isna().any():
            raise ValueError(f"row {values.isna().argmax() + 1} has no number")
        return values
    return values.fillna(float(default or 0)).astype(bool if kind == "flag" else "int64")
