"""Stored files, by name. A name's content never changes, so any machine may keep a copy."""

import mimetypes
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import NotARegularFileError, StaticFile

from earmark.storage.disk import DiskStorage, files_below

TYPES = {".flac": "audio/flac", ".webp": "image/webp", ".wav": "audio/wav"}
OPEN_RANGE = re.compile(r"bytes=([0-9]{1,18})-")
LARGEST_PART = 2 << 20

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
    kind = TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    headers = [("Content-Type", kind or "application/octet-stream"), ("Cache-Control", cache)]
    start = OPEN_RANGE.fullmatch(request.META.get("HTTP_RANGE", ""))
    if start and kind and kind.startswith(("audio/", "video/")):
        # A player asks for all the rest and then stops reading, which would hold a thread.
        request.META["HTTP_RANGE"] += str(int(start[1]) + LARGEST_PART - 1)
    try:
        file = StaticFile(str(local_file(name)), [*headers, ("Accept-Ranges", "bytes")])
    except NotARegularFileError:
        raise Http404 from None
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(file, request)
    response.block_size = 1 << 18  # type: ignore[attr-defined]
    return response
