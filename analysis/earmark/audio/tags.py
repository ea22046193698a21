"""Finds where an MPEG stream's sound ends and the tags behind it begin."""

import re
from pathlib import Path

_FOOTER = 128
# The last bytes of each kind of tag give its length. ID3v1 is always 128 bytes.
_APE = re.compile(rb"APETAGEX.{4}(.{4}).{7}(.).{8}\Z", re.DOTALL)
_ID3V2 = re.compile(rb"3DI\x04..([\0-\x7f]{4})\Z", re.DOTALL)
_LYRICS3 = re.compile(rb"(\d{6})LYRICS200\Z")


def end_of_sound(path: Path) -> int:
    """The file's size in bytes, less its trailing tags, of which there may be several."""
    end = path.stat().st_size
    with path.open("rb") as file:
        while end > _FOOTER:
            file.seek(end - _FOOTER)
            length = _tag_length(file.read(_FOOTER))
            if not 0 < length < end:
                break
            end -= length
    return end


def _tag_length(footer: bytes) -> int:
    if ape := _APE.search(footer):
        header = 32 if ape[2][0] & 0x80 else 0
        return header + int.from_bytes(ape[1], "little")
    if id3 := _ID3V2.search(footer):
        return 20 + sum(byte << 7 * place for place, byte in enumerate(reversed(id3[1])))
    if lyrics := _LYRICS3.search(footer):
        return len(lyrics[0]) + int(lyrics[1])
    return _FOOTER if footer.startswith(b"TAG") else 0
