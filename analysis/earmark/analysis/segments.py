"""Segment scoring, of one trial or of many at once. Its cost follows regions, not audio length.

A participant's request calls this, so it imports neither pandas nor SciPy.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

SEGMENT = 0.1
"""Seconds in a segment."""

# 0.3 / 0.1 is 2.9999999999999996: a region that only touches a segment must not activate it.
_SLACK = 1e-7

Ints = NDArray[np.int64]
Span = tuple[float, float, str]
Event = TypeVar("Event", bound=Mapping[str, Any])


def is_asked(label: str, offered: Collection[str]) -> bool:
    """Whether a trial that offered these labels asked for this one. None listed means all."""
    return not offered or label in offered


def asked_truth(events: Iterable[Event], offered: Collection[str]) -> list[Event]:
    """The true events that a trial asked for."""
    return [event for event in events if is_asked(event["label"], offered)]


def segment_f(truth: Iterable[Span], answer: Iterable[Span]) -> float | None:
    """One trial's score from (onset, offset, label) regions; None when both are empty."""
    codes: dict[str, int] = {}

    def runs(spans: Iterable[Span]) -> Runs:
        rows = [(onset, end, codes.setdefault(label, len(codes))) for onset, end, label in spans]
        onset, offset, code = np.array(rows, dtype=float).reshape(-1, 3).T
        return runs_of({"onset": onset, "offset": offset}, code.astype(np.int64))

    _, counts = segment_counts(runs(truth), runs(answer))
    hits, true, given = counts.sum(axis=1).tolist()
    return float(f_score(hits, true, given)) if true + given else None


def f_score(hits: Any, true: Any, given: Any) -> Any:
    """NaN where nothing is true or given."""
    return 2 * hits / np.where(true + given == 0, np.nan, true + given)


def segment_span(onset: Any, offset: Any, segment: float = SEGMENT) -> tuple[Any, Any]:
    """The first segment that a region overlaps and the one after its last; floats or arrays."""
    return (onset / segment + _SLACK) // 1, -((_SLACK - offset / segment) // 1)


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


def runs_of(regions: Any, key: Ints, segment: float = SEGMENT) -> Runs:
    """`regions` has the columns `onset` and `offset`."""
    first, stop = segment_span(np.asarray(regions["onset"]), np.asarray(regions["offset"]), segment)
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


def segment_counts(truth: Runs, answer: Runs) -> tuple[Runs, Ints]:
    """The pieces that either covers, and [3, piece] their segments: hit, true and given."""
    pieces, depth = depths(truth, answer)
    true, given = depth > 0
    return pieces, pieces.length * np.array([true & given, true, given])
