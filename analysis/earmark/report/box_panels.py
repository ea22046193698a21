"""For the scene player: each scene's boxes, on a small spectrogram where the audio is at hand."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.audio import decode, pictures
from earmark.audio.frequency_axis import FrequencyAxis
from earmark.audio.picture_style import ULTRASOUND_HZ, Style
from earmark.base import EarmarkError
from earmark.formats.regions import BAND, REGION
from earmark.report.listening import MAX_SECONDS

WIDTH, HEIGHT = 800, 200
HEADROOM = 1.15


def box_panels(data: Dataset, names: list[str]) -> dict[str, dict[str, Any]]:
    """By scene, for those that have a box.

    A box is [onset, offset, class, bottom, top, trial]. Heights are shares of the panel, and the
    truth's trial is null.
    """
    columns = ["stimulus", *REGION, *BAND]
    boxes = pd.concat([data.regions[[*columns, "trial"]], data.events[columns]])
    boxes = boxes[boxes["stimulus"].isin(names) & boxes["low_hz"].notna()]
    code = {label: index for index, label in enumerate(data.labels)}
    panels, left = {}, float(MAX_SECONDS)
    for name, own in boxes.groupby("stimulus"):
        top = HEADROOM * own["high_hz"].max()
        axis = FrequencyAxis(0, top, "mel" if top < HEADROOM * ULTRASOUND_HZ else "linear")
        picture, seconds = _picture(data.audio(str(name)), axis, left)
        left -= seconds
        panels[str(name)] = {
            "ticks": axis.ticks(),
            "picture": picture,
            "seconds": seconds,
            "boxes": [
                [round(onset, 3), round(offset, 3), code[label]]
                + [round(axis.share_of(hertz), 3) for hertz in band]
                + [None if pd.isna(trial) else int(trial)]
                for _, onset, offset, label, *band, trial in own.to_numpy().tolist()
            ],
        }
    return panels


def _picture(path: Path | None, axis: FrequencyAxis, longest: float) -> tuple[str | None, float]:
    """A data URL and the seconds that it covers. It is grey, so that the boxes' colours show."""
    try:
        if path is None or decode.probe(path).duration > longest:
            return None, 0
        samples, rate = decode.read(path, mix="stereo")
        style = Style.of(rate, high_hz=axis.high_hz, scale=axis.scale, colour_map="gray_r")
    except EarmarkError:  # the player says what is wrong with the file
        return None, 0
    image = base64.b64encode(pictures.spectrogram(samples, rate, WIDTH, HEIGHT, style)).decode()
    return f"data:image/webp;base64,{image}", len(samples) / rate
