"""What every package shares. Nothing here imports a heavy library."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

Progress = Callable[[int, int], None]
"""Told (done, total) as long work goes on."""


class EarmarkError(Exception):
    """A fault in what a user gave us. The message names the cause and is shown as it is."""
