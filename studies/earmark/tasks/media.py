"""Makes the pictures that browsers get of each stimulus."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from earmark.audio import pictures
from earmark.audio.frames import frames_of
from earmark.base import EarmarkError
from earmark.tasks.drawings import Drawing, Sound

MAX_SCENE_SECONDS = 1800


def make_media(stimuli: Sequence[Sound], drawings: Sequence[Drawing], folder: Path) -> None:
    """Audio and pictures come from the same samples, so they cannot drift apart."""
    for stimulus in stimuli:
        if stimulus.duration > MAX_SCENE_SECONDS:
            raise EarmarkError(
                f"{stimulus.key} lasts {stimulus.duration:.0f} s, and this task takes up to "
                f"{MAX_SCENE_SECONDS} s. Cut it shorter, or use a `search` step."
            )
    for drawing in drawings:
        _check_fits(drawing, stimuli)
    (folder / "media").mkdir(exist_ok=True)

    def make(stimulus: Sound) -> None:
        for drawing in drawings:
            path = folder / drawing.file(stimulus.key)
            # Another of the study's tasks may have drawn it.
            if not path.exists():
                path.write_bytes(_drawn(drawing, stimulus, folder))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(make, stimuli))


def _drawn(drawing: Drawing, stimulus: Sound, folder: Path) -> bytes:
    width = drawing.width(stimulus)
    with frames_of(folder / "stimuli" / f"{stimulus.key}.wav") as frames:
        if drawing.is_spectrogram:
            return pictures.spectrogram(frames, frames.rate, width, style=drawing.style(stimulus))
        return pictures.peaks_json(frames, width)


def _check_fits(drawing: Drawing, stimuli: Sequence[Sound]) -> None:
    for stimulus in stimuli:
        try:
            drawing.style(stimulus)
        except EarmarkError as error:
            raise EarmarkError(f"{stimulus.key} cannot be drawn. {error}") from None
    # Among several rates, the lower are blank at the top, so that all can share one axis.
    rate, high_hz = max((s.rate for s in stimuli), default=0), drawing.picture.high_hz
    if rate and high_hz and high_hz > rate / 2:
        raise EarmarkError(
            f"The picture's `high_hz` is {high_hz:g}, but no stimulus holds anything above "
            f"{rate / 2:g} Hz, which is half of the highest sample rate."
        )
