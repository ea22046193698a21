"""An excerpt of a clip made ready to mix: stretched, shifted, faded, reverberated and levelled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import fft

from earmark.audio import loudness
from earmark.audio.decode import Samples
from earmark.design.stimuli import Soundscapes
from earmark.soundscapes.bank import Sources, silent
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

    def __init__(self, sources: Sources, settings: Soundscapes) -> None:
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
        lufs = _level_of(powers) if unfaded is None else unfaded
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
        return loudness.powers(samples, rate)
    return loudness.block_powers(loudness.hop_energies(weighted, rate), len(samples), rate)


def level(samples: Samples, rate: int) -> float:
    return _level_of(loudness.powers(samples, rate))


def _level_of(powers: NDArray[np.float64]) -> float:
    """LUFS. A very quiet clip is measured as if louder, or the -70 LUFS gate would bias it."""
    lufs = loudness.gated(powers)
    return lufs if lufs > -55 else loudness.gated(powers * 1e4) - 40


def _sized(samples: Samples, length: int) -> Samples:
    result = np.zeros(length, np.float32)
    result[: len(samples)] = samples[:length]
    return result


def _fade(samples: Samples, length: int) -> None:
    length = min(length, len(samples))
    samples[:length] *= np.sin(np.linspace(0, np.pi / 2, length))


def shifted(samples: Samples, rate: int, semitones: float, stretch: float) -> Samples:
    """Change pitch and length apart: overlap-add for the length, then resampling for the pitch."""
    ratio = 2 ** (semitones / 12)
    padded = _sized(samples, len(samples) + rate // 4)
    slowed = np.concatenate(list(_at_tempo(padded, rate, 1 / (stretch * ratio))))
    return _sized(soxr.resample(slowed, rate * ratio, rate), round(len(samples) * stretch))


def _at_tempo(samples: Samples, rate: int, tempo: float) -> Iterator[Any]:
    import av

    graph = av.filter.Graph()
    graph.threads = 1
    # One atempo filter keeps every sample only between half and double speed.
    stages = math.ceil(abs(math.log2(tempo)) + 1e-9)
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=rate, format="flt", layout="mono", time_base=Fraction(1, rate)
        ),
        *(graph.add("atempo", str(tempo ** (1 / stages))) for _ in range(stages)),
        graph.add("abuffersink"),
    ).configure()
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    graph.push(frame)
    graph.push(None)
    while True:
        try:
            yield graph.pull().to_ndarray()[0]
        except av.EOFError:
            return


def reverberated(samples: Samples, rate: int, amount: float) -> Samples:
    length = len(samples) + len(_room_response(rate, amount)) - 1
    # Few sizes, so that the room's spectrum at each can be kept.
    size = min(n for n in (k << length.bit_length() - 4 for k in (8, 10, 12, 16)) if n >= length)
    wet: Samples = fft.irfft(fft.rfft(samples, size) * _room_spectrum(rate, amount, size), size)
    return wet[:length]


@lru_cache(12)
def _room_spectrum(rate: int, amount: float, size: int) -> Any:
    return fft.rfft(_room_response(rate, amount), size)


@lru_cache(2)
def _room_response(rate: int, amount: float) -> Samples:
    """The direct sound, then after 10 ms a diffuse tail whose highs die first."""
    decay = 0.2 + 1.5 * amount
    time = np.arange(int(0.75 * decay * rate)) / rate
    noise = np.random.default_rng(0).standard_normal(len(time))
    kernel = np.hanning(max(3, rate // 3500))
    lows = np.convolve(noise, kernel / kernel.sum(), "same")
    tail = lows * 10 ** (-3 * time / decay) + (noise - lows) * 10 ** (-7 * time / decay)
    tail[: rate // 100] = 0
    response = tail * math.sqrt(0.25 * amount / np.square(tail).sum())
    response[0] = 1
    result: Samples = response.astype(np.float32)
    return result
