"""Build an index: frame the audio, follow its noise floor, then describe every patch."""

import json
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import numpy as np

from earmark.base import EarmarkError, Progress
from earmark.base.blas import one_blas_thread
from earmark.search import noise_floor, patches, spectra
from earmark.search.embedding import Embedding, interest
from earmark.search.index import FILTER_FILES, SILENCE, VERSION, Index, read_spectra
from earmark.search.patches import FRAMES_PER_PATCH
from earmark.search.spectra import RATE, Floats
lazy from earmark.audio import decode

SHORTEST_RECORDING = 1.0
_CHUNK = 64 * noise_floor.FRAMES_PER_STEP
_BLOCK_SECONDS = 10
_ROWS = 8192
_LOUDEST = 100  # A float file may pass full scale, but the stored spectra saturate.
_FRAMED = ("fine", "quick", "mfcc", "peaks")
_DERIVED = ("floor", "reference", "activity", "embedding", "patches")
_FILES = {*_FRAMED, *_DERIVED, *FILTER_FILES, "index.json"}

Share = Callable[[float], None]


def build_index(
    recording: Path | str, folder: Path | str, progress: Progress | None = None
) -> Index:
    """Index a recording into `folder`, which appears only once complete.

    The audio is read once, in blocks. An older index in `folder` is replaced.
    """
    recording, folder = Path(recording), Path(folder)
    if folder.is_file() or {path.name for path in folder.glob("*")} - _FILES:
        raise EarmarkError(f"{folder} holds other files. Give the index a folder of its own.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".indexing-") as scratch:
        draft = Path(scratch) / "index"
        draft.mkdir()
        duration = _write_tables(recording, draft, progress or (lambda done, total: None))
        sizes = {path.name: path.stat().st_size for path in draft.iterdir()}
        facts = {"version": VERSION, "duration": duration, "bytes": sizes}
        (draft / "index.json").write_text(json.dumps(facts))
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    return Index.open(folder)


def index_of(recording: Path) -> Index:
    """An index that lasts as long as it is used; an unchanged file is indexed only once."""
    try:
        stat = recording.stat()
    except OSError as error:
        raise EarmarkError(f"Cannot read {recording}: {error.strerror}.") from None
    return _passing_index(recording.resolve(), (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=4)
def _passing_index(recording: Path, _stamp: tuple[int, ...]) -> Index:
    # The maps outlive their files' names, and the disk space is freed with them.
    with tempfile.TemporaryDirectory(prefix="earmark-") as folder:
        return build_index(recording, Path(folder) / "index")


@one_blas_thread()
def _write_tables(recording: Path, folder: Path, progress: Progress) -> float:
    total = max(math.ceil(decode.probe(recording).duration), 1)

    def stage(start: float, end: float) -> Share:
        return lambda share: progress(int(total * (start + (end - start) * min(share, 1))), total)

    samples = _write_frames(recording, folder, total, stage(0, 0.6))
    frames = math.ceil(samples / spectra.HOP)
    floor, reference = _write_floor(folder, frames, stage(0.6, 0.7))
    _write_patches(folder, frames, floor, reference, stage(0.7, 0.99))
    progress(total, total)
    return samples / RATE


def _write_frames(recording: Path, folder: Path, seconds: float, report: Share) -> int:
    samples, loudest, filters = 0, 0.0, spectra.mel_filters()
    for name, weights in zip(FILTER_FILES, filters, strict=True):
        weights.tofile(folder / name)

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for block in decode.ahead(decode.blocks(recording, RATE, _BLOCK_SECONDS)):
            samples += len(block)
            yield block
            report(samples / RATE / seconds)

    with ExitStack() as stack:
        files = [stack.enter_context((folder / name).open("wb")) for name in _FRAMED]
        for powers, mfcc, peaks in spectra.analyse(counted(), filters):
            tables = spectra.encode(powers.fine), spectra.encode(powers.quick), mfcc, peaks
            for file, rows in zip(files, tables, strict=True):
                file.write(np.asarray(rows).tobytes())
            loudest = max(loudest, float(peaks.max()))
    if samples < SHORTEST_RECORDING * RATE:
        raise EarmarkError(
            f"{recording.name} is too short to search: it lasts {samples / RATE:.2f} s, "
            f"and at least {SHORTEST_RECORDING:g} s is needed."
        )
    if loudest <= SILENCE:
        raise EarmarkError(f"{recording.name} is silent, so there is nothing to search for in it.")
    if loudest > _LOUDEST:
        raise EarmarkError(
            f"{recording.name} has samples as large as {loudest:.0f}, where full scale is 1. "
            "Normalise it in an audio editor."
        )
    return samples


def _write_floor(folder: Path, frames: int, report: Share) -> tuple[spectra.Codes, Floats]:
    levels = []
    for first in range(0, frames, _CHUNK):
        levels.append(noise_floor.levels(read_spectra(folder, first, first + _CHUNK)))
        report(first / frames)
    floor, reference = noise_floor.follow(np.concatenate(levels))
    floor.tofile(folder / "floor")
    reference.tofile(folder / "reference")
    return floor, reference


def _write_patches(
    folder: Path, frames: int, floor: spectra.Codes, reference: Floats, report: Share
) -> None:
    scratch, activities = folder / "described", []
    with scratch.open("wb") as file:
        for first in range(0, frames, _CHUNK):
            start = max(first - patches.CONTEXT, 0)
            sound = read_spectra(folder, start, first + _CHUNK + patches.CONTEXT)
            under = noise_floor.under(floor, start, start + len(sound.fine))
            described, activity = patches.describe(sound, under, reference)
            skipped = (first - start) // FRAMES_PER_PATCH
            own = slice(skipped, skipped + _CHUNK // FRAMES_PER_PATCH)
            file.write(described[own].tobytes())
            activities.append(activity[own])
            report(first / frames)
    activity = np.concatenate(activities)
    activity.tofile(folder / "activity")

    def chunks() -> Iterator[Floats]:
        with scratch.open("rb") as file:
            while len(values := np.fromfile(file, np.float32, _ROWS * patches.WIDTH)):
                yield values.reshape(-1, patches.WIDTH)

    embedding = Embedding.fit(chunks(), interest(activity))
    embedding.matrix.tofile(folder / "embedding")
    with (folder / "patches").open("wb") as file:
        for chunk in chunks():
            file.write(embedding(chunk).tobytes())
    scratch.unlink()
