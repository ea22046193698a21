"""Mends the header of a WAV file that a recorder left unfinished or slightly wrong."""

import io
import re
import struct
from pathlib import Path
from typing import Any, BinaryIO

_SLIGHT = 1024
"""Bytes by which a size may be out: some recorders count the header, or pad the file."""
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_METADATA = re.compile(rb"LIST|id3 |ID3 |guan|wamd|cue |bext|iXML|_PMX|smpl")
_TAG = re.compile(rb"TAG|ID3[\2-\4]|APETAGEX")
_MOST_METADATA = 1 << 16


class _MendedWav(io.RawIOBase):
    """A file's sound behind a new header. That is RF64's, whose sizes may pass 4 GB."""

    def __init__(self, path: Path, format: bytes, start: int, size: int) -> None:
        chunks = b"fmt " + struct.pack("<I", len(format)) + format + b"data\xff\xff\xff\xff"
        sizes = struct.pack("<IQQQI", 28, 40 + len(chunks) + size, size, 0, 0)
        self._header = b"RF64\xff\xff\xff\xffWAVEds64" + sizes + chunks
        self._file, self._start = path.open("rb"), start
        self._position, self._length = 0, len(self._header) + size

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._length)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(0, min(len(buffer), self._length - self._position))
        content = self._header[self._position : self._position + count]
        self._file.seek(self._start + max(0, self._position - len(self._header)))
        content += self._file.read(count - len(content))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def close(self) -> None:
        self._file.close()
        super().close()


def mended_wav(path: Path) -> io.RawIOBase | None:
    """The file as it should have been written. None if it is right, cut short or no WAV."""
    end = path.stat().st_size
    with path.open("rb") as file:
        if not re.fullmatch(rb"(RIFF|RF64)....WAVE", file.read(12), re.DOTALL):
            return None
        chunks: dict[bytes, bytes] = {}
        unpadded = False
        while len(head := file.read(8)) == 8 and head[:4] != b"data":
            if not re.fullmatch(rb"[ -~]{4}", head[:4]):
                return None
            after = file.tell() + (size := int.from_bytes(head[4:], "little"))
            chunks[head[:4]] = file.read(min(size, _SLIGHT))
            file.seek(after)
            if size % 2 and _CHUNK_NAME.fullmatch(file.read(4)):
                unpadded = True
                file.seek(after)
            else:
                file.seek(after + size % 2)
        if len(head) < 8 or b"fmt " not in chunks:
            return None
        declared = int.from_bytes(chunks.get(b"ds64", b"")[8:16] or head[4:], "little")
        start = file.tell()
        size = _size_of_sound(file, start, declared, end)
    return _MendedWav(path, chunks[b"fmt "], start, size) if size != declared or unpadded else None


def _size_of_sound(file: BinaryIO, start: int, declared: int, end: int) -> int:
    spare = end - start - declared
    if spare < 0:
        if -spare > min(_SLIGHT, declared // 10):
            return declared
    elif (declared and spare < _SLIGHT) or _no_sound_follows(file, start + declared, end):
        return declared
    tail_start = file.seek(max(start, end - _MOST_METADATA))
    tail = file.read()
    for found in _METADATA.finditer(tail):
        if found.end() + 4 + int.from_bytes(tail[found.end() :][:4], "little") <= len(tail):
            return tail_start + found.start() - start
    return end - start


def _no_sound_follows(file: BinaryIO, position: int, end: int) -> bool:
    file.seek(position)
    head = file.read(9).removeprefix(b"\0")
    fits = int.from_bytes(head[4:8], "little") <= end - position
    if _TAG.match(head) or _METADATA.match(head) or (_CHUNK_NAME.match(head) and fits):
        return True
    file.seek(position)
    return not any(block.strip(b"\0") for block in iter(lambda: file.read(1 << 16), b""))
