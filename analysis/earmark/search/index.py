"""Everything that a search needs of a recording, in files that open at once by memory map."""

import json
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.base import EarmarkError, Progress
from earmark.search import spectra
from earmark.search.spectra import FRAME_SECONDS, QUICK_PER_FRAME, RATE, Floats, Spectra

VERSION = 1
SHORTEST_RECORDING = 1.0
_TABLES = {
    "fine": (np.uint8, spectra.FINE_BANDS),
    "quick": (np.uint8, spectra.QUICK_BANDS),
    "mfcc": (np.float32, spectra.MFCC_COUNT),
    "peaks": (np.float32, 1),
}


class Index:
    """A read-only view of a folder that `build_index` wrote. Searches and threads may share one."""

    SILENCE = 1e-4
    """A peak of -80 dBFS: no more than the dither of a 16-bit file."""

    def __init__(self, folder: Path, duration: float) -> None:
        self.duration = duration
        self._fine, self._quick = _table(folder, "fine"), _table(folder, "quick")
        self._peaks: Floats = _table(folder, "peaks")[:, 0]
        self.mfcc: Floats = _table(folder, "mfcc")
        self.frames = len(self._fine)

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        try:
            facts = json.loads((folder / "index.json").read_text())
            sizes = {name: (folder / name).stat().st_size for name in facts["bytes"]}
            if facts["version"] == VERSION and sizes == facts["bytes"]:
                return cls(folder, facts["duration"])
        except (OSError, ValueError, KeyError):
            pass
        raise EarmarkError(f"{folder} holds no usable search index. Index the recording again.")

    def peaks(self, count: int, start: float = 0, end: float | None = None) -> Floats:
        """The largest magnitude in each of `count` equal parts of a span, to the nearest 11 ms."""
        edges = np.linspace(start, self.duration if end is None else end, count + 1)
        rows = np.clip(edges * QUICK_PER_FRAME / FRAME_SECONDS, 0, len(self._peaks) - 1).astype(int)
        return np.maximum.reduceat(self._peaks[: rows[-1] + 1], rows[:-1])

    def spectra(self, first: int, last: int) -> Spectra:
        quick = self._quick[first * QUICK_PER_FRAME : last * QUICK_PER_FRAME]
        return Spectra(spectra.decode(self._fine[first:last]), spectra.decode(quick))


def build_index(
    recording: Path | str, folder: Path | str, progress: Progress | None = None
) -> Index:
    """Index a recording into `folder`, which appears only once complete.

    The audio is read once, in blocks. An older index in `folder` is replaced.
    """
    recording, folder = Path(recording), Path(folder)
    if folder.exists() and not (folder / "index.json").exists() and any(folder.glob("*")):
        raise EarmarkError(f"{folder} holds other files. Give the index a folder of its own.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".indexing-") as scratch:
        draft = Path(scratch) / "index"
        draft.mkdir()
        duration = _write_frames(recording, draft, progress or (lambda done, total: None))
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


def _table(folder: Path, name: str) -> NDArray[Any]:
    kind, width = _TABLES[name]
    return np.asarray(np.memmap(folder / name, kind, "r")).reshape(-1, width)


def _write_frames(recording: Path, folder: Path, progress: Progress) -> float:
    from earmark.audio import decode

    total = max(math.ceil(decode.probe(recording).duration), 1)
    samples, loudest = 0, 0.0

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for block in decode.blocks(recording, RATE):
            samples += len(block)
            yield block
            progress(min(samples // RATE, total - 1), total)

    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in _TABLES}
        for (fine, quick), peaks in spectra.analyse(counted()):
            files["fine"].write(spectra.encode(fine).tobytes())
            files["quick"].write(spectra.encode(quick).tobytes())
            files["mfcc"].write(spectra.mfcc(fine).tobytes())
            files["peaks"].write(peaks.tobytes())
            loudest = max(loudest, float(peaks.max()))
    if samples < SHORTEST_RECORDING * RATE:
        raise EarmarkError(
            f"{recording.name} is too short to search: it lasts {samples / RATE:.2f} s, "
            f"and at least {SHORTEST_RECORDING:g} s is needed."
        )
    if loudest <= Index.SILENCE:
        raise EarmarkError(f"{recording.name} is silent, so there is nothing to search for in it.")
    progress(total, total)
    return samples / RATE
