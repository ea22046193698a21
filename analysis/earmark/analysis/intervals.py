"""Arithmetic on many sets of intervals at once. Its cost follows regions, not audio length."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.analysis.segments import SEGMENT, Run, segment_span
from earmark.analysis.stats import Floats, Ints


class Runs(NamedTuple):
    """Stretches of segments, `first` to before `stop`, each in the set numbered `key`."""

    key: Ints
    first: Ints
    stop: Ints

    @property
    def length(self) -> Ints:
        return self.stop - self.first

    def rows(self) -> list[Run]:
        return list(zip(self.key.tolist(), self.first.tolist(), self.stop.tolist(), strict=True))

    def take(self, which: NDArray[Any]) -> Runs:
        return Runs(self.key[which], self.first[which], self.stop[which])


def runs_of(regions: pd.DataFrame, key: Ints, segment: float = SEGMENT) -> Runs:
    first, stop = segment_span(regions["onset"].to_numpy(), regions["offset"].to_numpy(), segment)
    return Runs(key, first.astype(np.int64), np.maximum(first, stop).astype(np.int64))


def depths(*layers: Runs) -> tuple[Runs, Ints]:
    """Cut the layers at every boundary: the covered pieces, and [layer, piece] how deep each is."""
    key, first, stop = (np.concatenate(parts) for parts in zip(*layers, strict=True))
    span = int(stop.max(initial=0)) + 1
    edges = np.concatenate([key * span + first, key * span + stop])
    order = edges.argsort(kind="stable")
    edges = edges[order]
    numbers = np.arange(len(layers))
    member = numbers[:, None] == numbers.repeat([len(runs.key) for runs in layers])
    depth = np.concatenate([member, -1 * member], axis=1)[:, order].cumsum(axis=1)[:, :-1]
    kept = np.flatnonzero((edges[1:] > edges[:-1]) & depth.any(axis=0))
    return Runs(edges[kept] // span, edges[kept] % span, edges[kept + 1] % span), depth[:, kept]


def covered_share(spans: pd.DataFrame, key: Ints, cover: pd.DataFrame, cover_key: Ints) -> Floats:
    """The share of each span that the `cover` of the same key overlaps, to the millisecond."""

    def times(table: pd.DataFrame) -> Ints:
        return np.array(np.round(1000 * table[["onset", "offset"]].to_numpy().T), dtype=np.int64)

    # Each key gets a stretch of one long line, along which the covered time adds up.
    own, other = times(spans), times(cover)
    lane = pd.factorize(np.r_[key, cover_key])[0] * (
        1 + max(own.max(initial=0), other.max(initial=0))
    )
    own, other = own + lane[: len(key)], other + lane[len(key) :]
    start, end = np.c_[[0, 0], other[:, other[0].argsort()]]
    reach = np.maximum.accumulate(end)
    start = np.maximum(start, np.r_[0, reach[:-1]])
    total = np.cumsum(reach - start)
    last = np.searchsorted(start, own, "right") - 1
    before = total[last] - np.maximum(reach[last] - own, 0)
    share: Floats = (before[1] - before[0]) / np.maximum(own[1] - own[0], 1)
    return share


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
