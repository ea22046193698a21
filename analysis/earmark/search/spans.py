"""Stretches of time: what was suggested, what was answered and what is still unheard."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Span(NamedTuple):
    """Seconds into the recording."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: Span) -> float:
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def at_least(self, length: float, limits: Span) -> Span:
        """The part within `limits`, widened evenly to `length` as far as they allow."""
        start, end = max(self.start, limits.start), min(self.end, limits.end)
        if end - start >= length:
            return Span(start, end)
        start = max(min((start + end - length) / 2, limits.end - length), limits.start)
        return Span(start, min(start + length, limits.end))


@dataclass(frozen=True)
class Suggestion:
    """Listen from `start` to `end`; `confidence` is the chance that a target is there.

    `event` is what to mark if so. It may reach past a doubtful suggestion, which is kept short.
    """

    start: float
    end: float
    confidence: float
    event: Span


class Answer(NamedTuple):
    """What a listener heard, and the whole of each target in it."""

    heard: Span
    events: tuple[Span, ...]


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def without(span: Span, holes: Iterable[Span]) -> list[Span]:
    """The parts of `span` that no hole covers."""
    parts, start = [], span.start
    for hole in merged(h for h in holes if h.start < span.end and h.end > span.start):
        if hole.start > start:
            parts.append(Span(start, hole.start))
        start = hole.end
    return [*parts, Span(start, span.end)] if start < span.end else parts


def covered(times: NDArray[np.float64], spans: Iterable[Span]) -> NDArray[np.bool_]:
    """Which of the ascending `times` lie in one of the spans."""
    inside = np.zeros(len(times), bool)
    for first, last in np.searchsorted(times, np.reshape(list(spans), (-1, 2))):
        inside[first:last] = True
    return inside


def gap_around(time: float, taken: Iterable[Span], duration: float) -> Span:
    """The longest stretch that nothing taken touches around `time`, which is itself free."""
    start, end = 0.0, duration
    for span in taken:
        if span.end <= time:
            start = max(start, span.end)
        else:
            end = min(end, span.start)
    return Span(start, end)


def targets(answers: Iterable[Answer]) -> list[Span]:
    """Each marked event once, in the order found."""
    return list(dict.fromkeys(event for answer in answers for event in answer.events))


def discoveries(answers: Iterable[Answer]) -> NDArray[np.intp]:
    """How many targets each answer marked for the first time."""
    seen: set[Span] = set()
    totals = [0]
    for answer in answers:
        seen.update(answer.events)
        totals.append(len(seen))
    return np.diff(totals)
