"""Segment scoring, of one trial or of many at once. Its cost follows regions, not audio length.

A participant's request calls this, so it has no heavy import.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

SEGMENT = 0.1
"""Seconds in a segment."""

# 0.3 / 0.1 is 2.9999999999999996: a region that only touches a segment must not activate it.
_SLACK = 1e-7

Run = tuple[Any, float, float]
"""A key, such as a label, then a first segment and the one after the last."""
Counts = dict[Any, float]
Span = tuple[float, float, str]


def is_asked(label: str, offered: Collection[str]) -> bool:
    """Whether a trial that offered these labels asked for this one. None listed means all."""
    return not offered or label in offered


def asked_truth[Event: Mapping[str, Any]](
    events: Iterable[Event], offered: Collection[str]
) -> list[Event]:
    """The true events that a trial asked for."""
    return [event for event in events if is_asked(event["label"], offered)]


def segment_f(truth: Iterable[Span], answer: Iterable[Span]) -> float | None:
    """One trial's score from (onset, offset, label) regions; None when both are empty."""
    sides = (
        [(label, *segment_span(onset, offset)) for onset, offset, label in spans]
        for spans in (truth, answer)
    )
    hits, true, given = (sum(counts.values()) for counts in segment_counts(*sides))
    return f_score(hits, true, given) if true + given else None


def f_score(hits: Any, true: Any, given: Any) -> Any:
    return 2 * hits / (true + given)


def segment_span(onset: Any, offset: Any, segment: float = SEGMENT) -> tuple[Any, Any]:
    """The first segment that a region overlaps and the one after its last; floats or arrays."""
    return (onset / segment + _SLACK) // 1, -((_SLACK - offset / segment) // 1)


def segment_counts(truth: list[Run], answer: list[Run]) -> tuple[Counts, Counts, Counts]:
    """For each key, the segments that are hit, true and given."""
    true, given, either = _covered(truth), _covered(answer), _covered(truth + answer)
    return {key: n + given.get(key, 0) - either[key] for key, n in true.items()}, true, given


def _covered(runs: list[Run]) -> Counts:
    counts: Counts = {}
    reach = 0.0
    for key, first, stop in sorted(runs):
        if key not in counts:
            counts[key], reach = 0, first
        if stop > reach:
            counts[key] += stop - max(first, reach)
            reach = stop
    return counts
