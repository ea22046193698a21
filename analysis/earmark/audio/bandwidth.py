"""The band of frequencies that a sound occupies."""

import math

import numpy as np
import scipy

from earmark.audio.decode import Samples

OUTSIDE_SHARE = 0.005
"""Of the energy, on each side."""
NARROWEST_OCTAVES = 1 / 3
_WINDOW_SECONDS = 0.046


def occupied_band(samples: Samples, rate: int) -> tuple[int, int]:
    """Whole hertz, between which 99% of the energy lies.

    A pure tone's band would be too thin to draw, so a band is widened to a third of an octave.
    """
    size = 1 << round(math.log2(rate * _WINDOW_SECONDS))
    # With silence around it, an attack at the very start counts as much as the rest.
    padded = np.pad(samples, size)
    hertz, power = scipy.signal.welch(padded, rate, nperseg=size, noverlap=3 * size // 4)
    below = np.cumsum(power, dtype=float) / power.sum(dtype=float)
    low, high = np.interp([OUTSIDE_SHARE, 1 - OUTSIDE_SHARE], below, hertz + hertz[1] / 2)
    centre, reach = math.sqrt(low * high), 2 ** (NARROWEST_OCTAVES / 2)
    low, high = min(low, centre / reach), max(high, centre * reach)
    return math.floor(low), min(math.ceil(high), rate // 2)
