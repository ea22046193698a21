"""Polyphony and its Gini coefficient. Times are whole 10 ms frames, and an event ends just
before its offset.

With `a[k]` the share of the scene in which more than k events sound, the Gini coefficient of
polyphony over time is 1 - sum(a²) / sum(a).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.int64]


def profile(onsets: Frames, lengths: Frames) -> tuple[Frames, Frames]:
    """The times at which polyphony changes, and its value from each to the next."""
    times = np.concatenate([onsets + lengths, onsets])
    order = times.argsort(kind="stable")
    return times[order], np.where(order < len(onsets), -1, 1).cumsum()[:-1]


def layers(onsets: Frames, lengths: Frames) -> NDArray[np.float64]:
    """The number of frames in which more than 0, 1, 2, ... events sound."""
    times, levels = profile(onsets, lengths)
    spans = times[1:] - times[:-1]
    at_level = np.bincount(levels[spans > 0], spans[spans > 0])
    return at_level[:0:-1].cumsum()[::-1].astype(float)


def gini(layer_frames: Sequence[float] | NDArray[np.float64], total: int) -> float:
    sound = sum(layer_frames)
    return (
        float(1 - sum(frames * frames for frames in layer_frames) / (sound * total)) if sound else 0
    )


def measure(onsets: Sequence[int], lengths: Sequence[int], total: int) -> tuple[int, float]:
    """(maximum polyphony, Gini coefficient)."""
    stacked = layers(np.array(onsets, np.int64), np.array(lengths, np.int64))
    return len(stacked), gini(stacked, total)
