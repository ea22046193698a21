"""A sound file that is sliced like an array, so that only the part in use is in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray


class Frames:
    def __init__(self, file: soundfile.SoundFile) -> None:
        self._file = file
        self.rate: int = file.samplerate

    def __len__(self) -> int:
        return int(self._file.frames)

    def __getitem__(self, part: slice) -> NDArray[np.float32]:
        """[frames, channels]."""
        start, stop, _ = part.indices(len(self))
        self._file.seek(start)
        frames: NDArray[np.float32] = self._file.read(stop - start, "float32", always_2d=True)
        return frames


@contextmanager
def frames_of(path: Path) -> Iterator[Frames]:
    with path.open("rb") as opened, soundfile.SoundFile(opened.fileno(), closefd=False) as file:
        yield Frames(file)
