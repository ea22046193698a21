"""Stored files, by name. A name's content never changes, so any machine may keep a copy."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponseBase

from earmark.storage.disk import DiskStorage, files_below
from earmark.storage.sending import send_file

# Or a BucketStorage, which has the same methods.
_storage = cast(DiskStorage, default_storage)


def store(paths: dict[str, Path]) -> None:
    """Store each file under its name. When this returns, the database may name them."""

    def save(name: str) -> None:
        with paths[name].open("rb") as file:
            _storage.save(name, File(file))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, paths))


def publish(folder: Path, prefix: str) -> None:
    """Store every file below `folder` under `prefix/`."""
    store({Path(prefix, path.relative_to(folder)).as_posix(): path for path in files_below(folder)})


def names(prefix: str = "") -> list[str]:
    """The names of the files below `prefix/`."""
    return _storage.names(prefix)


def folders(prefix: str) -> list[str]:
    """The names, without `prefix/`, of the folders directly below it."""
    return _storage.folders(prefix)


def local_file(name: str) -> Path:
    """A path on this machine that holds the stored file. It does not exist if the file does not."""
    return _storage.local_file(name)


def local_folder(prefix: str) -> Path:
    """A folder on this machine that holds every stored file under `prefix/`."""
    return _storage.local_folder(prefix)


def remove(prefix: str) -> None:
    """Erase the file of this name, or every file below it."""
    if not prefix.strip("/"):
        raise ValueError("An empty prefix would erase every stored file.")
    _storage.remove(prefix)


def tidy() -> None:
    """Drop this machine's copies of files that are erased or long unread."""
    _storage.tidy()


def send(request: HttpRequest, name: str, cache: str = "private, max-age=3600") -> HttpResponseBase:
    """Answer with a stored file, or with the range of it that was asked for."""
    return send_file(request, local_file(name), cache)
