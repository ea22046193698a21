"""Lets requests that arrive together share one wait for the disk.

SQLite commits one transaction at a time, and each waits for the disk. So a process's small writes
go to one thread, which runs all that are waiting in one transaction, each in a savepoint of its
own. No caller goes on until the commit has reached the disk. PostgreSQL does the like by itself.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from django.db import OperationalError, connection, transaction

Given = ParamSpec("Given")
Result = TypeVar("Result")
Write = tuple[Callable[[], Any], Future[Any]]

_waiting = SimpleQueue[Write]()
_started = threading.Lock()


def atomic(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """As `transaction.atomic`, for a quick function that may run on another thread."""

    @wraps(function)
    def committed(*args: Given.args, **kwargs: Given.kwargs) -> Result:
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            with transaction.atomic():
                return function(*args, **kwargs)
        if _started.acquire(blocking=False):
            threading.Thread(target=_write_for_ever, daemon=True).start()
        outcome = Future[Result]()
        _waiting.put((partial(function, *args, **kwargs), outcome))
        return outcome.result()

    return committed


def _write_for_ever() -> None:
    while True:
        batch = [_waiting.get()]
        try:
            with transaction.atomic():
                batch += [_waiting.get() for _ in range(_waiting.qsize())]
                reports = [_try(*write) for write in batch]
        except Exception as error:
            reports = [partial(outcome.set_exception, error) for _, outcome in batch]
        for report in reports:
            report()


def _try(work: Callable[[], Any], outcome: Future[Any]) -> Callable[[], None]:
    """Gives what to tell the caller, if the commit succeeds."""
    try:
        with transaction.atomic():
            return partial(outcome.set_result, work())
    except Exception as error:
        # On a full disk SQLite drops the whole transaction, with the writes before this one.
        if connection.needs_rollback or not connection.connection.in_transaction:
            raise OperationalError(str(error)) from error
        return partial(outcome.set_exception, error)
