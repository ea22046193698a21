"""SQLite makes a waiting writer sleep and try again, so an unlucky one waits for seconds.

Here transactions queue on a file lock first, and the kernel wakes the next at once. SQLite's own
lock still guards the data.
"""

import fcntl
import os
import threading

from django.db import OperationalError
from django.db.backends.sqlite3 import base


class _Line:
    def __init__(self, database: str) -> None:
        self.threads = threading.Lock()
        self.processes = os.open(f"{database}-line", os.O_CREAT | os.O_RDWR, 0o600)

    def enter(self, timeout: float) -> None:
        if not self.threads.acquire(timeout=timeout):
            raise OperationalError("database is locked")
        try:
            fcntl.flock(self.processes, fcntl.LOCK_EX)
        except BaseException:
            self.leave()
            raise

    def leave(self) -> None:
        fcntl.flock(self.processes, fcntl.LOCK_UN)
        self.threads.release()


_lines: dict[str, _Line] = {}
_making_a_line = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _line: _Line | None = None

    def _start_transaction_under_autocommit(self) -> None:
        name = str(self.settings_dict["NAME"])
        with _making_a_line:
            line = _lines.get(name) or _lines.setdefault(name, _Line(name))
        line.enter(self.settings_dict["OPTIONS"]["timeout"])
        self._line = line
        try:
            with self.wrap_database_errors:
                self.connection.execute("BEGIN IMMEDIATE")
        except BaseException:
            self._leave()
            raise

    def _leave(self) -> None:
        if line := self._line:
            self._line = None
            line.leave()

    def _commit(self) -> None:
        # Django rolls back after a commit that fails.
        super()._commit()  # type: ignore[misc]
        self._leave()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._leave()
