"""Reads zip files from users, within limits, and writes them."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from earmark.base import EarmarkError

MOST_BYTES = 50 * 10**9
MOST_ENTRIES = 500_000
MOST_EXPANSION = 100
ALWAYS_ALLOWED_BYTES = 10**8
DENSE = {".wav", ".flac", ".ogg", ".mp3", ".m4a", ".webp", ".png", ".jpg", ".mp4", ".npy"}


@contextmanager
def opened(file: Path | IO[bytes], name: str) -> Iterator[ZipFile]:
    """zipfile reads no more of an entry than its stated size, so those sizes bound the work."""
    size = file.stat().st_size if isinstance(file, Path) else file.seek(0, 2)
    try:
        with ZipFile(file) as archive:
            entries = archive.infolist()
            if len(entries) > MOST_ENTRIES:
                raise EarmarkError(f"{name} holds more than the limit of {MOST_ENTRIES} files.")
            if any(entry.flag_bits & 1 for entry in entries):
                raise EarmarkError(f"{name} has a password. Zip it again without one.")
            if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
                raise EarmarkError(f"{name} is not compressed the usual way. Zip it with Deflate.")
            limit = min(MOST_BYTES, max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * size))
            if (total := sum(entry.file_size for entry in entries)) > limit:
                raise EarmarkError(
                    f"{name} expands to {total // 10**6} MB; its limit is {limit // 10**6} MB."
                )
            if total > shutil.disk_usage(tempfile.gettempdir()).free:
                raise EarmarkError(f"There is no room on this disk for all that {name} holds.")
            yield archive
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise EarmarkError(f"{name} is not a whole zip file: {error}.") from None


def name_of(entry: ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without saying so, and zipfile then reads code page 437."""
    try:
        return (
            entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
        )
    except UnicodeError:
        return entry.filename


def extract(archive: ZipFile, entry: ZipInfo, path: Path) -> Path:
    """The caller chooses `path`: an entry's own name never reaches the disk."""
    with archive.open(entry) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy, 1 << 20)
    return path


def writing(path: Path) -> ZipFile:
    return ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)


def add(archive: ZipFile, path: Path, name: str) -> None:
    archive.write(path, name, ZIP_STORED if Path(name).suffix.lower() in DENSE else None)
