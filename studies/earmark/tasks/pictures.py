"""What a browser is told of a trial's picture."""

from typing import Any

from earmark.audio.frequency_axis import FrequencyAxis
from earmark.tasks.base import Json, Trial
from earmark.tasks.drawings import needs_zoom


def axis_of(trial: Trial[Any]) -> FrequencyAxis | None:
    """None where the trial shows no spectrogram."""
    drawing = trial.task.drawing(trial)
    return drawing.style(trial.stimulus).axis if drawing and drawing.is_spectrogram else None


def shown_picture(trial: Trial[Any], urls: list[str]) -> Json:
    """`urls` leads to each of the task's `media`."""
    shown: Json = {
        "visualization": "none",
        "peaks": None,
        "spectrogram": None,
        "frequency_axis": None,
        "frequency_ticks": [],
        "detail_levels": [],
        "needs_zoom": needs_zoom(trial.stimulus),
    }
    if not (drawing := trial.task.drawing(trial)):
        return shown
    url = urls[trial.task.media(trial).index(drawing.file(trial.stimulus.key))]
    shown |= {
        "visualization": drawing.kind,
        "spectrogram" if drawing.is_spectrogram else "peaks": url,
        "detail_levels": list(drawing.levels(trial.stimulus, trial.study.about)),
    }
    if axis := axis_of(trial):
        shown |= {"frequency_axis": vars(axis), "frequency_ticks": axis.ticks()}
    return shown
