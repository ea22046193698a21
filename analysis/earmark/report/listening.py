"""The scenes that the page can show and play, within a size that a browser opens at once."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soxr

from earmark.analysis.dataset import Dataset
from earmark.audio import decode, encode, playable
from earmark.base import EarmarkError

MAX_SCENES = 100
MAX_SECONDS = 900
RATE = 22050
BITS = 10
_USUAL_RATE = 48000


def scenes(data: Dataset) -> list[str]:
    """The annotated scenes, or an even spread of them."""
    heard = data.stimuli["stimulus"][data.stimuli["stimulus"].isin(data.analysed["stimulus"])]
    picks = np.linspace(0, len(heard) - 1, min(len(heard), MAX_SCENES)).round().astype(int)
    return list(pd.Series(heard).iloc[picks])


def sounds(data: Dataset, names: list[str]) -> dict[str, dict[str, Any]]:
    """For each scene, its audio as a data URL in `src`, or in `why` the reason for none.

    `slowed` says how many times as long as the scene that audio is, if it is longer.
    """
    found: dict[str, dict[str, Any]] = {}
    given = data.stimuli.set_index("stimulus").get("auto_slowdown", pd.Series()).dropna()
    left = float(MAX_SECONDS)
    full = {"why": f"The page holds only {MAX_SECONDS // 60} minutes of audio."}
    for name in names:
        if (path := data.audio(name)) is None:
            found[name] = {"why": "This scene’s audio is not with the data."}
            continue
        try:
            info = decode.probe(path)
            slowdown = int(float(given.get(name) or 1))
            if name not in given and info.rate > _USUAL_RATE and info.duration <= left:
                slowdown = playable.slowdown_of(path)  # an import does not say
            if (seconds := info.duration * slowdown) > left:
                found[name] = full
                continue
            left -= seconds
            found[name] = {"src": _data_url(path, info.rate, slowdown)}
            found[name] |= {"slowed": slowdown} if slowdown > 1 else {}
        except EarmarkError:
            found[name] = {"why": "This scene’s audio file cannot be read."}
    return found


def _data_url(path: Path, own_rate: int, slowdown: int) -> str:
    rate = min(_USUAL_RATE, playable.heard_rate(own_rate, slowdown))
    samples, _ = decode.read(path, rate * slowdown, "stereo")
    if rate > RATE and not _loses_sound(samples, smaller := soxr.resample(samples, rate, RATE)):
        samples, rate = smaller, RATE
    # FLAC encodes twenty times as fast as MP3, and at this depth is under half its usual size.
    step = 2 ** float(np.ceil(np.log2(max(np.abs(samples).max(), 1e-6))) - (BITS - 1))
    encoded = encode.to_bytes(np.round(samples / step) * step, rate, "flac")
    return f"data:audio/flac;base64,{base64.b64encode(encoded).decode()}"


def _loses_sound(whole: decode.Samples, smaller: decode.Samples) -> bool:
    """Whether some moment of the sound is nearly all too high for the lower rate."""
    moments = max(1, 10 * len(smaller) // RATE)

    def powers(samples: decode.Samples) -> Any:
        starts = np.arange(moments) * len(samples) // moments
        return np.add.reduceat(np.square(samples), starts).sum(axis=1) / len(samples)

    return not len(smaller) or bool((powers(smaller) < powers(whole) / 10).any())
