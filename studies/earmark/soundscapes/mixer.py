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
from earmark.soundscapes.event_sounds import SETTLING, EventSound, EventSounds, span_powers
from earmark.soundscapes.scenes import Excerpt, Rendered, Scene, events_of


class PlacedEvent(NamedTuple):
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
    def __init__(self, scene: Scene, sounds: EventSounds, backgrounds: Backgrounds) -> None:
        self.scene, self.sounds, self.backgrounds = scene, sounds, backgrounds
        self.rate = sounds.settings.sample_rate
        self.hop = self.rate // 10
        self.length = int(scene["duration"] * self.rate)
        self.ref_db = sounds.settings.ref_db + scene["gain_db"]
        self.events = [
            PlacedEvent(
                int(self.rate * event.onset), 10 ** ((self.ref_db + event.snr) / 20), event.excerpt
            )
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
        for event in self.events:
            peaks = self.sounds[event.excerpt].peaks
            covered = bounds[event.start // self.hop :][: len(peaks)]
            covered += event.gain * peaks[: len(covered)]
        return lufs, float(bounds.max()) + peak * 10 ** ((self.ref_db - lufs) / 20)

    def blocks(self) -> Iterator[tuple[Samples, Samples]]:
        """(the mix, the background before its gain), one block after another."""
        scene, size = self.scene, BLOCK_SECONDS * self.rate
        source = self.backgrounds.blocks(scene["file"], scene["file_time"], self.length)
        starts = [event.start for event in self.events]
        ahead = next(source)
        ringing: list[tuple[PlacedEvent, EventSound]] = []
        for first in range(0, self.length, size):
            own = self._starting_in(starts, first, first + size)
            # An event is measured in the block where it starts, so mix on to where it ends.
            ends = [event.start + len(sound.samples) + self.hop for event, sound in own]
            last = min(self.length, max([first + size, *ends]))
            while ahead.shape[1] < last - first:
                ahead = np.concatenate([ahead, next(source)], axis=1)
            mix, weighted = ahead[:, : last - first] * self.background_gain
            for event, sound in ringing + own + self._starting_in(starts, first + size, last):
                _add(mix, sound.samples, event.start - first, event.gain)
                _add(weighted, sound.weighted, event.start - first, event.gain)
            self._energies.append(loudness.hop_energies(weighted[:size], self.rate))
            self._measured += [self._measure(*pair, first, mix, weighted) for pair in own]
            yield mix[:size], ahead[0, :size]
            ahead = ahead[:, size:]
            ringing = [(e, s) for e, s in ringing + own if e.start + len(s.samples) > first + size]

    def _starting_in(
        self, starts: list[int], first: int, last: int
    ) -> list[tuple[PlacedEvent, EventSound]]:
        events = self.events[bisect_left(starts, first) : bisect_left(starts, last)]
        return [(event, self.sounds[event.excerpt]) for event in events]

    def _measure(
        self, event: PlacedEvent, sound: EventSound, first: int, mix: Samples, weighted: Samples
    ) -> _Measured:
        start, lead = event.start - first, event.start % self.hop
        hops = math.ceil((lead + len(sound.samples)) / self.hop)
        rest = weighted[start - lead :][: hops * self.hop].copy()
        _add(rest, sound.weighted, lead, -event.gain)
        energies = loudness.hop_energies(rest, self.rate)

        # A meter given only the span starts its filter from rest, which changes the first 60 ms.
        short = sound.span < loudness.SHORTEST * self.rate
        head = mix[start:][: sound.span if short else int(SETTLING * self.rate)].copy()
        _add(head, sound.samples, 0, -event.gain)
        span = rest[lead:][: sound.span]
        if not short:
            span[: len(head)] = loudness.weighted(head, self.rate)
        rest_lufs = loudness.gated(span_powers(head if short else span, span, self.rate))
        lufs = loudness.gated(sound.powers * event.gain**2)
        return _Measured(lufs, rest_lufs, event.start // self.hop, energies)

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

    def stem(self, event: PlacedEvent) -> Iterator[Samples]:
        samples, size = self.sounds[event.excerpt].samples, BLOCK_SECONDS * self.rate
        for first in range(0, self.length, size):
            block = np.zeros(min(size, self.length - first), np.float32)
            _add(block, samples, event.start - first, event.gain)
            yield block


def _add(into: Samples, samples: Samples, at: int, gain: float) -> None:
    first, last = max(0, at), min(len(into), at + len(samples))
    if first < last:
        into[first:last] += samples[first - at : last - at] * gain


def _ratio(event: float, rest: float) -> float | None:
    return round(event - rest, 3) if math.isfinite(event - rest) else None
