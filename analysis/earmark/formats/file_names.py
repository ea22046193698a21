"""Names for the files that are written for each recording."""

import hashlib
import re

MOST_BYTES = 240
"""File systems allow 255, and a suffix follows."""

# What Windows, macOS or Linux forbids, hides or drops.
_UNSAFE = re.compile(
    r'[\0-\x1f\x7f%/\\:*?"<>|]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE
)


def file_name(name: str) -> str:
    """A name that is safe as one file's. `urllib.parse.unquote` undoes all but a shortening."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name).encode(errors="replace")
    if len(safe) <= MOST_BYTES:
        return safe.decode()
    digest = hashlib.sha256(safe).hexdigest()[:10]
    return f"{safe[: MOST_BYTES - 11].decode(errors='ignore')}~{digest}"
