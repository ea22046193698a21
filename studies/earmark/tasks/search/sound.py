"""Any stretch of a recording as a WAV file, cut on demand so that it matches its picture."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from earmark.base import EarmarkError
from earmark.http.api import Refusal
from earmark.storage import files
from earmark.tasks.search.models import Session
lazy from earmark.audio.decode import mixed_down, sound_file
lazy from earmark.audio.encode import to_pcm16

# Other formats cannot be entered at an exact sample, so they are first copied to FLAC.
SEEKABLE = {".wav", ".flac", ".aif", ".aiff", ".aifc"}
LONGEST_EXCERPT = 3600
# A player asks for "all the rest" and then reads slowly, which would hold a thread for an hour.
LARGEST_PART = 1 << 20
_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")


def stamp_of(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"


def original(session: Session) -> Path:
    if not session.stamp:
        return files.local_file(session.source)
    path = Path(session.source)
    if not path.is_file() or stamp_of(path) != session.stamp:
        raise Refusal("moved", f"{session.name} has moved or changed. Run `earmark search` again.")
    return path


def is_seekable(session: Session) -> bool:
    return Path(session.source).suffix.lower() in SEEKABLE


def playable(session: Session) -> Path:
    if is_seekable(session):
        return original(session)
    return files.local_file(f"{session.folder}/audio.flac")


class WavExcerpt:
    """The bytes of a mono 16-bit WAV file that is never written."""

    def __init__(self, path: Path, start: float, end: float) -> None:
        with sound_file(path) as file:
            self.path, rate, length = path, file.samplerate, file.frames
        self.first = round(start * rate)
        data = 2 * (min(round(end * rate), length) - self.first)
        if data <= 0 or end - start > LONGEST_EXCERPT:
            raise EarmarkError(f"Ask for up to {LONGEST_EXCERPT} s that lie inside the recording.")
        self.header = struct.pack(
            "<4sI8sIHHIIHH4sI",
            b"RIFF", 36 + data, b"WAVEfmt ", 16, 1, 1, rate, 2 * rate, 2, 16, b"data", data,
        )  # fmt: skip
        self.size = len(self.header) + data

    def read(self, start: int, stop: int) -> bytes:
        begin, end = (max(0, at - len(self.header)) for at in (start, stop))
        with sound_file(self.path) as file:
            file.seek(self.first + begin // 2)
            frames = file.read((end + 1) // 2 - begin // 2, dtype="float32", always_2d=True)
        data = to_pcm16(mixed_down(frames)).astype("<i2").tobytes()
        return self.header[start:stop] + data[begin % 2 :][: end - begin]

    def parts(self) -> Iterator[bytes]:
        for start in range(0, self.size, LARGEST_PART):
            yield self.read(start, min(start + LARGEST_PART, self.size))


def send(excerpt: WavExcerpt, wanted: str) -> HttpResponseBase:
    """`wanted` is the request's Range header."""
    size = excerpt.size
    headers = {"Content-Type": "audio/wav", "Accept-Ranges": "bytes"}
    asked = _RANGE.fullmatch(wanted)
    if not asked:
        whole = headers | {"Content-Length": str(size)}
        return StreamingHttpResponse(excerpt.parts(), headers=whole)
    start = int(asked[1])
    stop = min(int(asked[2] or size) + 1, size, start + LARGEST_PART)
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return HttpResponse(excerpt.read(start, stop), status=206, headers=headers)
