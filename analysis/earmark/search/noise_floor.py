"""The steady background of a recording, band by band, as it changes over time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
lazy from scipy.ndimage import grey_opening

from earmark.search import spectra
from earmark.search.spectra import FINE_BANDS, QUICK_BANDS, QUICK_PER_FRAME, Codes, Floats, Spectra

BANDS = FINE_BANDS + QUICK_BANDS
"""A row of levels holds the fine bands and then the quick ones."""
FRAMES_PER_STEP = 16
LONGEST_EVENT_STEPS = 83
"""A sound that holds steady for longer than this, a minute, counts as background."""
_FRAMES_PER_LEVEL = FRAMES_PER_STEP // 2
_QUARTILE_BIAS = np.float32(1.15)
_DYNAMIC_RANGE = 1e-5
_SPECTRAL_RANGE = 1e-7


def levels(sound: Spectra, frames: int = _FRAMES_PER_LEVEL) -> Codes:
    fine = spectra.pooled(sound.fine, frames)
    return spectra.encode(np.hstack([fine, spectra.pooled(sound.quick, frames * QUICK_PER_FRAME)]))


def follow(levels: Codes) -> tuple[Codes, Floats]:
    """The floor at each step, and the recording's reference level in each band."""
    windows = sliding_window_view(np.pad(levels, ((4, 4), (0, 0)), "reflect"), 9, axis=0)[::2]
    chunks = np.array_split(windows, len(windows) // 4096 + 1)
    quartile = np.concatenate([_third_lowest(chunk) for chunk in chunks])
    # Unlike an average, an opening removes events yet follows a sudden change of room exactly.
    floor = grey_opening(quartile, size=(LONGEST_EVENT_STEPS, 1))
    audible = floor[floor.any(axis=1)]
    usual = _quantile(audible if len(audible) else floor, 0.5) * _QUARTILE_BIAS
    # A clean or band-limited recording has no floor to speak of: measure from its loud moments.
    loud = _quantile(levels, 0.995)
    least = np.maximum(loud * _DYNAMIC_RANGE, loud.max() * _SPECTRAL_RANGE)
    return floor, np.maximum(usual, least)


def under(floor: Codes, first: int, last: int) -> Spectra:
    """The floor frame by frame."""
    steps = (np.arange(first, last) + _FRAMES_PER_LEVEL // 2) // FRAMES_PER_STEP
    rows = spectra.decode(floor[np.minimum(steps, len(floor) - 1)]) * _QUARTILE_BIAS
    return as_spectra(rows)


def as_spectra(rows: Floats) -> Spectra:
    """One frame for each row of levels."""
    return Spectra(rows[:, :FINE_BANDS], np.repeat(rows[:, FINE_BANDS:], QUICK_PER_FRAME, axis=0))


def excess(sound: Spectra, floor: Spectra) -> Spectra:
    """What the sound has above the floor."""
    return Spectra(*(np.maximum(s - f, 0) for s, f in zip(sound, floor, strict=True)))


def _third_lowest(windows: Codes) -> Codes:
    # Elementwise, which is many times quicker than sorting each window.
    lowest = np.full((3, *windows.shape[:-1]), 255, np.uint8)
    for value in np.moveaxis(windows, -1, 0):
        for rank in lowest:
            rank[:], value = np.minimum(rank, value), np.maximum(rank, value)
    return np.asarray(lowest[2])


def _quantile(rows: Codes, share: float) -> Floats:
    return spectra.decode(np.quantile(rows, share, axis=0, method="nearest").astype(np.uint8))
