"""One person's search of one recording."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.base import EarmarkError
from earmark.base.blas import one_blas_thread
from earmark.search.index import SILENCE, Index
from earmark.search.indexing import index_of
from earmark.search.ised import IsedRanker
from earmark.search.outlook import Outlook, outlook
from earmark.search.ranker import Ranker
from earmark.search.spans import Answer, Span, Suggestion
from earmark.search.spectra import FRAME_SECONDS, RATE, Filters, Floats, Frames, Spectra, frames_of
lazy from earmark.audio import decode

METHODS = ("earmark", "ised")
SHORTEST_EXAMPLE = 0.02
LONGEST_EXAMPLE = 300.0
# Players and editors round times, so a span may pass the end by this much.
_END_TOLERANCE = 0.1

Seconds = tuple[float, float]
PathName = str | os.PathLike[str]


class Search:
    """Suggests where to listen next, and learns from each answer.

    `recording` is an audio file or its `Index`; `example` is an audio file or (start, end) in the
    recording. Suggestions depend only on these and on the feedback given, in its order, so
    replaying the feedback restores a search. One thread at a time may use an instance.

    With `fitted_edges`, a suggestion's `event` is fitted to the sound, and without, it is as long
    as the example. By default the method `earmark` fits them, and `ised` does not.
    """

    @one_blas_thread()
    def __init__(
        self,
        recording: PathName | Index,
        example: PathName | Seconds,
        method: str = "earmark",
        fitted_edges: bool | None = None,
    ) -> None:
        if method not in METHODS:
            raise EarmarkError(f"There is no search method {method!r}. Use 'earmark' or 'ised'.")
        self.index = recording if isinstance(recording, Index) else index_of(Path(recording))
        self.method = method
        self._answers: list[Answer] = []
        self._example: Span | None = None
        self._ranker: Ranker | IsedRanker
        if isinstance(example, str | os.PathLike):
            frames, seconds = _read_example(Path(example), self.index.filters)
            mfcc = frames.mfcc
            sound: Spectra | Span = frames.spectra
        else:
            sound = self._example = self._span(example, "The example")
            mfcc, seconds = self._cut_example(sound), sound.length
        self._fitter: Ranker | None = None
        if method == "ised":
            self._ranker = IsedRanker(self.index, mfcc, seconds)
            self._fitter = Ranker(self.index, sound) if fitted_edges else None
        else:
            self._ranker = Ranker(self.index, sound, fits_edges=fitted_edges is not False)

    @one_blas_thread()
    def suggest(self, n: int = 5, avoid: Iterable[Seconds] = ()) -> list[Suggestion]:
        """The `n` best places not yet heard and outside `avoid`; fewer once little is left."""
        if n < 0:
            raise EarmarkError(f"Cannot give {n} suggestions. Ask for 0 or more.")
        taken = self._heard() + [self._span(span, "A span to avoid") for span in avoid]
        found = self._ranker.suggest(self._answers, taken, n)
        if not (fitter := self._fitter):
            return found
        return [replace(s, event=fitter.event_in(s.event, self._answers, taken)) for s in found]

    def feedback(self, heard: Seconds, events: Iterable[Seconds] = ()) -> None:
        """Record that `heard` was listened to and holds just `events`, which may reach past it."""
        span = self._span(heard, "The span heard")
        self._answers.append(Answer(span, tuple(self._span(e, "An event") for e in events)))

    def forget(self) -> None:
        """Drop all feedback. Giving it again with a correction is quicker than a new search."""
        self._answers.clear()

    @one_blas_thread()
    def outlook(self) -> Outlook:
        """How many targets are found and how many are likely left, and whether to stop."""
        return outlook(self._answers, self._ranker.remaining(self._answers, self._heard()))

    def _heard(self) -> list[Span]:
        spans = [span for answer in self._answers for span in (answer.heard, *answer.events)]
        return [*spans, self._example] if self._example else spans

    def _span(self, times: Seconds, what: str) -> Span:
        try:
            start, end = map(float, times)
        except TypeError, ValueError:
            raise EarmarkError(f"{what} must be (start, end) in seconds, not {times!r}.") from None
        if not (math.isfinite(start) and math.isfinite(end) and start < end):
            raise EarmarkError(f"{what}, {start:g} to {end:g} s, must end after it starts.")
        duration = self.index.duration
        if start < 0 or start >= duration or end > duration + _END_TOLERANCE:
            raise EarmarkError(
                f"{what}, {start:g} to {end:g} s, is outside the recording of {duration:g} s."
            )
        return Span(start, min(end, duration))

    def _cut_example(self, span: Span) -> Floats:
        name = f"The example, {span.start:g} to {span.end:g} s,"
        _check_example(name, span.length, float(self.index.peaks(1, *span)[0]))
        first = min(round(span.start / FRAME_SECONDS), self.index.frames - 3)
        return self.index.mfcc[first : max(round(span.end / FRAME_SECONDS), first + 3)]


def _read_example(path: Path, filters: Filters) -> tuple[Frames, float]:
    name = f"The example {path.name}"
    _check_example(name, decode.probe(path).duration, 1)
    samples = decode.read(path, RATE)[0]
    seconds = len(samples) / RATE
    _check_example(name, seconds, float(np.abs(samples).max(initial=0)))
    missing = max(round(3 * FRAME_SECONDS * RATE) - len(samples), 0)
    return frames_of(np.pad(samples, (0, missing)), filters), seconds


def _check_example(name: str, seconds: float, peak: float) -> None:
    if seconds < SHORTEST_EXAMPLE:
        raise EarmarkError(f"{name} is too short: it must last at least {SHORTEST_EXAMPLE:g} s.")
    if seconds > LONGEST_EXAMPLE:
        raise EarmarkError(
            f"{name} is too long: cut it to one instance, of {LONGEST_EXAMPLE:g} s at most."
        )
    if not peak > SILENCE:
        raise EarmarkError(f"{name} is silent. Choose one in which the sound can be heard.")
