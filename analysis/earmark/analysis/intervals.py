"""Pairing the rows of long tables without a loop."""

import numpy as np
import pandas as pd

from earmark.analysis.stats import Floats, Ints


def expand(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For each i, the pairs (i, starts[i]), (i, starts[i] + 1) ... counts[i] of them."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]


def nearby_pairs(truth: pd.DataFrame, given: pd.DataFrame, margin: float) -> tuple[Ints, Ints]:
    """Row numbers of every pair in one trial that is within `margin` of overlapping, and more."""
    trial, onset, offset = (truth[c].to_numpy() for c in ("trial", "onset", "offset"))
    own, start, end = (given[c].to_numpy() for c in ("trial", "onset", "offset"))
    margin += 1e-3
    span = max(offset.max(initial=0), end.max(initial=0)) + 2 * margin
    order = np.argsort(trial * span + onset, kind="stable")
    reach: Floats = np.maximum.accumulate((trial * span + offset)[order])
    low = np.searchsorted(reach, own * span + start - margin)
    high = np.searchsorted((trial * span + onset)[order], own * span + end + margin)
    answer, place = expand(low, np.maximum(high - low, 0))
    return order[place], answer
