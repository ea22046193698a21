"""Markdown in which an experimenter's words stay words."""

import re
from collections.abc import Mapping, Sequence


def escaped(text: str) -> str:
    """On one line."""
    text = re.sub(r"([\\`*_\[\]<>|~$&#])", r"\\\1", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", text)


def headed(paragraphs: Mapping[str, Sequence[str]], depth: int) -> list[str]:
    """Each heading, then its paragraphs."""
    return [
        block
        for heading, own in paragraphs.items()
        for block in (f"{'#' * depth} {heading}", *map(escaped, own))
    ]


def document(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks) + "\n"
