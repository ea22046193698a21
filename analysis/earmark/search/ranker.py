"""Earmark's method: kernel regression on patches of the spectrum above the noise floor."""

from collections.abc import Sequence

import numpy as np

from earmark.search.index import Index
from earmark.search.spans import Answer, Span, Suggestion, covered, gap_around, targets
from earmark.search.spectra import FRAME_SECONDS, Floats, Spectra

STEP = 4 * FRAME_SECONDS


def _patches(spectra: Spectra, floor: Floats) -> Floats:
    level = np.log1p(spectra.quick / floor)
    level = np.pad(level, ((8, 8 + -len(level) % 16), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(level, 32, axis=0)[::16]
    return np.concatenate([windows.mean(2), windows.std(2)], axis=1)


class Ranker:
    def __init__(self, index: Index, example: Spectra | Span) -> None:
        self._index = index
        whole = index.spectra(0, index.frames)
        floor = np.quantile(whole.quick[::7], 0.4, axis=0).astype(np.float32)
        self._patches = _patches(whole, floor)
        self._times = (np.arange(len(self._patches)) + 0.5) * STEP
        if isinstance(example, Span):
            self._example = self._patches[int(example.start / STEP) : int(example.end / STEP) + 1]
        else:
            self._example = _patches(example, floor)

    def suggest(self, answers: Sequence[Answer], taken: list[Span], n: int) -> list[Suggestion]:
        marked = covered(self._times, targets(answers))
        rejected = covered(self._times, [answer.heard for answer in answers])
        rejected[:: max(len(rejected) // 200, 1)] = True
        positives = np.concatenate([self._example, self._patches[marked]])
        known = np.concatenate([positives, self._patches[rejected & ~marked]])

        def kernel(rows: Floats) -> Floats:
            squared = (rows**2).sum(1)[:, None] + (known**2).sum(1) - 2 * rows @ known.T
            return np.asarray(np.exp(-squared / (self._patches.var(0).sum() + 1e-6)))

        wanted = np.arange(len(known)) < len(positives)
        scores = kernel(self._patches) @ np.linalg.solve(kernel(known) + np.eye(len(known)), wanted)
        taken, suggestions = list(taken), list[Suggestion]()
        for i in np.argsort(-scores):
            if len(suggestions) == n:
                break
            time = float(self._times[i])
            gap = gap_around(time, taken, self._index.duration)
            if gap and gap.length > 0.2:
                span = Span(max(gap.start, time - 0.5), min(gap.end, time + 0.5))
                taken.append(span)
                suggestions.append(Suggestion(*span, float(np.clip(scores[i], 0, 1)), span))
        return suggestions
