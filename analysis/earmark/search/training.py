"""Turn the example and the answers into a training set whose size has a limit."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.search import mixtures, noise_floor
from earmark.search.embedding import interest
from earmark.search.example import interpretations
from earmark.search.index import Index
from earmark.search.mixtures import Ids, audible, spread
from earmark.search.patches import PATCH_SECONDS
from earmark.search.spans import Answer, Span, covered, targets
from earmark.search.spectra import FRAME_SECONDS, Floats, Spectra

_MOST_MARKED = 350
_MOST_REJECTED = 400
_MOST_PER_SPAN = 24
_MOST_EVENTS_MIXED = 24
_MIXTURES_PER_EVENT = 3
_MIXTURES_OF_EXAMPLE = 8
_UNHEARD = 300
_QUIET = 60


class TrainingSet(NamedTuple):
    positive: Floats
    rejected: Floats
    unheard: Floats  # A sample of the recording: mostly not targets.


class TrainingSetBuilder:
    def __init__(self, index: Index, example: Spectra | Span) -> None:
        self._index = index
        self._shares = np.cumsum(interest(index.activity))
        self._unheard = np.unique(self._places((np.arange(_UNHEARD) + 0.5) / _UNHEARD))
        quiet = np.flatnonzero(index.activity <= np.quantile(index.activity, 0.2))
        self.quiet = quiet[spread(len(quiet), _QUIET)]
        self._unheard = np.append(self._unheard, self.quiet)
        self._mixed = lru_cache(4 * _MOST_EVENTS_MIXED)(self._mix)
        self._region = [example] if isinstance(example, Span) else []
        if isinstance(example, Span):
            self._interpretations = [self._mix(example, _MIXTURES_OF_EXAMPLE)]
        else:
            self._interpretations = [
                self._imported(sound) for sound in interpretations(index, example)
            ]

    def events(self, answers: Sequence[Answer]) -> list[Span]:
        """Every target known to be in the recording."""
        return list(dict.fromkeys([*self._region, *targets(answers)]))

    def training_set(self, answers: Sequence[Answer]) -> TrainingSet:
        patches, activity = self._index.patches, self._index.activity
        events = self.events(answers)
        each = int(np.clip(_MOST_MARKED // max(len(events), 1), 1, _MOST_PER_SPAN))
        inside = [self.patches_in(events[i]) for i in spread(len(events), _MOST_MARKED)]
        marked = [patches[ids[audible(activity[ids], each)]] for ids in inside]
        mixed = [self._mixed(event) for event in events[-_MOST_EVENTS_MIXED:]]

        margin = PATCH_SECONDS
        near = covered(
            self._index.times, [Span(start - margin, end + margin) for start, end in events]
        )
        heard = [self.patches_in(answer.heard) for answer in answers]
        heard = [ids for ids in (ids[~near[ids]] for ids in heard) if len(ids)]
        each = int(np.clip(_MOST_REJECTED // max(len(heard), 1), 1, _MOST_PER_SPAN))
        rejected = [patches[ids[spread(len(ids), each)]] for ids in _thinned(heard)]
        return TrainingSet(
            np.concatenate([*self._examples(marked), *marked, *mixed]),
            np.concatenate([patches[:0], *rejected]),
            patches[self._unheard[~near[self._unheard]]],
        )

    def patches_in(self, span: Span) -> Ids:
        """The patches mostly within a span; at least one."""
        last = len(self._index.times) - 1
        first, end = int(span.start / PATCH_SECONDS + 0.3), int(span.end / PATCH_SECONDS + 0.7)
        return np.arange(min(first, last), min(max(end, first + 1), last + 1))

    def _examples(self, marked: list[Floats]) -> list[Floats]:
        """Every interpretation of the example, until the targets found show which one was right."""
        if not marked or len(self._interpretations) == 1:
            return self._interpretations
        found = np.concatenate(marked)

        def distance(patches: Floats) -> float:
            return float(((patches**2).sum(1) - 2 * found @ patches.T).min(1).mean())

        return [min(self._interpretations, key=distance)]

    def _places(self, shares: NDArray[np.float64]) -> Ids:
        return np.minimum(np.searchsorted(self._shares, shares), len(self._shares) - 1)

    def _mix(self, event: Span, count: int = _MIXTURES_PER_EVENT) -> Floats:
        first = min(int(event.start / FRAME_SECONDS), self._index.frames - 1)
        last = min(int(event.end / FRAME_SECONDS) + 1, first + 1024)
        sound = noise_floor.excess(self._index.spectra(first, last), self._index.floor(first, last))
        rng = np.random.default_rng([first, last, count])
        return mixtures.mixed(self._index, sound, self._places(rng.random(count)), rng)

    def _imported(self, sound: Spectra) -> Floats:
        patches, activity = mixtures.over_reference(self._index, sound)
        rng, half = np.random.default_rng(0), _MIXTURES_OF_EXAMPLE // 2
        places = np.append(
            self._places(rng.random(half)), rng.integers(len(self._index.times), size=half)
        )
        mixed = mixtures.mixed(self._index, sound, places, rng)
        return np.concatenate([patches[audible(activity, _MOST_PER_SPAN)], mixed])


def _thinned(spans: list[Ids]) -> list[Ids]:
    """The latest rejections, which the model has yet to learn from, and a spread of the rest."""
    half = _MOST_REJECTED // 2
    earlier = spans[:-half]
    return [earlier[i] for i in spread(len(earlier), half)] + spans[-half:]
