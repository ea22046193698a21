"""Keeps indexes open and engines warm. They hold no labels, so any process can serve a search."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from earmark.storage import files
from earmark.tasks.search.models import Session
from earmark.tasks.search.switches import Switches
lazy from earmark.search import Index, Search

# An engine's memory grows with its recording, so both are limited.
MAX_ENGINES, MAX_SECONDS = 64, 48 * 3600

Example = Path | tuple[float, float]


@dataclass
class _Kept:
    example: Example
    seconds: float
    search: Search | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


_kept: dict[UUID, _Kept] = {}
_keeping = threading.Lock()


@lru_cache(maxsize=32)
def index_in(folder: str) -> Index:
    return Index.open(files.local_folder(f"{folder}/index"))


def _new_engine(session: Session, example: Example) -> Search:
    fitted = Switches(**session.switches).fitted_edges
    return Search(index_in(session.folder), example, session.method, fitted_edges=fitted)


@contextmanager
def borrow(session: Session, example: Example) -> Iterator[Search]:
    """This session's engine, with no feedback in it, for one thread at a time."""
    with _keeping:
        kept = _kept.pop(session.id, None)
        if not kept or kept.example != example:
            kept = _Kept(example, session.duration or 0)
        while _kept and (
            len(_kept) >= MAX_ENGINES
            or kept.seconds + sum(other.seconds for other in _kept.values()) > MAX_SECONDS
        ):
            del _kept[next(iter(_kept))]
        _kept[session.id] = kept
    with kept.lock:
        kept.search = kept.search or _new_engine(session, example)
        try:
            yield kept.search
        finally:
            kept.search.forget()


def release(session: Session) -> None:
    with _keeping:
        _kept.pop(session.id, None)
