"""The scenes that the page can show and play, within a size that a browser opens at once."""

import base64
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.audio import decode, encode
from earmark.base import EarmarkError

MAX_SCENES = 100
MAX_SECONDS = 900
RATE = 22050
BITS = 10


def scenes(data: Dataset) -> list[str]:
    """The annotated scenes, or an even spread of them."""
    heard = data.stimuli["stimulus"][data.stimuli["stimulus"].isin(data.analysed["stimulus"])]
    picks = np.linspace(0, len(heard) - 1, min(len(heard), MAX_SCENES)).round().astype(int)
    return list(pd.Series(heard).iloc[picks])


def sounds(data: Dataset, names: list[str]) -> dict[str, dict[str, str]]:
    """For each scene, its audio as a data URL in `src`, or in `why` the reason for none."""
    found, left = {}, float(MAX_SECONDS)
    for name in names:
        path = data.audio(name)
        try:
            if path is None:
                found[name] = {"why": "This scene’s audio is not with the data."}
            elif (duration := decode.probe(path).duration) > left:
                found[name] = {"why": f"The page holds only {MAX_SECONDS // 60} minutes of audio."}
            else:
                left -= duration
                found[name] = {"src": _data_url(path)}
        except EarmarkError:
            found[name] = {"why": "This scene’s audio file cannot be read."}
    return found


def _data_url(path: Path) -> str:
    # FLAC encodes twenty times as fast as MP3, and at this depth is under half its usual size.
    samples, rate = decode.read(path, RATE)
    step = 2 ** float(np.ceil(np.log2(max(np.abs(samples).max(), 1e-6))) - (BITS - 1))
    encoded = encode.to_bytes(np.round(samples / step) * step, rate, "flac")
    return f"data:audio/flac;base64,{base64.b64encode(encoded).decode()}"
