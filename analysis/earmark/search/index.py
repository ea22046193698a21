"""Everything that a search needs of a recording, in files that open at once by memory map."""

import json
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.base import EarmarkError
from earmark.search import noise_floor, patches, spectra
from earmark.search.embedding import DIMENSIONS, Embedding
from earmark.search.spectra import FRAME_SECONDS, QUICK_PER_FRAME, Filters, Floats, Spectra

VERSION = 2
FILTER_FILES = {
    "fine-filters": spectra.FINE_BANDS,
    "quick-filters": spectra.QUICK_BANDS,
    "mel-filters": spectra.MEL_BANDS,
}
SILENCE = 1e-4
"""A peak of -80 dBFS: no more than the dither of a 16-bit file."""


class Index:
    """A read-only view of a folder that `build_index` wrote. Searches and threads may share one."""

    def __init__(self, folder: Path, duration: float) -> None:
        def table(name: str, kind: type, *width: int) -> NDArray[Any]:
            return np.asarray(np.memmap(folder / name, kind, "r")).reshape(-1, *width)

        self.duration = duration
        self._fine = table("fine", np.uint8, spectra.FINE_BANDS)
        self._quick = table("quick", np.uint8, spectra.QUICK_BANDS)
        self._floor = table("floor", np.uint8, noise_floor.BANDS)
        self._peaks: Floats = table("peaks", np.float32)
        self._embedding = Embedding(table("embedding", np.float32, DIMENSIONS))
        self.frames = len(self._fine)
        self.mfcc: Floats = table("mfcc", np.float32, spectra.MFCC_COUNT)
        self.reference: Floats = table("reference", np.float32)
        self.patches: Floats = table("patches", np.float32, DIMENSIONS)
        self.activity: Floats = table("activity", np.float32)
        self.times = (np.arange(len(self.patches)) + 0.5) * patches.PATCH_SECONDS
        stored = [name for name in FILTER_FILES if (folder / name).exists()]
        self._filters = [table(name, np.float32, FILTER_FILES[name]) for name in stored]

    @property
    def filters(self) -> Filters:
        """For framing an example as the recording was, without a web process loading librosa.

        Indexes made by Earmark 0.1 do not hold them.
        """
        return Filters(*self._filters) if self._filters else spectra.mel_filters()

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        try:
            facts = json.loads((folder / "index.json").read_text())
            sizes = {name: (folder / name).stat().st_size for name in facts["bytes"]}
            if facts["version"] == VERSION and sizes == facts["bytes"]:
                return cls(folder, facts["duration"])
        except OSError, ValueError, KeyError:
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

    def floor(self, first: int, last: int) -> Spectra:
        """The steady background under these frames."""
        return noise_floor.under(self._floor, first, min(last, self.frames))

    def embed(self, sound: Spectra, floor: Spectra) -> tuple[Floats, Floats]:
        """The `patches` and `activity` that this sound would have in the recording."""
        described, activity = patches.describe(sound, floor, self.reference)
        return self._embedding(described), activity


def read_spectra(folder: Path, first: int, last: int) -> Spectra:
    """Read frames without a map, whose pages would add up over a long recording."""

    def read(name: str, rows: int, bands: int) -> Floats:
        size = rows * bands
        codes = np.fromfile(folder / name, np.uint8, (last - first) * size, offset=first * size)
        return spectra.decode(codes.reshape(-1, bands))

    fine = read("fine", 1, spectra.FINE_BANDS)
    return Spectra(fine, read("quick", QUICK_PER_FRAME, spectra.QUICK_BANDS))
