"""Earmark's method: suggest the unheard events that score best."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from earmark.search import boundaries
from earmark.search.confidence import confidences
from earmark.search.index import Index
from earmark.search.mixtures import Ids
from earmark.search.model import Model
from earmark.search.patches import PATCH_SECONDS
from earmark.search.scores import SCORED_IN_FULL, Scores, edges_of
from earmark.search.spans import Answer, Span, Suggestion, covered, gap_around, without
from earmark.search.spectra import FRAME_SECONDS, Floats, Spectra
from earmark.search.training import TrainingSetBuilder

PROBE_SECONDS = 1.0
_SHORTEST_SUGGESTION = 0.3
_SHORTEST_GAP = 0.02
_SURE = 0.5
_SECONDS_AT_RISK = 0.4
_UNLIKELY = 0.1
_MOST_CANDIDATES = 300
_LONGEST_REACH = 200


class Candidates(NamedTuple):
    """Peaks of the score, best first."""

    ids: Ids
    scores: Floats
    confidences: Floats


class Ranker:
    def __init__(self, index: Index, example: Spectra | Span, fits_edges: bool = True) -> None:
        self._fits_edges = fits_edges
        self._index, self._training, self._edges = (
            index,
            TrainingSetBuilder(index, example),
            edges_of(index),
        )
        self._example_length = (
            example.length if isinstance(example, Span) else len(example.fine) * FRAME_SECONDS
        )
        self._model, self._survey = lru_cache(1)(self._fit), lru_cache(1)(self._score)

    def suggest(self, answers: Sequence[Answer], taken: list[Span], n: int) -> list[Suggestion]:
        scores, candidates = self._survey(tuple(answers), tuple(taken))
        scores, lengths = scores.copy(), self._lengths(answers)
        taken, suggestions = list(taken), list[Suggestion]()
        while len(suggestions) < n:
            if suggestions:
                candidates = self._candidates(scores, answers, taken)
            if not len(candidates.ids):
                slivers = without(Span(0, self._index.duration), taken)
                suggestions += [Suggestion(*s, 0.0, s) for s in slivers if s.length > _SHORTEST_GAP]
                break
            claimed: list[Span] = []
            for peak, score, confidence in zip(*candidates, strict=True):
                time = float(self._index.times[peak])
                # What lies beside a suggestion waits for its answer.
                if any(abs(time - c.middle) < c.length / 2 + 2 * PATCH_SECONDS for c in claimed):
                    continue
                gap = gap_around(time, taken + claimed, self._index.duration)
                if self._fits_edges:
                    event = self._event(scores, time, score, gap, lengths)
                    heard = _to_hear(event, time, confidence, gap)
                else:
                    length = max(self._example_length, _SHORTEST_SUGGESTION)
                    event = heard = Span(time, time).at_least(length, gap)
                suggestions.append(Suggestion(heard.start, heard.end, float(confidence), event))
                claimed.append(Span(min(*heard, *event), max(*heard, *event)))
                if len(suggestions) == n:
                    break
            taken += claimed
        return suggestions[:n]

    def event_in(self, span: Span, answers: Sequence[Answer], taken: list[Span]) -> Span:
        """The event around the best moment of a span that another method has suggested."""
        ids = np.arange(*np.searchsorted(self._index.times, span))
        if not len(ids):
            return span
        scores = self._survey(tuple(answers), tuple(taken))[0].copy()
        values = scores.at(ids)
        time = float(self._index.times[ids[values.argmax()]])
        gap = gap_around(span.middle, taken, self._index.duration)
        return self._event(scores, time, float(values.max()), gap, self._lengths(answers))

    def remaining(self, answers: Sequence[Answer], taken: list[Span]) -> float | None:
        """The sum of the candidates' chances, unless likely ones go on past the end of the list."""
        chances = self.candidates(answers, taken).confidences
        if len(chances) and chances[-1] > _UNLIKELY and len(self._index.times) > SCORED_IN_FULL:
            return None
        return float(chances.sum())

    def candidates(self, answers: Sequence[Answer], taken: list[Span]) -> Candidates:
        return self._survey(tuple(answers), tuple(taken))[1]

    def _fit(self, answers: tuple[Answer, ...]) -> Model:
        return Model(self._training.training_set(answers))

    def _score(
        self, answers: tuple[Answer, ...], taken: tuple[Span, ...]
    ) -> tuple[Scores, Candidates]:
        events = self._training.events(answers)
        scores = Scores(self._index, self._model(answers), events, self._edges)
        return scores, self._candidates(scores, answers, list(taken))

    def _lengths(self, answers: Sequence[Answer]) -> list[float]:
        return [self._example_length, *(event.length for event in self._training.events(answers))]

    def _candidates(
        self, scores: Scores, answers: Sequence[Answer], taken: list[Span]
    ) -> Candidates:
        times = self._index.times
        ids, values = scores.ranked(~covered(times, taken) & (times < self._index.duration))
        apart = int(max(0.75 * np.median(self._lengths(answers)), 0.6) / PATCH_SECONDS)
        outshone, peaks = np.zeros(len(times), bool), []
        for rank, patch in enumerate(ids.tolist()):
            if not outshone[patch]:
                peaks.append(rank)
                if len(peaks) == _MOST_CANDIDATES:
                    break
            outshone[max(patch - apart, 0) : patch + apart + 1] = True
        return Candidates(ids[peaks], values[peaks], confidences(values[peaks], answers))

    def _event(
        self, scores: Scores, time: float, score: float, gap: Span, lengths: list[float]
    ) -> Span:
        reach = min(1.5 * max(lengths) + 4, _LONGEST_REACH)
        window = max(gap.start, time - reach), min(gap.end, time + reach)
        ids = np.arange(*np.searchsorted(self._index.times, window))
        quiet = min(float(np.median(scores.at(self._training.quiet))), score / 2)
        likeness = (scores.at(ids) - quiet) / max(score - quiet, 0.1)
        event = boundaries.fit(self._index, ids, likeness, time, lengths)
        return event.at_least(_SHORTEST_GAP, gap)


def _to_hear(event: Span, peak: float, confidence: float, gap: Span) -> Span:
    """A likely target is played whole; of a doubtful or long one, a second is enough to tell."""
    extra = event.length - PROBE_SECONDS
    if extra > 0 and (confidence < _SURE or (1 - confidence) * extra > _SECONDS_AT_RISK):
        return Span(peak, peak).at_least(PROBE_SECONDS, event)
    return event.at_least(PROBE_SECONDS if confidence < _SURE else _SHORTEST_SUGGESTION, gap)
