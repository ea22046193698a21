"""Arithmetic on many sets of intervals at once. Its cost follows regions, not audio length."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.analysis.segments import segment_span
from earmark.analysis.stats import Floats, Ints


class Runs(NamedTuple):
    """Stretches of segments, `first` to before `stop`, each in the set numbered `key`."""

    key: Ints
    first: Ints
    stop: Ints

    @property
    def length(self) -> Ints:
        return self.stop - self.first

    def take(self, which: NDArray[Any]) -> "Runs":
        return Runs(self.key[which], self.first[which], self.stop[which])


def depths(*layers: Runs) -> tuple[Runs, Ints]:
    """Cut the layers at every boundary: the covered pieces, and [layer, piece] how deep each is."""
    key, first, stop = (np.concatenate(parts) for parts in zip(*layers, strict=True))
    span = int(stop.max(initial=0)) + 1
    edges = np.concatenate([key * span + first, key * span + stop])
    order = np.argsort(edges, kind="stable")
    edges = edges[order]
    layer = np.tile(np.repeat(np.arange(len(layers)), [len(runs.key) for runs in layers]), 2)[order]
    step = np.where(order < len(key), 1, -1)
    depth = np.stack([np.cumsum(step * (layer == i))[:-1] for i in range(len(layers))])
    kept = np.flatnonzero((np.diff(edges) > 0) & depth.any(axis=0))
    return Runs(edges[kept] // span, edges[kept] % span, edges[kept + 1] % span), depth[:, kept]


def runs_of(regions: pd.DataFrame, key: Ints, segment: float) -> Runs:
    first, stop = segment_span(regions["onset"].to_numpy(), regions["offset"].to_numpy(), segment)
    return Runs(key, first.astype(np.int64), np.maximum(first, stop).astype(np.int64))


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
