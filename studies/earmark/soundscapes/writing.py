"""WAV files of any length, and an output folder that is never left half made."""

import json
import shutil
import tempfile
import wave
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from earmark.audio.decode import Samples
from earmark.audio.encode import to_pcm16
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.soundscapes.layouts import MANIFEST

Listener = Callable[[Samples, int], None]
"""Told each block of a stimulus, with its rate, as it is written."""

_LARGEST_WAV = 2**32 - 2**16


@contextmanager
def wav_writer(
    path: Path, rate: int, length: int, bits: int = 16, channels: int = 1
) -> Iterator[Callable[[Samples], None]]:
    """A function that appends samples. Past 4 GB the file is RF64, WAV's large form."""
    large = length * channels * bits // 8 >= _LARGEST_WAV
    if bits == 16 and not large:
        # libsndfile waits for the disk as it closes a file, which takes longer than mixing it.
        with path.open("wb") as stream, wave.open(stream, "wb") as plain:
            plain.setparams((channels, 2, rate, length, "NONE", ""))
            yield lambda samples: plain.writeframesraw(to_pcm16(samples).tobytes())
        return
    format = "RF64" if large else "WAV"
    try:
        with soundfile.SoundFile(path, "w", rate, channels, f"PCM_{bits}", format=format) as file:
            yield lambda samples: file.write(to_pcm16(samples) if bits == 16 else samples)
    except soundfile.LibsndfileError as error:
        raise EarmarkError(f"{path} cannot be written. Is the disk full?") from error


def write_wav(
    path: Path, blocks: Iterable[Samples], rate: int, length: int, bits: int = 16
) -> None:
    with wav_writer(path, rate, length, bits) as write:
        for block in blocks:
            write(block)


def require_space(folder: Path, size: float) -> None:
    free = shutil.disk_usage(folder).free
    if size > free:
        raise EarmarkError(
            f"The audio needs {size / 1e9:.1f} GB, and its disk has {free / 1e9:.1f} GB free."
        )


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder to write in, whose files replace any earlier set in `out` once all are made.

    Other files in `out` are never touched.
    """
    if out.exists() and not out.is_dir():
        raise EarmarkError(f"{out} is a file. Name a folder for the stimuli.")
    home = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    with tempfile.TemporaryDirectory(prefix=".generating-", dir=home) as temporary:
        stage = Path(temporary, "set")
        stage.mkdir()
        yield stage
        made = sorted(p.relative_to(stage).as_posix() for p in stage.rglob("*") if p.is_file())
        (stage / MANIFEST).write_text(json.dumps(made))
        if out.exists():
            _replace(out, stage, made)
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            stage.rename(out)


def _replace(out: Path, stage: Path, made: list[str]) -> None:
    manifest = out / MANIFEST
    earlier = set(json.loads(manifest.read_text())) if manifest.exists() else set()
    earlier = {name for name in earlier if (out / name).resolve().is_relative_to(out.resolve())}
    if others := [name for name in made if name not in earlier and (out / name).exists()]:
        raise EarmarkError(f"{out} already has {few(others, 3)}. Choose another folder.")
    for name in earlier:
        (out / name).unlink(missing_ok=True)
    for folder in sorted({up for name in earlier for up in Path(name).parents[:-1]}, reverse=True):
        if (out / folder).is_dir() and not any((out / folder).iterdir()):
            (out / folder).rmdir()
    for name in (MANIFEST, *made):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).replace(out / name)
