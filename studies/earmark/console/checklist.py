"""One line of the check before launch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Item:
    title: str
    value: str
    note: str = ""
    level: Literal["fine", "warning", "problem"] = "fine"
