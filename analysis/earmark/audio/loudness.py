"""Integrated loudness (ITU-R BS.1770-4) of mono sound, whole or in steps that can be reused.

The steps are `weighted`, `hop_energies` and `gated`. Weighting is linear, so the weighted
mix of some sounds is the sum of the weighted sounds.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import sosfilt

HOP = 0.1
SHORTEST = 0.5
SILENCE = -70.0
_OFFSET = -0.691


def integrated(samples: NDArray[Any], rate: int) -> float:
    """LUFS, or -inf for silence. Sound under 0.5 s is repeated whole until it is that long."""
    if not len(samples):
        return -math.inf
    samples = np.tile(samples, math.ceil(SHORTEST * rate / len(samples)))
    return gated(hop_energies(weighted(samples, rate), rate), len(samples), rate)


@cache
def k_filter(rate: int) -> NDArray[np.float64]:
    """A 4 dB shelf at 1.5 kHz and a high-pass at 38 Hz: pyloudnorm's design, for any rate."""
    gain, angle = 10 ** (4 / 40), 2 * math.pi * 1500 / rate
    cos, slope = math.cos(angle), math.sqrt(2 * gain) * math.sin(angle)
    more, less = gain + 1, gain - 1
    shelf = [
        *(gain * (more + less * cos + slope), -2 * gain * (less + more * cos)),
        *(gain * (more + less * cos - slope), more - less * cos + slope),
        *(2 * (less - more * cos), more - less * cos - slope),
    ]
    angle = 2 * math.pi * 38 / rate
    cos, alpha = math.cos(angle), math.sin(angle)
    high_pass = [(1 + cos) / 2, -1 - cos, (1 + cos) / 2, 1 + alpha, -2 * cos, 1 - alpha]
    sections = np.array([shelf, high_pass])
    return sections / sections[:, 3:4]


def weighted(samples: NDArray[Any], rate: int) -> NDArray[np.float64]:
    result: NDArray[np.float64] = sosfilt(k_filter(rate), samples)
    return result


def hop_energies(weighted: NDArray[Any], rate: int) -> NDArray[np.float64]:
    """The sum of squares in each 100 ms. The last may be shorter."""
    starts = np.arange(math.ceil(len(weighted) * 10 / rate)) * rate // 10
    return np.add.reduceat(np.square(weighted), starts).astype(np.float64)


def block_powers(energies: NDArray[np.float64], length: int, rate: int) -> NDArray[np.float64]:
    """The mean square in each 400 ms block of sound that is `length` samples long."""
    count = round((length / rate - 4 * HOP) / (4 * HOP * 0.25)) + 1
    return np.convolve(energies, np.ones(4))[3 : 3 + count] / (4 * HOP * rate)


def gated(energies: NDArray[np.float64], length: int, rate: int) -> float:
    """LUFS of the blocks above -70 LUFS and within 10 LU of their mean."""
    powers = block_powers(energies, length, rate)
    powers = powers[powers > 10 ** ((SILENCE - _OFFSET) / 10)]
    if not len(powers):
        return -math.inf
    return _OFFSET + 10 * math.log10(powers[powers > powers.mean() / 10].mean())
