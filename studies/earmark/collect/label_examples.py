"""Prepares the example sound of each label."""

import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from earmark.audio import decode, encode, loudness, playable
from earmark.base import EarmarkError
from earmark.collect.screening_sounds import RATE, level_of
from earmark.design import StudyFile
from earmark.soundscapes.examples import example_files


def make_examples(design: StudyFile, work: Path, a_stimulus: Path) -> None:
    """Write `examples/N.flac`, in the order of the labels, each about as loud as the stimuli."""
    if not (files := example_files(design)):
        return
    level = level_of(a_stimulus)
    (work / "examples").mkdir()

    def make(place: int, name: str) -> None:
        # Slowed as a stimulus would be, so that the two sound alike.
        path, slowdown = design.folder / name, design.task.slowdown
        slowdown = playable.slowdown_of(path) if slowdown == "auto" else slowdown
        samples, _ = decode.read(path, RATE * slowdown, "mono")
        measured = loudness.integrated(samples, RATE)
        if not math.isfinite(measured):
            raise EarmarkError(f"The example {name} is silent, or too high to be heard.")
        gain = min(10 ** ((level - measured) / 20), 0.98 / np.abs(samples).max())
        (work / "examples" / f"{place}.flac").write_bytes(encode.to_bytes(samples * gain, RATE))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(make, range(len(files)), files))
    # A copy of the study, made in the console, is built from these.
    for name in set(files):
        (work / "assets" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(design.folder / name, work / "assets" / name)
