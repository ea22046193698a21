"""What `boxes: true` adds to the rules of `annotate`."""

import math

from earmark.analysis.boxes import Comparison, band_of
from earmark.audio.frequency_axis import FrequencyAxis
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.base import Json, Trial
from earmark.tasks.pictures import axis_of
from earmark.tasks.simulated import SimulatedPerson

BAND = ("low_hz", "high_hz")
# In heights of the picture. So a scale that gives a sound more room gets a closer box around it.
EDGE_JITTER = 0.025
THINNEST = 0.02


def drawn_on(trial: Trial[AnnotateSettings]) -> FrequencyAxis | None:
    """None where the trial does not ask for boxes."""
    return axis_of(trial) if trial.settings.boxes else None


def band_fault(low: float | None, high: float | None, trial: Trial[AnnotateSettings]) -> str | None:
    """A region may lack a band, as a pre-label may, and then counts as filling the picture."""
    if low is None and high is None:
        return None
    if not (axis := drawn_on(trial)):
        return "has a band of frequencies, which this task does not ask for"
    if low is None or high is None:
        return "needs both low_hz and high_hz, or neither"
    highest = max(axis.high_hz, trial.stimulus.rate / 2)
    if not 0 <= low < high <= highest:
        return f"has a band from {low:g} to {high:g} Hz; it must rise, within 0 to {highest:g} Hz"
    return None


def as_stored(answer: Json, trial: Trial[AnnotateSettings]) -> Json:
    """With the picture's range, or else with no trace of bands."""
    if axis := drawn_on(trial):
        return answer | {"shown_hz": [axis.low_hz, axis.high_hz]}
    return answer | {
        name: [{key: region[key] for key in region if key not in BAND} for region in answer[name]]
        for name in ("regions", "unlabelled")
        if name in answer
    }


def band_fields(region: Json) -> Json:
    """`low_hz` and `high_hz`, or nothing where it has no band."""
    return dict(zip(BAND, band_of(region) or (), strict=False))


def shown_columns(answer: Json) -> Json:
    """The range that the picture showed, without which an export could not repeat the score."""
    return dict(zip(("shown_low_hz", "shown_high_hz"), answer.get("shown_hz", ()), strict=False))


def overlap(trial: Trial[AnnotateSettings], answer: Json) -> float | None:
    axis = drawn_on(trial)
    assert axis
    return Comparison(trial.truth, answer["regions"], (axis.low_hz, axis.high_hz)).overlap


def simulated_band(person: SimulatedPerson, screen: Json, event: Json) -> Json:
    """Around the event's band. Where it has none, the person draws it anywhere."""
    if not screen.get("boxes"):
        return {}
    rng, axis = person.rng, FrequencyAxis(**screen["boxes"])
    if band := band_of(event):
        jitter = EDGE_JITTER * math.exp(-person.care / 2)
        heights = [rng.gauss(min(max(axis.share_of(hertz), 0), 1), jitter) for hertz in band]
    else:
        heights = [rng.random(), rng.random()]
    low = min(max(min(heights), 0), 1 - THINNEST)
    high = min(max(*heights, low + THINNEST), 1)
    inside = (min(max(round(axis.hertz_at(h), 1), axis.low_hz), axis.high_hz) for h in (low, high))
    return dict(zip(BAND, inside, strict=True))
