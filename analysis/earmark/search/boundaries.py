"""Fit the start and end of an event: scores say which sound it is, energy says just when."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.search.index import Index
from earmark.search.mixtures import Ids
from earmark.search.patches import FRAMES_PER_PATCH, PATCH_SECONDS, above
from earmark.search.spans import Span
from earmark.search.spectra import FINE_BANDS, FRAME_SECONDS, QUICK_PER_FRAME, Floats

_TICK = FRAME_SECONDS / QUICK_PER_FRAME
_NEAR = 0.2
_LEAST_LIKENESS = 0.4
_MOST_GAIN = 0.45
_PAUSE_COST = 0.05
_LENGTH_COST = 0.15
_PATIENCE = 0.15
_ENERGY_SHARE = 0.05
_ENERGY_NOISE = 0.3
_SHORTEST = 0.04
# Sounds as long as this are partly taken into the floor, so their energy above it says little.
_LONGEST_BY_ENERGY = 30


def fit(index: Index, ids: Ids, likeness: Floats, peak: float, lengths: Sequence[float]) -> Span:
    """The event around the time `peak`, given the `lengths` of known ones.

    `likeness` is the score of the consecutive patches `ids`: 1 at the peak, 0 for background.
    Each tick gains by sounding like the target and pays for silence and for straying further than
    known events last. The event grows outward for as long as that pays.
    """
    usual = float(np.median(lengths))
    first, last = ids[0] * FRAMES_PER_PATCH, (ids[-1] + 1) * FRAMES_PER_PATCH
    floor = index.floor(first, last).quick
    reference = np.maximum(floor, index.reference[FINE_BANDS:])
    levels = above(index.spectra(first, last).quick, floor, reference)
    times = first * FRAME_SECONDS + (np.arange(len(levels)) + 0.5) * _TICK
    anchor, sounding = _sounding(levels, np.flatnonzero(np.abs(times - peak) < _NEAR), usual)

    gains = np.interp(times, (ids + 0.5) * PATCH_SECONDS, likeness) - _LEAST_LIKENESS
    if usual < _LONGEST_BY_ENERGY:
        gains = np.where(sounding, gains, np.minimum(gains, 0) - _PAUSE_COST)
    gains = np.minimum(gains, _MOST_GAIN)
    gains -= _LENGTH_COST * ((times - times[anchor]) / max(lengths)) ** 2

    def reach(outward: NDArray[np.float64]) -> int:
        total = np.cumsum(np.append(0, outward)) * _TICK
        lost = np.flatnonzero(np.maximum.accumulate(total) - total > _PATIENCE * np.sqrt(usual))
        return int(total[: lost[0] if len(lost) else None].argmax())

    start = float(times[anchor - reach(gains[:anchor][::-1])])
    end = float(times[anchor + reach(gains[anchor + 1 :])]) + _TICK
    return Span(start, max(end, start + _SHORTEST))


def _sounding(levels: Floats, near: Ids, usual: float) -> tuple[int, NDArray[np.bool_]]:
    """The strongest of the ticks `near`, and when there is energy in the bands that they fill."""
    bands = levels[near].mean(0) + 1e-6
    half = int(np.clip(2 * usual, 1, 12))
    width = 2 * half + 1
    envelope = np.convolve(levels @ (bands / bands.sum()), np.ones(width) / width)[half:-half]
    anchor = int(near[envelope[near].argmax()])
    envelope -= np.quantile(envelope, 0.2)
    noise = min(_ENERGY_NOISE / np.sqrt(width), envelope[anchor] / 2)
    return anchor, envelope > max(_ENERGY_SHARE * envelope[anchor], noise)
