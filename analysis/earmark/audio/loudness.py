"""Integrated loudness (ITU-R BS.1770-4) of mono sound: whole by pyloudnorm, or in reusable steps.

The steps are `weighted`, `hop_energies`, `block_powers` and `gated`. Weighting is linear, so the
weighted mix of some sounds is the sum of the weighted sounds. That lets a scene be measured
without each of its events, and a track that does not fit in memory be measured at all.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyloudnorm
from numpy.typing import NDArray
from scipy.signal import sosfilt

HOP = 0.1
SHORTEST = 0.5
SILENCE = -70.0
_OFFSET = -0.691
_SILENT_POWER = 10 ** ((SILENCE - _OFFSET) / 10)
_BLOCK = np.ones(4)


def integrated(samples: NDArray[Any], rate: int) -> float:
    """LUFS, or -inf for silence. Sound under 0.5 s is repeated whole until it is that long."""
    if not len(samples):
        return -math.inf
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(pyloudnorm.Meter(rate).integrated_loudness(repeated(samples, rate)))


def repeated(samples: NDArray[Any], rate: int) -> NDArray[Any]:
    """The sound, as many times over as it takes to last `SHORTEST`."""
    return np.tile(samples, math.ceil(SHORTEST * rate / len(samples)))


@cache
def k_filter(rate: int) -> NDArray[np.float64]:
    """pyloudnorm's K weighting as second-order sections, which can filter a stream."""
    shelf = pyloudnorm.IIRfilter(4, math.sqrt(0.5), 1500, rate, "high_shelf")
    high_pass = pyloudnorm.IIRfilter(0, 0.5, 38, rate, "high_pass")
    return np.array([[*stage.b, *stage.a] for stage in (shelf, high_pass)])


def weighted(samples: NDArray[Any], rate: int) -> NDArray[np.float64]:
    result: NDArray[np.float64] = sosfilt(k_filter(rate), samples)
    return result


def hop_energies(weighted: NDArray[Any], rate: int) -> NDArray[np.float64]:
    """The sum of squares in each 100 ms. The last may be shorter."""
    hop, uneven = divmod(rate, 10)
    if uneven:
        starts = np.arange(math.ceil(len(weighted) * 10 / rate)) * rate // 10
        return np.add.reduceat(np.square(weighted), starts).astype(np.float64)
    whole = len(weighted) // hop
    rows, rest = weighted[: whole * hop].reshape(whole, hop), weighted[whole * hop :]
    energies = np.empty(whole + bool(len(rest)))
    energies[:whole], energies[whole:] = np.einsum("ij,ij->i", rows, rows), np.square(rest).sum()
    return energies


def block_powers(energies: NDArray[np.float64], length: int, rate: int) -> NDArray[np.float64]:
    """The mean square in each 400 ms block of sound that is `length` samples long."""
    count = round((length / rate - 4 * HOP) / HOP) + 1
    return _overlapped(energies, rate)[:count]


def _overlapped(energies: NDArray[np.float64], rate: int) -> NDArray[np.float64]:
    return np.convolve(energies, _BLOCK)[3:] / (4 * HOP * rate)


def gated(powers: NDArray[np.float64]) -> float:
    """LUFS of the blocks above -70 LUFS and within 10 LU of their mean."""

    def above(floor: float) -> tuple[float, int]:
        kept = powers[powers > floor]
        return float(kept.sum()), len(kept)

    return _gate(above)


def _gate(above: Callable[[float], tuple[float, int]]) -> float:
    """`above(floor)` is the sum and the number of the block powers above a floor."""
    total, count = above(_SILENT_POWER)
    if count:
        total, count = above(max(_SILENT_POWER, total / count / 10))
    return _OFFSET + 10 * math.log10(total / count) if count else -math.inf


class EditableSound:
    """The loudness of a sound with one stretch changed, in a time set by that stretch alone."""

    def __init__(self, energies: NDArray[np.float64], length: int, rate: int) -> None:
        self._energies, self._rate = energies, rate
        self._powers = block_powers(energies, length, rate)
        self._sorted = np.sort(self._powers)
        self._sums_from = np.append(self._sorted[::-1].cumsum()[::-1], 0)

    def lufs_with(self, first_hop: int, energies: NDArray[np.float64]) -> float:
        first, last = max(0, first_hop - 3), first_hop + len(energies)
        changed = self._energies[first : last + 3].copy()
        changed[first_hop - first : last - first] = energies
        old = self._powers[first:last]
        new = _overlapped(changed, self._rate)[: len(old)]

        def above(floor: float) -> tuple[float, int]:
            below = int(self._sorted.searchsorted(floor, "right"))
            lost, gained = old[old > floor], new[new > floor]
            total = self._sums_from[below] - lost.sum() + gained.sum()
            return float(total), len(self._sorted) - below - len(lost) + len(gained)

        return _gate(above)
