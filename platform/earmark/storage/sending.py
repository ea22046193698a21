"""Answers a request with a file, or with a range of it."""

import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import http_date

TYPES = {".flac": "audio/flac", ".webp": "image/webp", ".wav": "audio/wav"}
ONE_RANGE = re.compile(r"bytes=(?=.*[0-9])([0-9]{0,18})-([0-9]{0,18})")
LARGEST_PART = 2 << 20
BLOCK = 1 << 18


def send_file(request: HttpRequest, path: Path, cache: str) -> HttpResponseBase:
    if not path.is_file():
        raise Http404
    stat = path.stat()
    size, changed = stat.st_size, int(stat.st_mtime)
    etag = f'"{changed:x}-{size:x}"'
    response = get_conditional_response(request, etag, changed) or _content(request, path, size)
    response["ETag"], response["Last-Modified"] = etag, http_date(changed)
    response["Cache-Control"], response["Accept-Ranges"] = cache, "bytes"
    return response


def _content(request: HttpRequest, path: Path, size: int) -> HttpResponseBase:
    kind = TYPES.get(path.suffix) or mimetypes.guess_type(path)[0] or "application/octet-stream"
    start, stop, headers = 0, size, {"Content-Type": kind}
    if asked := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        if first and last:
            stop = min(size, int(last) + 1)
        elif first and kind.startswith(("audio/", "video/")):
            # A player asks for all the rest and then stops reading, which would hold a thread.
            stop = min(size, start + LARGEST_PART)
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    blocks = () if request.method == "HEAD" else _blocks(path, start, stop)
    return StreamingHttpResponse(blocks, status=206 if asked else 200, headers=headers)


def _blocks(path: Path, start: int, stop: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        for at in range(start, stop, BLOCK):
            yield file.read(min(BLOCK, stop - at))
