"""Stored files, by name. A name's content never changes, so any machine may keep a copy."""

import mimetypes
import shutil
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import NotARegularFileError, StaticFile

TYPES = {".flac": "audio/flac", ".webp": "image/webp", ".wav": "audio/wav"}


def publish(folder: Path, prefix: str) -> None:
    """Store every file below `folder` under `prefix/`."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                default_storage.save(f"{prefix}/{path.relative_to(folder).as_posix()}", File(file))


def local_file(name: str) -> Path:
    """A path on this machine that holds the stored file. It does not exist if the file does not."""
    return Path(default_storage.path(name))


def local_folder(prefix: str) -> Path:
    """A folder on this machine that holds every stored file under `prefix/`."""
    return Path(default_storage.path(prefix))


def remove(prefix: str) -> None:
    shutil.rmtree(default_storage.path(prefix), ignore_errors=True)


def send(request: HttpRequest, name: str, cache: str = "private, max-age=3600") -> HttpResponseBase:
    """Answer with a stored file, or with the range of it that was asked for."""
    kind = TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    headers = [("Content-Type", kind or "application/octet-stream"), ("Cache-Control", cache)]
    try:
        file = StaticFile(str(local_file(name)), [*headers, ("Accept-Ranges", "bytes")])
    except NotARegularFileError:
        raise Http404 from None
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(file, request)
    response.block_size = 1 << 18  # type: ignore[attr-defined]
    return response
