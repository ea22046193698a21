"""Whether a sound holds what is too high to hear, and how far to slow it so that it is not."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d

HEARING_HZ = 20_000
_BAND_HZ = 2000
_TREBLE = slice(8000 // _BAND_HZ, 16_000 // _BAND_HZ)
"""The bands that an audible sound passes through if it reaches up into the ultrasound."""
_FIRST_BAND = HEARING_HZ // _BAND_HZ
_FRAME_SECONDS = 0.004
_QUIETEST = 10 ** (-70 / 10)
_OVER_FLOOR = 10 ** (12 / 10)
_OVER_TREBLE = 10
_NEIGHBOURS = 101
"""About 0.1 s either side."""
_EVERYDAY_RATE = 48_000
"""Few record ultrasound at such a rate, so there a call must stand over all that is heard."""
_HIGHEST_AT_TEN = 150_000


def slowdown_for(hz: float) -> int:
    """Ten is what bat detectors use. Twenty is for calls that ten would leave hard to hear."""
    return 1 if not hz else 10 if hz <= _HIGHEST_AT_TEN else 20


def call_in(block: NDArray[np.float32], rate: int) -> float:
    """The hertz at which the highest ultrasonic sound peaks, or 0, in [frames, channels].

    A sound counts if it is ultrasonic in itself. The upper reaches of a slam or a click do not,
    and nor does a recorder's hiss.
    """
    powers = _band_powers(block, rate) if rate >= 2 * (HEARING_HZ + _BAND_HZ) else np.zeros(0)
    if not len(powers):
        return 0
    floor: NDArray[np.float32] = np.median(powers, axis=0)
    high = np.where(powers > _OVER_FLOOR * floor, powers, 0)[:, _FIRST_BAND:]
    # Dropped keys ring on in the ultrasound, so a moment is judged with its neighbours.
    treble = np.where(powers > 2 * floor, powers, 0)[:, _TREBLE].max(axis=1)
    treble = maximum_filter1d(treble, _NEIGHBOURS)
    if rate <= _EVERYDAY_RATE:
        treble = np.maximum(treble, powers[:, : _TREBLE.stop].max(axis=1))
    # A steady tone is its own floor, so it counts only if it rivals all that can be heard.
    if floor[_FIRST_BAND:].max() > floor[:_FIRST_BAND].max() / 10:
        high, treble = (
            np.vstack([high, floor[_FIRST_BAND:]]),
            np.append(treble, floor[_TREBLE].max()),
        )
    peaks = high[high.max(axis=1) > np.maximum(_QUIETEST, _OVER_TREBLE * treble)].argmax(axis=1)
    return float((_FIRST_BAND + peaks.max() + 0.5) * _BAND_HZ) if len(peaks) else 0


def _band_powers(block: NDArray[np.float32], rate: int) -> NDArray[np.float32]:
    """[moments, bands] mean squares, summed over the channels so that none cancels another."""
    size = 1 << round(math.log2(_FRAME_SECONDS * rate))
    bands = int(rate / 2 // _BAND_HZ)
    if len(block) < size:
        return np.zeros((0, bands), np.float32)
    window = np.hanning(size).astype(np.float32)
    edges = np.ceil(np.arange(bands) * _BAND_HZ * size / rate).astype(int)
    frames = np.lib.stride_tricks.sliding_window_view(block, size, axis=0)[:: size // 2]
    parts = []
    for start in range(0, len(frames), 256):
        spectra = rfft(frames[start : start + 256] * window)
        squares = (np.square(spectra.real) + np.square(spectra.imag)).sum(axis=1)
        parts.append(np.add.reduceat(squares, edges, axis=1))
    powers: NDArray[np.float32] = np.concatenate(parts) * (2 / size / np.square(window).sum())
    return powers
