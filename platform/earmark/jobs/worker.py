"""A worker's life: it takes jobs from the database or from Redis, and does the periodic chores."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.db.models import Q
from django.utils.module_loading import import_string

from earmark.jobs import names
from earmark.jobs.running import OUTAGES, claim, reconnect_if_broken, run
from earmark.storage import files, scratch
lazy from earmark.jobs import redis_queue

logger = logging.getLogger(__name__)


def run_waiting(among: Q | None = None) -> None:
    while job := claim(among):
        run(job)


def _for_ever(task: Callable[[], object], pause: float) -> None:
    while True:
        time.sleep(pause)
        try:
            reconnect_if_broken()
            task()
        except (DatabaseError, InterfaceError, *OUTAGES) as error:
            logger.error("A worker is waiting for its database or storage: %s", error)
            time.sleep(1)
        except Exception:
            logger.exception("%s failed", task)


def repeat(task: Callable[[], object], seconds: float) -> None:
    """Call `task` in the background every few seconds, whatever it raises."""
    threading.Thread(target=_for_ever, args=(task, seconds), daemon=True).start()


def start_chores() -> None:
    """The small, frequent work, in the background."""
    for function, seconds in settings.PERIODIC_JOBS.items():
        repeat(import_string(function), seconds)
    if settings.REDIS_URL:
        repeat(redis_queue.send_again, 2)
    else:
        repeat(partial(run_waiting, Q(function__in=names.within(settings.URGENT_JOBS))), 0.5)


def start_tidying() -> None:
    """What each machine does for its own disk."""
    scratch.sweep()
    for task in (files.tidy, scratch.sweep, import_string(names.PURGE_THIS_MACHINE)):
        repeat(task, settings.TIDY_SECONDS)


def work() -> None:
    """Run jobs until Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        if settings.REDIS_URL:
            redis_queue.work()
        else:
            _for_ever(run_waiting, 0.1)
