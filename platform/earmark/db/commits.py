"""Lets requests that arrive together share one wait for the disk.

SQLite commits one transaction at a time, and each waits for the disk. So a process's small writes
go to one thread, which runs all that are waiting in one transaction, each in a savepoint of its
own. No caller goes on until the commit has reached the disk. PostgreSQL does the like by itself.

A write waits LOCK_WAIT_SECONDS for a lock. Once one has given up, the next do not wait for the same
holder again: they would take up every thread of the server.
"""

import threading
import time
from collections.abc import Callable
from functools import partial, wraps
from queue import SimpleQueue
from typing import Any, cast

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, transaction

from earmark.db.locks import is_locked, limit_wait

# A longer wait of SQLite's own backs off to 100 ms between tries, and loses to busier processes.
RETRY_SECONDS = 0.003


class _Write:
    """As a `Future`, which takes several times as long to wait for."""

    result: Any = None
    error: Exception | None = None

    def __init__(self, work: Callable[[], Any]) -> None:
        self.work, self.unfinished = work, threading.Lock()
        self.unfinished.acquire()


_waiting = SimpleQueue[_Write]()
_started = threading.Lock()
_failed_at = float("-inf")


def atomic[**Given, Result](function: Callable[Given, Result]) -> Callable[Given, Result]:
    """As `transaction.atomic`, for a quick function that may run on another thread."""

    @wraps(function)
    def committed(*args: Given.args, **kwargs: Given.kwargs) -> Result:
        return run(partial(function, *args, **kwargs))

    return committed


def run[Result](work: Callable[[], Result]) -> Result:
    if not transaction.get_autocommit():
        with transaction.atomic():
            return work()
    if connections[DEFAULT_DB_ALIAS].vendor != "sqlite":
        return _run_on_postgresql(work)
    if _started.acquire(blocking=False):
        threading.Thread(target=_write_for_ever, daemon=True).start()
    _waiting.put(write := _Write(work))
    with write.unfinished:
        if write.error:
            raise write.error
        return cast(Result, write.result)


def _run_on_postgresql[Result](work: Callable[[], Result]) -> Result:
    global _failed_at
    try:
        with transaction.atomic():
            if time.monotonic() < _failed_at + settings.LOCK_WAIT_SECONDS:
                with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
                    cursor.execute("SET LOCAL lock_timeout = '50ms'")
            return work()
    except OperationalError:
        _failed_at = time.monotonic()
        raise


def _write_for_ever() -> None:
    while True:
        batch = [_waiting.get()]
        deadline = time.monotonic() + settings.LOCK_WAIT_SECONDS
        while error := _commit(batch):
            if time.monotonic() > deadline:
                _finish(batch + _take_waiting(), error)
                batch = []
                time.sleep(0.02)
        _finish(batch)


def _take_waiting() -> list[_Write]:
    return [_waiting.get() for _ in range(_waiting.qsize())]


def _finish(batch: list[_Write], error: Exception | None = None) -> None:
    for write in batch:
        write.error = error or write.error
        write.unfinished.release()


def _commit(batch: list[_Write]) -> Exception | None:
    """Adds all that are waiting to `batch`, and runs it. Gives the error if it is locked out."""
    begun = False
    try:
        limit_wait(connections[DEFAULT_DB_ALIAS], RETRY_SECONDS)
        with transaction.atomic():
            begun = True
            batch += _take_waiting()
            for write in batch:
                _try(write)
    except Exception as error:
        if not begun and is_locked(error):
            return error
        for write in batch:
            write.error = error
    return None


def _try(write: _Write) -> None:
    try:
        with transaction.atomic():
            write.result = write.work()
    except OperationalError:
        raise
    except Exception as error:
        # On a full disk SQLite drops the whole transaction, with the writes before this one.
        if transaction.get_rollback():
            raise
        write.error = error
