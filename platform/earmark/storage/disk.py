"""Storage in a folder. A file is whole, and on the disk itself, before anything can name it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

PARTIAL = ".earmark-partial"


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


@contextmanager
def written_whole(path: Path, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """A file that only its owner can read. It takes its name once it would survive a power cut."""
    _make_folder(path.parent)
    partial = (scratch or path.parent) / (secrets.token_hex(8) + PARTIAL)
    try:
        partial.touch(mode=0o600, exist_ok=False)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    _sync_folder(path.parent)


def files_below(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        yield from (Path(parent, name) for name in names if not name.endswith(PARTIAL))


def delete_tree(path: Path) -> None:
    if path.is_dir():
        # Another process may be deleting it too.
        while path.exists():
            with suppress(FileNotFoundError):
                shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class DiskStorage(FileSystemStorage):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def _save(self, name: str, content: File[bytes]) -> str:
        with written_whole(Path(self.path(name))) as file:
            file.writelines(content.chunks(1 << 20))
        return name

    def names(self, prefix: str) -> list[str]:
        found = files_below(Path(self.path(prefix)))
        return [path.relative_to(self.location).as_posix() for path in found]

    def folders(self, prefix: str) -> list[str]:
        return [path.name for path in Path(self.path(prefix)).glob("*/")]

    def local_file(self, name: str) -> Path:
        return Path(self.path(name))

    local_folder = local_file

    def remove(self, prefix: str) -> None:
        delete_tree(Path(self.path(prefix)))

    def tidy(self) -> None:
        """There are no copies to drop."""
