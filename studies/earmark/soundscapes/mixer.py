"""Mixing a planned scene block by block, and measuring each event against the rest."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio import loudness
from earmark.audio.decode import Samples
from earmark.soundscapes.backgrounds import BLOCK_SECONDS, Backgrounds
from earmark.soundscapes.scenes import Excerpt, Rendered, Scene, events_of
from earmark.soundscapes.voices import SETTLING, Voice, Voices, span_powers


class Cue(NamedTuple):
    start: int
    gain: float
    excerpt: Excerpt


class _Measured(NamedTuple):
    lufs: float
    rest_lufs: float
    """Of the mix without the event, over the event's span."""
    first_hop: int
    rest_energies: NDArray[np.float64]


class Mixer:
    def __init__(self, scene: Scene, voices: Voices, backgrounds: Backgrounds) -> None:
        self.scene, self.voices, self.backgrounds = scene, voices, backgrounds
        self.rate = voices.settings.sample_rate
        self.hop = self.rate // 10
        self.length = int(scene["duration"] * self.rate)
        self.ref_db = voices.settings.ref_db + scene["gain_db"]
        self.cues = [
            Cue(int(self.rate * event.onset), 10 ** ((self.ref_db + event.snr) / 20), event.excerpt)
            for event in events_of(scene)
            if event.excerpt and event.snr is not None
        ]
        self._measured: list[_Measured] = []
        self._energies: list[NDArray[np.float64]] = []

    @property
    def background_gain(self) -> float:
        return float(10 ** ((self.ref_db - self.scene["file_lufs"]) / 20))

    def survey(self) -> tuple[float, float]:
        """Without mixing: the background's own LUFS, and a bound on the peak of the mix."""
        scene = self.scene
        lufs, peak = self.backgrounds.measure(scene["file"], scene["file_time"], self.length)
        bounds = np.zeros(self.length // self.hop + 1)
        for cue in self.cues:
            peaks = self.voices[cue.excerpt].peaks
            covered = bounds[cue.start // self.hop :][: len(peaks)]
            covered += cue.gain * peaks[: len(covered)]
        return lufs, float(bounds.max()) + peak * 10 ** ((self.ref_db - lufs) / 20)

    def blocks(self) -> Iterator[tuple[Samples, Samples]]:
        """(the mix, the background before its gain), one block after another."""
        scene, size = self.scene, BLOCK_SECONDS * self.rate
        source = self.backgrounds.blocks(scene["file"], scene["file_time"], self.length)
        starts = [cue.start for cue in self.cues]
        ahead = next(source)
        ringing: list[tuple[Cue, Voice]] = []
        for first in range(0, self.length, size):
            own = self._voiced(starts, first, first + size)
            # An event is measured in the block where it starts, so mix on to where it ends.
            ends = [cue.start + len(voice.samples) + self.hop for cue, voice in own]
            last = min(self.length, max([first + size, *ends]))
            while ahead.shape[1] < last - first:
                ahead = np.concatenate([ahead, next(source)], axis=1)
            mix, weighted = ahead[:, : last - first] * self.background_gain
            for cue, voice in ringing + own + self._voiced(starts, first + size, last):
                _add(mix, voice.samples, cue.start - first, cue.gain)
                _add(weighted, voice.weighted, cue.start - first, cue.gain)
            self._energies.append(loudness.hop_energies(weighted[:size], self.rate))
            self._measured += [self._measure(*event, first, mix, weighted) for event in own]
            yield mix[:size], ahead[0, :size]
            ahead = ahead[:, size:]
            ringing = [(c, v) for c, v in ringing + own if c.start + len(v.samples) > first + size]

    def _voiced(self, starts: list[int], first: int, last: int) -> list[tuple[Cue, Voice]]:
        cues = self.cues[bisect_left(starts, first) : bisect_left(starts, last)]
        return [(cue, self.voices[cue.excerpt]) for cue in cues]

    def _measure(
        self, cue: Cue, voice: Voice, first: int, mix: Samples, weighted: Samples
    ) -> _Measured:
        start, lead = cue.start - first, cue.start % self.hop
        hops = math.ceil((lead + len(voice.samples)) / self.hop)
        rest = weighted[start - lead :][: hops * self.hop].copy()
        _add(rest, voice.weighted, lead, -cue.gain)
        energies = loudness.hop_energies(rest, self.rate)

        # A meter given only the span starts its filter from rest, which changes the first 60 ms.
        short = voice.span < loudness.SHORTEST * self.rate
        head = mix[start:][: voice.span if short else int(SETTLING * self.rate)].copy()
        _add(head, voice.samples, 0, -cue.gain)
        span = rest[lead:][: voice.span]
        if not short:
            span[: len(head)] = loudness.weighted(head, self.rate)
        rest_lufs = loudness.gated(span_powers(head if short else span, span, self.rate))
        lufs = loudness.gated(voice.powers * cue.gain**2)
        return _Measured(lufs, rest_lufs, cue.start // self.hop, energies)

    def eslr(self) -> Rendered:
        """Once every block is mixed. A ratio is None if either side is under -70 LUFS."""
        whole = loudness.EditableSound(np.concatenate(self._energies), self.length, self.rate)
        return [
            (
                _ratio(event.lufs, whole.lufs_with(event.first_hop, event.rest_energies)),
                _ratio(event.lufs, event.rest_lufs),
            )
            for event in self._measured
        ]

    def stem(self, cue: Cue) -> Iterator[Samples]:
        samples, size = self.voices[cue.excerpt].samples, BLOCK_SECONDS * self.rate
        for first in range(0, self.length, size):
            block = np.zeros(min(size, self.length - first), np.float32)
            _add(block, samples, cue.start - first, cue.gain)
            yield block


def _add(into: Samples, samples: Samples, at: int, gain: float) -> None:
    first, last = max(0, at), min(len(into), at + len(samples))
    if first < last:
        into[first:last] += samples[first - at : last - at] * gain


def _ratio(event: float, rest: float) -> float | None:
    return round(event - rest, 3) if math.isfinite(event - rest) else None
