"""Bring an example from another file into the recording, not knowing how it was recorded."""

import numpy as np

from earmark.search import background, mixtures, spectra
from earmark.search.embedding import interest
from earmark.search.index import Index
from earmark.search.patches import FRAMES_PER_PATCH
from earmark.search.spectra import FINE_BANDS, Floats, Spectra

_SAME_LEVEL_DB = 6
_GAINS_DB = np.arange(-90, 91, 3)


def readings(index: Index, example: Spectra) -> list[Spectra]:
    """The example without its background, under each likely account of that background."""
    levels = spectra.decode(background.levels(example, FRAMES_PER_PATCH))
    own_floor = np.quantile(levels, 0.15, axis=0).astype(np.float32)
    # How much of the recording's own background would fit under the example.
    room_gain = np.quantile((own_floor / index.reference)[FINE_BANDS:], 0.2)
    if abs(10 * np.log10(room_gain)) < _SAME_LEVEL_DB:
        return [_less(example, index.reference)]
    found = [_at_usual_level(index, _less(example, 0 * own_floor))]
    if (levels.max(0) > 10 * own_floor)[FINE_BANDS:].mean() > 0.1:
        found.append(_at_usual_level(index, _less(example, 2 * own_floor)))
    if room_gain > 1:
        found.append(_less(example, index.reference))
    return found


def _less(sound: Spectra, floor: Floats) -> Spectra:
    return background.excess(sound, Spectra(floor[:FINE_BANDS], floor[FINE_BANDS:]))


def _at_usual_level(index: Index, sound: Spectra) -> Spectra:
    """Scale the sound until it stands out as much as the recording's events do."""
    step = len(index.activity) // 20_000 + 1
    wanted = interest(index.activity[::step]) @ index.activity[::step]
    gains = (10 ** (_GAINS_DB / 10)).astype(np.float32)
    ratios = sound.quick / index.reference[FINE_BANDS:]
    ratios = ratios[mixtures.spread(len(ratios), 512)]
    reached = [np.log1p(np.sqrt((np.log1p(ratios * gain) ** 2).mean() / 0.09)) for gain in gains]
    gain = gains[np.argmin(np.abs(np.array(reached) - wanted))]
    return Spectra(sound.fine * gain, sound.quick * gain)
