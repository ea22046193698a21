"""An excerpt of a clip made ready to mix: stretched, shifted, faded, reverberated and levelled."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.audio import loudness
from earmark.audio.decode import Samples
from earmark.audio.effects import reverberated, shifted
from earmark.design.stimuli import Soundscapes
from earmark.soundscapes.bank import ClipSources, silent
from earmark.soundscapes.scenes import Excerpt

SETTLING = 0.06
"""Seconds after which the loudness filter has forgotten what came before."""


@dataclass(frozen=True)
class EventSound:
    """An event at 0 LUFS. Its truth covers the first `span` samples; reverb may ring on."""

    samples: Samples
    weighted: Samples
    span: int
    powers: NDArray[np.float64]
    peaks: Samples
    """A bound on its magnitude in each 100 ms, wherever within the first 100 ms it starts."""


class EventSounds:
    """Makes sounds, and keeps as many as fit in a fixed amount of memory."""

    def __init__(self, sources: ClipSources, settings: Soundscapes) -> None:
        self.sources, self.settings = sources, settings
        self._kept: dict[Excerpt, EventSound] = {}
        # The clips come round in a cycle, so dropping the oldest would drop each before its turn.
        self._room = (220 if settings.duration <= 120 else 70) * 2**20

    def __getitem__(self, excerpt: Excerpt) -> EventSound:
        sound = self._kept.get(excerpt)
        if sound is None:
            sound = self._make(excerpt)
            if self._room > 2 * sound.samples.nbytes:
                self._room -= 2 * sound.samples.nbytes
                self._kept[excerpt] = sound
        return sound

    def _make(self, excerpt: Excerpt) -> EventSound:
        settings, rate = self.settings, self.settings.sample_rate
        whole, _ = self.sources.read(excerpt.file, rate)
        start = int(excerpt.source_time * rate)
        stop = int((excerpt.source_time + excerpt.event_duration) * rate)
        dry = _sized(whole[start:stop], stop - start)
        if excerpt.pitch_shift or excerpt.time_stretch:
            dry = shifted(dry, rate, excerpt.pitch_shift or 0, excerpt.time_stretch or 1)
        span = len(dry)
        # Scaper levels a dry event before its fades. Reverb adds energy, so it is levelled after.
        unfaded = None if settings.reverb else level(dry, rate)
        _fade(dry, int(settings.fade_in * rate))
        _fade(dry[::-1], int(settings.fade_out * rate))
        samples = reverberated(dry, rate, settings.reverb) if settings.reverb else dry
        samples = _sized(samples, len(samples) + int(SETTLING * rate))
        weighted = loudness.weighted(samples, rate).astype(np.float32)
        powers = span_powers(samples[:span], weighted[:span], rate)
        lufs = level(samples[:span], rate) if unfaded is None else unfaded
        if lufs == -math.inf:
            raise silent(f"At a sample rate of {rate}, {excerpt.file}")
        gain = 10 ** (-lufs / 20)
        samples *= gain
        weighted *= gain
        peaks = np.maximum.reduceat(np.abs(samples), np.arange(0, len(samples), rate // 10))
        peaks = np.maximum(np.append(peaks, 0), np.append(0, peaks)).astype(np.float32)
        return EventSound(samples, weighted, span, powers * gain**2, peaks)


def span_powers(samples: Samples, weighted: Samples, rate: int) -> NDArray[np.float64]:
    """The loudness blocks of a span measured on its own, given its weighting from rest."""
    if len(samples) < loudness.SHORTEST * rate:
        samples = loudness.repeated(samples, rate)
        weighted = loudness.weighted(samples, rate).astype(np.float32)
    return loudness.block_powers(loudness.hop_energies(weighted, rate), len(samples), rate)


def level(samples: Samples, rate: int) -> float:
    """LUFS. A very quiet clip is measured as if louder, or the -70 LUFS gate would bias it."""
    lufs = loudness.integrated(samples, rate)
    return lufs if lufs > -55 else loudness.integrated(samples * 100, rate) - 40


def _sized(samples: Samples, length: int) -> Samples:
    result = np.zeros(length, np.float32)
    result[: len(samples)] = samples[:length]
    return result


def _fade(samples: Samples, length: int) -> None:
    length = min(length, len(samples))
    samples[:length] *= np.sin(np.linspace(0, np.pi / 2, length))
