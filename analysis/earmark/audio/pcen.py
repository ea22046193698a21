"""Per-channel energy normalisation, with librosa's default parameters.

librosa.pcen smooths at the rate of its columns. Here the smoother is a step of its own, so that a
zoomed picture, whose columns are a fraction of a millisecond, is normalised as the whole one is.
"""

import math

import numpy as np
from numpy.typing import NDArray

TIME_CONSTANT = 0.4
GAIN, BIAS, POWER = 0.98, 2, 0.5
# The parameters are meant for the range of 32-bit integer samples.
FULL_SCALE = 2**31
_EPSILON = 1e-6

Magnitudes = NDArray[np.float32]


def smoothed(magnitudes: Magnitudes, hop_seconds: float) -> Magnitudes:
    """The running level of [frames, bands]. It begins at the mean of the first time constant."""
    frames = TIME_CONSTANT / hop_seconds
    weight = (math.sqrt(1 + 4 * frames**2) - 1) / (2 * frames**2)
    levels = np.empty_like(magnitudes)
    level = magnitudes[: math.ceil(frames)].mean(axis=0)
    for index, frame in enumerate(magnitudes):
        levels[index] = level = level + weight * (frame - level)
    return levels


def normalised(magnitudes: Magnitudes, levels: Magnitudes) -> Magnitudes:
    """Each magnitude against its band's running level, compressed. Full scale is 1."""
    gained = FULL_SCALE * magnitudes / (_EPSILON + FULL_SCALE * levels) ** GAIN
    result: Magnitudes = (gained + BIAS) ** POWER - BIAS**POWER
    return result
