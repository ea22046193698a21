"""Pitch shift, time stretch and reverb of one event."""

import math
import os
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from scipy import fft

from earmark.audio.decode import Samples

WINDOW_SECONDS = 0.023
"""Half of librosa's usual window, since a longer one smears attacks past an event's truth."""


@cache
def compiled_librosa() -> Any:
    """librosa compiles itself on its first full import after installing, in some 20 s.

    Two processes that do so at once can leave Numba's cache in a state that crashes both for good.
    """
    with FileLock(Path(tempfile.gettempdir()) / f"earmark-librosa-{os.getuid()}.lock"):
        import librosa.effects
    return librosa


def shifted(samples: Samples, rate: int, semitones: float, stretch: float) -> Samples:
    """Change pitch and length apart, in one pass of the phase vocoder."""
    librosa = compiled_librosa()
    ratio, window = 2 ** (semitones / 12), 1 << round(math.log2(WINDOW_SECONDS * rate))
    padded = np.pad(samples, (0, window))
    slowed = librosa.effects.time_stretch(padded, rate=1 / (stretch * ratio), n_fft=window)
    changed = librosa.resample(slowed, orig_sr=rate * ratio, target_sr=rate)
    return np.asarray(librosa.util.fix_length(changed, size=round(len(samples) * stretch)))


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
