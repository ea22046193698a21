"""The site's scratch folders. They are in the data folder, where an erasure finds them."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from django.conf import settings

from earmark.base import scratch

PREFIX = "scratch-"
# Names a folder, outside the data folder, in which the same process had scratch.
ELSEWHERE = "elsewhere"


def folder() -> AbstractContextManager[Path]:
    _sweep_elsewhere()
    return scratch.scratch_in(settings.HOME, PREFIX)


@contextmanager
def also_in(parent: Path) -> Iterator[None]:
    """Have `sweep` look in `parent` too, should this process be killed outright."""
    with folder() as note:
        (note / ELSEWHERE).write_bytes(os.fsencode(parent.absolute()))
        yield


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """A folder from which a finished file can be renamed to `path`."""
    with also_in(path.parent), scratch.scratch_in(path.parent) as made:
        yield made


def sweep() -> None:
    _sweep_elsewhere()
    scratch.sweep(settings.HOME, PREFIX)


def _sweep_elsewhere() -> None:
    for note in settings.HOME.glob(f"{PREFIX}*/{ELSEWHERE}"):
        with suppress(FileNotFoundError):
            scratch.sweep(Path(os.fsdecode(note.read_bytes())))
