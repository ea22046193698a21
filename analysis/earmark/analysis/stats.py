"""Small pieces that the analyses share."""

import gc
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
lazy from statsmodels.stats.multitest import multipletests

from earmark.base import EarmarkError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Z95 = 1.959963984540054


class Unsupported(EarmarkError):
    """The data cannot support an analysis. The message says why."""


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsupported(otherwise)


def ratio(top: Any, bottom: Any) -> Any:
    """`top / bottom`, NaN where the bottom is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)


def codes_of(table: pd.DataFrame, columns: Sequence[str]) -> Ints:
    """A number from 0 for each combination of the columns' values, in order of appearance."""
    if not columns:
        return np.zeros(len(table), dtype=np.int64)
    return (
        table.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy().astype(np.int64)
    )


def positions(values: pd.Series[Any], known: Any) -> Ints:
    """Where each value stands in the sequence `known`; -1 if it is not there."""
    return np.asarray(pd.Index(known).get_indexer(pd.Index(values)), dtype=np.int64)


def sums(codes: Ints, values: NDArray[Any], size: SupportsIndex) -> Floats:
    """The columns of `values` summed by code: [size, columns]."""
    return np.stack([np.bincount(codes, column, size) for column in values.T], axis=1).astype(float)


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values. An undefined test stays so and is not counted."""
    values = np.array(p, dtype=float)
    if (defined := ~np.isnan(values)).any():
        # statsmodels collects all garbage here, which for a whole report would take seconds.
        gc.collect(1)
        gc.freeze()
        values[defined] = multipletests(values[defined], method="holm")[1]
        gc.unfreeze()
    return values
