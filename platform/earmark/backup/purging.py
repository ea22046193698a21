"""The job that removes what is left of a withdrawn person's answers once their rows are gone."""

import os
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from earmark.backup import backups
from earmark.base import Progress
from earmark.collect import erasure
from earmark.deliverables import cleanup
from earmark.jobs.running import Postponed
from earmark.storage import scratch

# Other writers wait while the database is rewritten, so a large one is not rewritten often.
LARGE_BYTES = 20_000_000
BETWEEN_REWRITES_SECONDS = 600
# They also wait while a checkpoint waits for readers.
PATIENCE_SECONDS = 2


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
    stamp = path.with_name("vacuumed")
    now, last = time.time(), stamp.stat().st_mtime if stamp.exists() else 0
    too_soon = path.stat().st_size > LARGE_BYTES and now - last < BETWEEN_REWRITES_SECONDS
    with closing(sqlite3.connect(path, PATIENCE_SECONDS, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous=FULL")
        if last < since and not too_soon:
            database.execute("VACUUM")
            stamp.touch()
            os.utime(stamp, (now, now))
            last = now
        is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy or last < since:
        raise Postponed
