"""Bring an example from another file into the recording, not knowing how it was recorded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.search import mixtures, noise_floor, spectra
from earmark.search.embedding import interest
from earmark.search.index import Index
from earmark.search.patches import FRAMES_PER_PATCH, activity_of
from earmark.search.spectra import FINE_BANDS, Floats, Spectra, joined

_SAME_ROOM = (0.3, 1.3)  # The range of power gains that need no other explanation.
_LOUDEST_AS_IT_IS = 100
_GAINS = (10 ** (np.arange(-90, 91, 3) / 10)).astype(np.float32)
_OWN_FLOOR_MARGIN = 10  # The floor is a low quantile, and noise peaks well above it.
_GLIMPSES = 200
_OVER_THE_ROOM = 2
_CLIFF = 10


def interpretations(index: Index, example: Spectra) -> list[Spectra]:
    """The example without its background, under each likely account of that background."""
    levels = spectra.decode(noise_floor.levels(example, FRAMES_PER_PATCH))
    own_floor = np.quantile(levels, 0.15, axis=0).astype(np.float32)
    live = _live_bands(index)
    # How much of the recording's own background would fit under the example.
    room_gain = np.quantile((own_floor / index.reference)[FINE_BANDS:][live[FINE_BANDS:]], 0.2)
    floors = (np.split(floor, [FINE_BANDS]) for floor in (index.reference, own_floor / room_gain))
    live &= ~np.concatenate(list(map(_filtered_out, *floors, strict=True)))

    def less(floor: Floats) -> Spectra:
        floor = np.where(live, floor, np.inf)
        return noise_floor.excess(example, Spectra(floor[:FINE_BANDS], floor[FINE_BANDS:]))

    found = [less(index.reference)] if _SAME_ROOM[0] < room_gain < _LOUDEST_AS_IT_IS else []
    if not _SAME_ROOM[0] < room_gain < _SAME_ROOM[1]:
        # Either it is all target, or whatever holds steady in it is its own background.
        found.append(_at_usual_level(index, less(0 * own_floor)))
        noise = _OWN_FLOOR_MARGIN * np.concatenate(
            [_without_tones(part) for part in np.split(own_floor, [FINE_BANDS])]
        )
        if (levels.max(0) > noise)[FINE_BANDS:].any():
            found.append(_at_usual_level(index, less(noise)))
    return found


def _without_tones(floor: Floats) -> Floats:
    reach = len(floor) // 16
    around = sliding_window_view(np.pad(floor, reach, "edge"), 2 * reach + 1)
    return np.asarray(np.median(around, axis=1))


def _live_bands(index: Index) -> NDArray[np.bool_]:
    """All bands but those above the highest that the recording carries."""
    firsts = np.argsort(index.activity)[-_GLIMPSES:] * FRAMES_PER_PATCH
    glimpses = joined(index.spectra(first, first + FRAMES_PER_PATCH) for first in firsts)
    carried = spectra.decode(noise_floor.levels(glimpses)).max(0) >= index.reference
    parts = np.split(carried, [FINE_BANDS])
    return np.concatenate([np.cumsum(part[::-1])[::-1] >= part.any() for part in parts])


def _filtered_out(recorded: Floats, given: Floats) -> NDArray[np.bool_]:
    """The top bands, if the recording's noise falls away there and the example's goes on.

    The recording has then met a low-pass filter, and the example's hiss is no part of the target.
    """
    top = np.logical_and.accumulate((given > _OVER_THE_ROOM * recorded)[::-1])[::-1]
    edge = recorded[max(0, len(top) - top.sum() - 1)]
    return np.asarray(top & (recorded[-1] * _CLIFF < edge < given[-1] * _CLIFF))


def _at_usual_level(index: Index, sound: Spectra) -> Spectra:
    """Scale the sound until it stands out as much as the recording's events do."""
    wanted = interest(index.activity) @ index.activity
    ratios = sound.quick / index.reference[FINE_BANDS:]
    ratios = ratios[mixtures.spread(len(ratios), 512)]
    reached = activity_of(np.array([(np.log1p(ratios * gain) ** 2).mean() for gain in _GAINS]))
    gain = _GAINS[np.argmin(np.abs(reached - wanted))]
    return Spectra(sound.fine * gain, sound.quick * gain)
