"""The definition of a segment, and the score of one answer, with no heavy import."""

from collections.abc import Iterable
from typing import Any

SEGMENT = 0.1
"""Seconds in a segment."""

# 0.3 / 0.1 is 2.9999999999999996: a region that only touches a segment must not activate it.
_SLACK = 1e-7


def segment_span(onset: Any, offset: Any, segment: float = SEGMENT) -> tuple[Any, Any]:
    """The first segment that a region overlaps and the one after its last; floats or arrays."""
    return (onset / segment + _SLACK) // 1, -((_SLACK - offset / segment) // 1)


def segment_f(
    truth: Iterable[tuple[float, float, str]], answer: Iterable[tuple[float, float, str]]
) -> float | None:
    """Segment F of (onset, offset, label) regions; None when both are empty."""
    expected, given = _active(truth), _active(answer)
    total = len(expected) + len(given)
    return 2 * len(expected & given) / total if total else None


def _active(regions: Iterable[tuple[float, float, str]]) -> set[tuple[str, int]]:
    return {
        (label, index)
        for onset, offset, label in regions
        for index in range(*map(int, segment_span(onset, offset)))
    }
