"""Describe the texture of what stands above the background, every 180 ms.

Most statistics are relative to the level in their own zone of frequency, so that they change
little with a sound's loudness or when another sound covers other zones.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.search.spectra import (
    FINE_BANDS,
    FRAME_SECONDS,
    QUICK_PER_FRAME,
    Floats,
    Spectra,
    pooled,
)

FRAMES_PER_PATCH = 4
PATCH_SECONDS = FRAMES_PER_PATCH * FRAME_SECONDS
CONTEXT = 2 * FRAMES_PER_PATCH
"""A patch depends on at most this many frames on either side."""

ZONES = 8
GROUPS = {
    "spectrum": 64,  # The shape of the spectrum.
    "spread": 32,  # How much each band varies.
    "level": 1,
    "modulation": 5 * ZONES,  # Fluctuation from 3 to 43 Hz.
    "attack": 2 * ZONES,  # Rises and falls.
    "synchrony": ZONES * (ZONES - 1) // 2,  # Which zones fluctuate together.
    "partials": 3 * ZONES,  # Spectral peaks of three widths that hold still,
    "flutter": 3 * ZONES,  # that come and go,
    "glide": 3 * ZONES,  # and that rise or fall.
    "persistence": 4 * ZONES,  # Whether the peaks outlast 45 and 135 ms.
    "room": ZONES,  # The floor itself, which holds any sound that lasts minutes.
}
WIDTH = sum(GROUPS.values())

_QUICK = FRAMES_PER_PATCH * QUICK_PER_FRAME
_OVERSUBTRACTION = np.float32(1.5)
# Added to divisors, so that bare background stays near zero and is not scaled up into a sound.
_FAINT_LEVEL = 0.09
_FAINT_CHANGE = 0.02


def describe(sound: Spectra, floor: Spectra, reference: Floats) -> tuple[Floats, Floats]:
    """The statistics [patches, WIDTH], and how far each patch stands above the floor."""
    fine_reference, quick_reference = reference[:FINE_BANDS], reference[FINE_BANDS:]
    fine = above(sound.fine, floor.fine, fine_reference)
    quick = above(sound.quick, floor.quick, quick_reference)
    halved = above(*(_zones(rows, 64) for rows in (sound.fine, floor.fine, fine_reference)))

    means = pooled(quick, _QUICK)
    mean, square = _smoothed(means), _window(quick**2, _QUICK)
    overall = square.mean(1, keepdims=True) + _FAINT_LEVEL
    local = np.sqrt(0.9 * _zones(square) + 0.1 * overall + _FAINT_LEVEL)
    spectrum = _window(halved, FRAMES_PER_PATCH)
    room = np.log1p(pooled(floor.quick, _QUICK) / quick_reference)
    groups = {
        "spectrum": spectrum / np.sqrt((spectrum**2).mean(1, keepdims=True) + _FAINT_LEVEL),
        "spread": np.sqrt(np.maximum(square - mean**2, 0) / overall),
        "level": np.log(overall),
        **_envelope_statistics(_zones(quick), local),
        **_peak_statistics(fine, local),
        "room": _zones(room),
    }
    activity = activity_of(_smoothed(means**2).mean(1))
    return np.concatenate([groups[name] for name in GROUPS], axis=1, dtype=np.float32), activity


def activity_of(mean_square: Floats) -> Floats:
    """From the mean square of levels `above` the floor; near 0 for bare background."""
    return np.asarray(np.log1p(np.sqrt(mean_square / _FAINT_LEVEL)))


def _envelope_statistics(envelopes: Floats, local: Floats) -> dict[str, Floats]:
    waves, octaves = _modulation_filters()
    padded = _extended(envelopes, _QUICK // 2, _QUICK // 2 + -len(envelopes) % _QUICK)
    windows = sliding_window_view(padded, 2 * _QUICK, axis=0)[::_QUICK].reshape(-1, 2 * _QUICK)
    modulation = _smoothed(((windows @ waves) ** 2 @ octaves).reshape(len(local), -1))

    change = _later(envelopes, 2) - envelopes
    attack = np.hstack([np.maximum(change, 0), np.minimum(change, 0)])

    around = _extended(envelopes, 4, 4)
    ripple = envelopes - sum(around[i : i + len(envelopes)] for i in range(9)) / 9
    ripple = _extended(ripple, 0, -len(ripple) % _QUICK).reshape(-1, _QUICK, ZONES)
    products = _smoothed(ripple.transpose(0, 2, 1) @ ripple / _QUICK)
    deviation = np.sqrt(products.diagonal(axis1=1, axis2=2) + _FAINT_CHANGE)
    low, high = np.triu_indices(ZONES, 1)
    return {
        "modulation": np.sqrt(modulation) / np.repeat(local, 5, axis=1),
        "attack": np.sqrt(_window(attack**2, _QUICK)) / np.tile(local, 2),
        "synchrony": products[:, low, high] / (deviation[:, low] * deviation[:, high]),
    }


def _peak_statistics(fine: Floats, local: Floats) -> dict[str, Floats]:
    def mean(values: Floats) -> Floats:
        return _window(_zones(values), FRAMES_PER_PATCH)

    partials, flutter, glide, persistence = [], [], [], []
    for reach, sharpen in _peak_filters().items():
        peaks = fine @ sharpen
        following = _later(peaks, 1)
        power, kept = mean(peaks**2), mean(peaks * following)
        both = power + mean(following**2)
        partials.append(np.sqrt(np.maximum(both + 2 * kept, 0)) / local)
        flutter.append(np.sqrt(np.maximum(both - 2 * kept, 0)) / local)
        drift = mean(peaks * (np.roll(following, -reach, 1) - np.roll(following, reach, 1)))
        glide.append(np.sign(drift) * np.sqrt(np.abs(drift)) / local)
        if reach < 4:
            lasting = mean(peaks * _later(peaks, 3))
            persistence += [kept / (power + _FAINT_CHANGE), lasting / (power + _FAINT_CHANGE)]
    groups = {"partials": partials, "flutter": flutter, "glide": glide, "persistence": persistence}
    return {name: np.hstack(parts) for name, parts in groups.items()}


def above(power: Floats, floor: Floats, reference: Floats) -> Floats:
    """Power over the floor, on a scale that is linear for faint sound and logarithmic for loud."""
    return np.log1p(np.maximum(power - _OVERSUBTRACTION * floor, 0) / reference)


def _zones(rows: Floats, count: int = ZONES) -> Floats:
    return rows @ _averager(rows.shape[-1], count)


def _window(rows: Floats, per_patch: int) -> Floats:
    return _smoothed(pooled(rows, per_patch))


def _smoothed(rows: Floats) -> Floats:
    around = _extended(rows, 1, 1)
    return np.asarray((around[:-2] + around[2:]) / 4 + rows / 2, np.float32)


def _later(rows: Floats, steps: int) -> Floats:
    return _extended(rows, 0, steps)[steps:]


def _extended(rows: Floats, before: int, after: int) -> Floats:
    return np.concatenate([rows[:1].repeat(before, 0), rows, rows[-1:].repeat(after, 0)])


@cache
def _averager(bands: int, count: int) -> Floats:
    return np.repeat(np.eye(count, dtype=np.float32) * count / bands, bands // count, axis=0)


@cache
def _modulation_filters() -> tuple[Floats, Floats]:
    """Windowed waves that ignore the mean, and the matrix that sums their power by octave."""
    size = 2 * _QUICK
    taper = np.hanning(size + 2)[1:-1, None]
    cycles = np.arange(1, _QUICK + 1)
    phase = 2 * np.pi * np.outer(np.arange(size), cycles) / size
    waves = np.hstack([np.cos(phase), np.sin(phase)])
    waves = taper * (waves - np.average(waves, axis=0, weights=taper[:, 0])) / taper.sum()
    octaves = np.eye(5, dtype=np.float32)[np.tile(np.ceil(np.log2(cycles)).astype(int), 2)]
    return waves.astype(np.float32), octaves


@cache
def _peak_filters() -> dict[int, Floats]:
    """Differences of Gaussians across frequency, by the shift in bands that shows a glide."""
    distance = np.subtract.outer(np.arange(FINE_BANDS), np.arange(FINE_BANDS))
    blurs = [np.exp(-0.5 * (distance / w) ** 2) * (abs(distance) < 4 * w) for w in (0.1, 1, 2.5, 6)]
    blurs = [blur / blur.sum(0) for blur in blurs]
    return {2**i: (blurs[i] - blurs[i + 1]).astype(np.float32) for i in range(3)}
