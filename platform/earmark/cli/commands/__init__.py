"""One module a command, each exposing `command`. Their heavy imports are lazy."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy import django
lazy from django.db import connections
lazy from tqdm import tqdm

from earmark.base import Progress
lazy from earmark.db.upgrade import migrate

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.server.settings")
# Our matrices are small, and BLAS threads that spin on them take a core from other work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def open_site() -> None:
    """Start Django on the data folder, creating or upgrading its database."""
    django.setup()

    # The last to close SQLite folds its log into the main file.
    atexit.register(connections.close_all)
    migrate()


def collect_garbage_rarely() -> None:
    """A study's rows are millions of lasting objects, and sweeping them frees nothing."""
    gc.set_threshold(1_000_000)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    # A log file needs fewer lines than a terminal has frames.
    pause = 0.1 if sys.stderr.isatty() else 5
    with tqdm(desc=title, unit="", delay=0.3, mininterval=pause) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
