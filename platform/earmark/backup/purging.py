"""The job that removes what is left of a withdrawn person's answers once their rows are gone."""

import os
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock

from earmark.backup import backups
from earmark.base import Progress
from earmark.collect import erasure
from earmark.deliverables import cleanup
from earmark.jobs.running import Postponed
from earmark.storage import scratch

# Other writers wait while the database is rewritten, so a large one is not rewritten often.
LARGE_BYTES = 20_000_000
BETWEEN_REWRITES_SECONDS = 600
# They also wait while a checkpoint waits for readers, so each try at one is short.
TRY_SECONDS, PATIENCE_SECONDS = 0.5, 8


def purge(since: float, progress: Progress) -> None:
    """`since` is when the rows were deleted. Each step is taken even if another fails."""
    with ExitStack() as last_first:
        last_first.callback(backups.purge_replaced)
        if connection.vendor == "sqlite":
            last_first.callback(rewrite_sqlite, Path(settings.DATABASES["default"]["NAME"]), since)
        last_first.callback(scratch.sweep)
        last_first.callback(cleanup.remove_orphans)
        last_first.callback(erasure.record_withdrawals)


def rewrite_sqlite(path: Path, since: float) -> None:
    """`secure_delete` misses the log, and the old copies of rows that have moved between pages."""
    with (
        FileLock(path.with_name("vacuumed.lock")),
        closing(sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA synchronous=FULL")
        is_rewritten = _vacuum(database, path, since)
        is_emptied = _empty_log(database)
    if not (is_rewritten and is_emptied):
        raise Postponed


def _vacuum(database: sqlite3.Connection, path: Path, since: float) -> bool:
    stamp = path.with_name("vacuumed")
    now, last = time.time(), stamp.stat().st_mtime if stamp.exists() else 0
    if last > since:
        return True
    if path.stat().st_size > LARGE_BYTES and now - last < BETWEEN_REWRITES_SECONDS:
        return False
    database.execute("VACUUM")
    stamp.touch()
    os.utime(stamp, (now, now))
    return True


def _empty_log(database: sqlite3.Connection) -> bool:
    """A reader, a writer or another checkpoint can each be in the way."""
    database.execute(f"PRAGMA busy_timeout={TRY_SECONDS * 1000:.0f}")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            return True
        time.sleep(TRY_SECONDS / 2)
    return False
