"""Names for the files that are written for each recording."""

from urllib.parse import quote


def file_name(name: str) -> str:
    """A name that is safe as one file's, and that `urllib.parse.unquote` turns back."""
    quoted = quote(name, safe=" ")
    return "%2E" + quoted[1:] if quoted.startswith(".") else quoted
