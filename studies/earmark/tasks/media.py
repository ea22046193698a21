"""Makes the pictures that browsers get of each stimulus."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from earmark.audio import decode, pictures
from earmark.base import EarmarkError

MAX_SCENE_SECONDS = 1800
PEAKS = 4000


def make_media(durations: dict[str, float], shown: set[str], folder: Path) -> None:
    """Audio and pictures come from the same samples, so they cannot drift apart."""
    for key, duration in durations.items():
        if duration > MAX_SCENE_SECONDS:
            raise EarmarkError(
                f"{key} lasts {duration:.0f} s, and this task takes up to "
                f"{MAX_SCENE_SECONDS} s. Cut it shorter, or use a `search` step."
            )
    (folder / "media").mkdir(exist_ok=True)

    def make(key: str) -> None:
        samples, rate = decode.read(folder / "stimuli" / f"{key}.wav")
        made = {}
        widen = min(8, max(1, round(durations[key] / 20)))
        if "waveform" in shown:
            peaks = pictures.peaks(samples, PEAKS * widen).astype(float)
            made[".json"] = json.dumps(peaks.round(4).tolist(), separators=(",", ":")).encode()
        if "spectrogram" in shown:
            made[".webp"] = pictures.spectrogram(samples, rate, width=1600 * widen)
        for ending, content in made.items():
            (folder / "media" / f"{key}{ending}").write_bytes(content)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(make, durations))
