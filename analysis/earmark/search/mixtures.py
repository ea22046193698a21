"""Imagine a known sound at other places in the recording: under other sounds, at other levels."""

import numpy as np
from numpy.typing import NDArray

from earmark.search import noise_floor
from earmark.search.index import Index
from earmark.search.patches import CONTEXT, FRAMES_PER_PATCH
from earmark.search.spectra import FINE_BANDS, QUICK_PER_FRAME, Floats, Spectra, joined, pooled

Ids = NDArray[np.intp]

_LONGEST_FRAMES = 64
_PATCHES_PER_MIXTURE = 4
_GAIN_DB = (-3, 3)  # Mean and deviation: the instances still missing tend to be the fainter ones.
_COLOUR_DB = 2
_SHIFT_BANDS = 1.5
_WEAKEST_SHARE = 0.3


def spread(count: int, most: int) -> Ids:
    """At most `most` evenly spaced positions among `count`."""
    kept = min(count, most)
    return np.asarray((np.arange(kept) + 0.5) * count / max(kept, 1), np.intp)


def audible(activity: Floats, most: int) -> Ids:
    """Up to `most` of an event's patches, leaving out its pauses and its faint tail."""
    strong = np.flatnonzero(activity >= _WEAKEST_SHARE * activity.max())
    return strong[spread(len(strong), most)]


def mixed(index: Index, sound: Spectra, places: Ids, rng: np.random.Generator) -> Floats:
    """Patches of `sound`, which has no background, added to the recording at each of `places`."""
    strength = np.log1p(sound.quick / index.reference[FINE_BANDS:])
    activity = pooled(strength, FRAMES_PER_PATCH * QUICK_PER_FRAME).mean(1)
    most = _LONGEST_FRAMES // FRAMES_PER_PATCH
    start = int(np.convolve(activity, np.ones(min(most, len(activity))), "valid").argmax())
    sound = sound.cut(start * FRAMES_PER_PATCH, (start + most) * FRAMES_PER_PATCH)
    activity = activity[start : start + most]
    length = len(activity) * FRAMES_PER_PATCH + 2 * CONTEXT
    if length > index.frames:
        return index.patches[:0]

    firsts = np.clip(places * FRAMES_PER_PATCH - length // 2, 0, index.frames - length)
    scenes = [index.spectra(first, first + length) for first in firsts]
    for scene in scenes:
        middle = scene.cut(CONTEXT, CONTEXT + len(sound.fine))
        for rows, added in zip(middle, _varied(sound, rng), strict=True):
            rows += added
    floor = joined(index.floor(first, first + length) for first in firsts)
    patches = index.embed(joined(scenes), floor)[0].reshape(len(places), -1, index.patches.shape[1])
    own = CONTEXT // FRAMES_PER_PATCH + audible(activity, _PATCHES_PER_MIXTURE)
    return np.concatenate(patches[:, own])


def over_reference(index: Index, sound: Spectra) -> tuple[Floats, Floats]:
    """Patches and activity of `sound`, which has no background, over the usual one."""
    length = len(sound.fine) + 2 * CONTEXT
    floor = noise_floor.as_spectra(np.tile(index.reference, (length, 1)))
    scene = Spectra(floor.fine.copy(), floor.quick.copy())
    for rows, added in zip(scene.cut(CONTEXT, length - CONTEXT), sound, strict=True):
        rows += added
    margin = CONTEXT // FRAMES_PER_PATCH
    patches, activity = index.embed(scene, floor)
    return patches[margin:-margin], activity[margin:-margin]


def _varied(sound: Spectra, rng: np.random.Generator) -> Spectra:
    """The sound a little higher or lower, louder or softer, and through another microphone."""
    db = rng.normal(*_GAIN_DB) + rng.normal(0, _COLOUR_DB, 6)
    shift = rng.normal(0, _SHIFT_BANDS) / FINE_BANDS

    def vary(rows: Floats) -> Floats:
        bands = rows.shape[1]
        source = np.clip(np.arange(bands) - shift * bands, 0, bands - 1.001)
        lower, share = source.astype(int), source % 1
        gain = 10 ** (np.interp(np.linspace(0, 5, bands), range(6), db) / 10)
        moved = rows[:, lower] * (1 - share) + rows[:, lower + 1] * share
        return np.asarray(moved * gain, np.float32)

    return Spectra(*map(vary, sound))
