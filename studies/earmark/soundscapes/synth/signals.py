"""Oscillators, filters and envelopes. Times are in seconds."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

RATE = 44100
Wave = NDArray[Any]
_TABLE = 4096


def clock(seconds: float) -> Wave:
    return np.arange(int(seconds * RATE), dtype=np.float32) / np.float32(RATE)


def curve(values: Sequence[float] | Wave, length: int) -> Wave:
    """Straight lines through evenly spaced values, in steps too small to hear."""
    steps = np.interp(np.linspace(0, len(values) - 1, length // 8 + 1), range(len(values)), values)
    return steps.astype(np.float32).repeat(8)[:length]


def tone(hz: Wave, harmonics: Sequence[float] | Wave = (1,)) -> Wave:
    """A tone that follows `hz`, with the given strength of each harmonic that fits the rate."""
    audible = np.asarray(harmonics[: int(0.45 * RATE / hz.max())], float)
    cycle = np.fft.irfft(np.r_[0, -1j * audible], _TABLE).astype(np.float32)
    phase = np.cumsum((hz * (2**32 / RATE)).astype(np.uint32), dtype=np.uint32)
    wave: Wave = (cycle / np.abs(cycle).max()).take(phase >> 20)
    return wave


def noise(rng: Generator, length: int) -> Wave:
    return rng.random(length, np.float32) * 2 - 1


def resonate(sound: Wave, hz: float, width: float) -> Wave:
    """A band-pass with a gain of 1 at `hz`."""
    radius = math.exp(-math.pi * width / RATE)
    gain = (1 - radius**2) / 2
    poles = [1, -2 * radius * math.cos(2 * math.pi * hz / RATE), radius**2]
    result: Wave = lfilter([gain, 0, -gain], poles, sound).astype(np.float32)
    return result


def struck(modes: Iterable[tuple[float, float, float]], seconds: float) -> Wave:
    """Decaying partials, each given as (Hz, strength, seconds to fall by 60 dB)."""
    time = clock(seconds)
    sound = np.zeros_like(time)
    for hz, strength, ring in modes:
        alive = time[: int(ring * RATE)]
        partial = np.sin(alive * float(2 * math.pi * hz)) * np.exp(alive * float(-6.9 / ring))
        sound[: len(alive)] += float(strength) * partial
    return sound


def shaped(sound: Wave, attack: float, release: float) -> Wave:
    rise, fall = (min(len(sound), max(1, int(seconds * RATE))) for seconds in (attack, release))
    sound[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)
    sound[-fall:] *= np.linspace(1, 0, fall, dtype=np.float32)
    return sound


def arranged(pieces: Sequence[tuple[float, Wave]]) -> Wave:
    """Sounds added together, each starting at its time."""
    sound = np.zeros(max(int(at * RATE) + len(piece) for at, piece in pieces), np.float32)
    for at, piece in pieces:
        sound[int(at * RATE) :][: len(piece)] += piece
    return sound
