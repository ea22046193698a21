"""SQLite makes a waiting writer sleep and try again, so an unlucky one waits for seconds.

Here transactions queue on a file lock first, and the kernel wakes the next at once. SQLite's own
lock still guards the data.
"""

import fcntl
import os
import threading
from typing import Any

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


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's regular expression takes longer than a short statement does.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)  # type: ignore[misc, no-any-return]


class DatabaseWrapper(base.DatabaseWrapper):
    _line: _Line | None = None

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def _do(self, statement: str) -> None:
        with self.wrap_database_errors:
            self.connection.execute(statement)

    # Named by their depth, and not anew each time, so that SQLite compiles each statement once.
    def _savepoint(self, sid: str) -> None:
        self._do(f"SAVEPOINT s{len(self.savepoint_ids)}")

    def _savepoint_rollback(self, sid: str) -> None:
        self._do(f"ROLLBACK TO s{len(self.savepoint_ids)}")

    def _savepoint_commit(self, sid: str) -> None:
        self._do(f"RELEASE s{len(self.savepoint_ids)}")

    def _start_transaction_under_autocommit(self) -> None:
        name = str(self.settings_dict["NAME"])
        with _making_a_line:
            line = _lines.get(name) or _lines.setdefault(name, _Line(name))
        line.enter(self.settings_dict["OPTIONS"]["timeout"])
        self._line = line
        try:
            self._do("BEGIN IMMEDIATE")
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
