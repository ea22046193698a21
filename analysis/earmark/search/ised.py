"""The method of Kim and Pardo (2018), section 3."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.search.index import Index
from earmark.search.spans import Answer, Span, Suggestion, covered, discoveries, targets, without
from earmark.search.spectra import FRAME_SECONDS, Floats

SHORTEST_SEGMENT = 0.3
SHORTEST_NEGATIVE = 0.29
LABELS_FOR_WEIGHTS = 3
_CHUNK = 2048
_DOUBT = 10


def statistics(frames: Floats) -> Floats:
    """Pool [..., frames, 13] into 52 values: mean and variance of the MFCCs and of their deltas."""
    delta = np.diff(frames, axis=-2)
    return np.concatenate([frames.mean(-2), frames.var(-2), delta.mean(-2), delta.var(-2)], -1)


def fisher_weights(positives: Floats, negatives: Floats) -> Floats:
    """Equation 3. Variances mean little with fewer than three labels a side."""
    if min(len(positives), len(negatives)) < LABELS_FOR_WEIGHTS:
        return np.ones(positives.shape[1], np.float32)
    spread = positives.var(0) + negatives.var(0) + 1e-9
    return np.asarray((positives.mean(0) - negatives.mean(0)) ** 2 / spread)


def relevance(segments: Floats, positives: Floats, negatives: Floats) -> Floats:
    """Equation 1. With no negative it is 1 / (1 + d), which ranks as equation 2 does."""
    weights = fisher_weights(positives, negatives)
    labelled = np.concatenate([positives, negatives])
    cross, norms = -2 * labelled * weights, (labelled**2 @ weights)[:, None]
    scores = np.empty(len(segments), np.float32)
    for first in range(0, len(segments), _CHUNK):
        chunk = segments[first : first + _CHUNK]
        partial, own = cross @ chunk.T, chunk**2 @ weights
        partial += norms
        near, far = np.split(partial, [len(positives)])
        to_positive = np.sqrt(np.maximum(near.min(0) + own, 0))
        to_negative = np.sqrt(np.maximum(far.min(0) + own, 0)) if len(far) else 1
        scores[first : first + _CHUNK] = to_negative / (to_negative + to_positive + 1e-12)
    return scores


class IsedRanker:
    """Ranks segments of the example's length by relevance, which serves as their confidence."""

    def __init__(self, index: Index, example_mfcc: Floats, seconds: float) -> None:
        self._index = index
        self._length = min(max(seconds, SHORTEST_SEGMENT), index.duration)
        self._starts = np.arange(np.ceil(index.duration / self._length - 1e-6)) * self._length
        self._ends = np.append(self._starts[1:], index.duration)
        self._middles = (self._starts + self._ends) / 2
        # The last segment is pooled over a full length, though only its new part is played.
        pooled_from = np.minimum(self._starts, index.duration - self._length)
        chunks = np.array_split(pooled_from, len(pooled_from) // _CHUNK + 1)
        raw = np.concatenate([self._pool(starts, self._length) for starts in chunks])
        # Features span a range of 1, so that none outweighs the rest before weights are learnt.
        self._centre, self._range = raw.mean(0), np.maximum(np.ptp(raw, axis=0), 1e-6)
        self._segments = self._scaled(raw)
        self._example = self._scaled(statistics(example_mfcc))
        self._described: dict[Span, Floats] = {}

    def suggest(self, answers: Sequence[Answer], taken: list[Span], n: int) -> list[Suggestion]:
        events = targets(answers)
        rejected = [part for answer in answers for part in without(answer.heard, events)]
        positives = np.array([self._example, *map(self._describe, events)])
        negatives = np.array(
            [self._describe(part) for part in rejected if part.length >= SHORTEST_NEGATIVE],
            np.float32,
        ).reshape(-1, positives.shape[1])
        scores = relevance(self._segments, positives, negatives)
        unlabelled = np.flatnonzero(~covered(self._middles, taken))
        suggestions = []
        for i in unlabelled[np.argsort(-scores[unlabelled])[:n]]:
            parts = without(Span(float(self._starts[i]), float(self._ends[i])), taken)
            span = max(parts, key=lambda part: part.length)
            suggestions.append(Suggestion(span.start, span.end, float(scores[i]), span))
        return suggestions

    def remaining(self, answers: Sequence[Answer], taken: list[Span]) -> float | None:
        """The paper has no estimate, so this one uses the answers alone.

        If finds thin out with the square of the effort, as many remain as the later half of the
        search has found.
        """
        if covered(self._middles, taken).all():
            return 0.0
        later = discoveries(answers)[len(answers) // 2 :]
        return float(later.sum()) + _DOUBT / max(len(later), 1)

    def _pool(self, starts: NDArray[np.float64], seconds: float) -> Floats:
        frames = self._index.mfcc
        # Begin a frame early, or the deltas of a marked event would miss its attack.
        count = min(max(round(seconds / FRAME_SECONDS), 3), len(frames))
        first = np.clip(np.rint(starts / FRAME_SECONDS).astype(int) - 1, 0, len(frames) - count)
        return statistics(frames[first[:, None] + np.arange(count)])

    def _scaled(self, raw: Floats) -> Floats:
        return np.asarray((raw - self._centre) / self._range)

    def _describe(self, span: Span) -> Floats:
        if span not in self._described:
            self._described[span] = self._scaled(self._pool(np.array([span.start]), span.length)[0])
        return self._described[span]
