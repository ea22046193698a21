"""One model's scores for a recording, each worked out only when it is needed."""

import copy
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from earmark.search.index import Index
from earmark.search.mixtures import Ids
from earmark.search.model import Model
from earmark.search.patches import CONTEXT, FRAMES_PER_PATCH, PATCH_SECONDS
from earmark.search.spans import Span, covered
from earmark.search.spectra import FRAME_SECONDS, Floats

SCORED_IN_FULL = 8000
SHORTLIST = 3000
_SMOOTHING = np.array([0.06, 0.24, 0.4, 0.24, 0.06], np.float32)

Edges = Callable[[float, tuple[Span, ...]], tuple[Ids, Floats]]


class Scores:
    def __init__(self, index: Index, model: Model, events: list[Span], edges: Edges) -> None:
        self._index, self._model = index, model
        self._values = np.zeros(len(index.patches), np.float32)
        self._known = covered(index.times, events)
        # A marked event colours the patches next to it. Scoring them with it erased finds a close
        # second event without suggesting the edges of the first.
        ordered, reach = sorted(events), 2 * CONTEXT * FRAME_SECONDS
        beside = []
        for i, event in enumerate(ordered):
            others = ordered[max(i - 3, 0) : i + 4]
            for edge in event:
                near = (e for e in others if e.start < edge + reach and e.end > edge - reach)
                beside.append(edges(edge, tuple(near)))
        if beside:
            ids, patches = map(np.concatenate, zip(*beside, strict=True))
            ids, patches = ids[~self._known[ids]], patches[~self._known[ids]]
            self._values[ids], self._known[ids] = model.score(patches), True

    def copy(self) -> Scores:
        """Rounding depends on which patches are scored together, so a kept one must not change."""
        twin = copy.copy(self)
        twin._values, twin._known = self._values.copy(), self._known.copy()
        return twin

    def at(self, ids: Ids) -> Floats:
        new = np.unique(ids[~self._known[ids]])
        self._values[new], self._known[new] = self._model.score(self._index.patches[new]), True
        return self._values[ids]

    def ranked(self, allowed: NDArray[np.bool_]) -> tuple[Ids, Floats]:
        """The allowed patches, or in a long recording the promising ones, and their scores."""
        if len(allowed) <= SCORED_IN_FULL:
            ids = np.flatnonzero(allowed)
        else:
            ids = self._model.shortlist(self._index.patches, allowed, SHORTLIST)
        around = np.clip(ids[:, None] + np.arange(-2, 3), 0, len(allowed) - 1)
        values = (self.at(around) * _SMOOTHING).sum(1)
        order = np.lexsort([ids, -values])
        return ids[order], values[order]


def edges_of(index: Index) -> Edges:
    return lru_cache(8192)(partial(_describe_edge, index))


def _describe_edge(index: Index, edge: float, erased: tuple[Span, ...]) -> tuple[Ids, Floats]:
    count, margin = len(index.patches), CONTEXT // FRAMES_PER_PATCH
    middle = min(round(edge / PATCH_SECONDS), count - 1)
    start = max(middle - 2 * margin, 0)
    first, last = start * FRAMES_PER_PATCH, (middle + 2 * margin) * FRAMES_PER_PATCH
    sound, floor = index.spectra(first, last), index.floor(first, last)
    for span in erased:
        # A frame's window reaches half a frame beyond it.
        hole = np.maximum(np.divide(span, FRAME_SECONDS).astype(int) - first + [-1, 2], 0)
        for rows, quiet in zip(sound.cut(*hole), floor.cut(*hole), strict=True):
            rows[:] = quiet
    ids = np.arange(max(middle - margin, 0), min(middle + margin, count))
    return ids, index.embed(sound, floor)[0][ids - start]
