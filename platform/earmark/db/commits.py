"""Lets requests that arrive together share one wait for the disk.

SQLite commits one transaction at a time, and each waits for the disk. So a process's small writes
go to one thread, which runs all that are waiting in one transaction, each in a savepoint of its
own. No caller goes on until the commit has reached the disk. PostgreSQL does the like by itself.
"""

import threading
from collections.abc import Callable
from functools import partial, wraps
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, transaction

Given = ParamSpec("Given")
Result = TypeVar("Result")


class _Write:
    """As a `Future`, which takes several times as long to wait for."""

    result: Any = None
    error: Exception | None = None

    def __init__(self, work: Callable[[], Any]) -> None:
        self.work, self.unfinished = work, threading.Lock()
        self.unfinished.acquire()


_waiting = SimpleQueue[_Write]()
_started = threading.Lock()


def atomic(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """As `transaction.atomic`, for a quick function that may run on another thread."""

    @wraps(function)
    def committed(*args: Given.args, **kwargs: Given.kwargs) -> Result:
        return run(partial(function, *args, **kwargs))

    return committed


def run(work: Callable[[], Result]) -> Result:
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            return work()
    if _started.acquire(blocking=False):
        threading.Thread(target=_write_for_ever, daemon=True).start()
    _waiting.put(write := _Write(work))
    with write.unfinished:
        if write.error:
            raise write.error
        return cast(Result, write.result)


def _write_for_ever() -> None:
    while True:
        batch = [_waiting.get()]
        try:
            with transaction.atomic():
                batch += [_waiting.get() for _ in range(_waiting.qsize())]
                for write in batch:
                    _try(write)
        except Exception as error:
            for write in batch:
                write.error = error
        for write in batch:
            write.unfinished.release()


def _try(write: _Write) -> None:
    try:
        with transaction.atomic():
            write.result = write.work()
    except Exception as error:
        # On a full disk SQLite drops the whole transaction, with the writes before this one.
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.needs_rollback or not connection.connection.in_transaction:
            raise OperationalError(str(error)) from error
        write.error = error
