"""The coercion that makes every source look alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.columns import NEEDED, SCHEMA, TEXT
from earmark.base import EarmarkError


def kind_of(column: pd.Series[Any]) -> str:
    return {"f": "number", "i": "whole", "u": "whole", "b": "flag"}.get(column.dtype.kind, "text")


def as_text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if whole else value).strip()  # type: ignore[call-overload]


def conform(name: str, table: pd.DataFrame | None, factors: Iterable[str] = ()) -> pd.DataFrame:
    """A copy with every column of the schema in its type. Text is never missing, only empty."""
    table = pd.DataFrame() if table is None else table.reset_index(drop=True)
    known = SCHEMA.get(name, {}) | dict.fromkeys(factors, TEXT)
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


def _convert(column: pd.Series[Any], kind: str, default: Any) -> pd.Series[Any]:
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
