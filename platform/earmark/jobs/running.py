"""Claims a job and runs it. A job whose heartbeat stops is free for another worker."""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import (
    DatabaseError,
    InterfaceError,
    OperationalError,
    close_old_connections,
    connection,
    transaction,
)
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from earmark.base import EarmarkError
from earmark.jobs.models import Job
from earmark.jobs.names import NEVER_GIVEN_UP, path_of

PROGRESS_SECONDS = 0.5
MAX_ATTEMPTS = 3
OUTAGES = (InterfaceError, OperationalError, ConnectionError)

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """This worker was silent for so long that another has the job now."""


class Postponed(Exception):
    """A job that is never given up cannot finish yet, and nothing is wrong."""


def free_jobs() -> QuerySet[Job]:
    # The database's clock, since the workers' clocks may differ.
    silent = Q(heartbeat_at__lt=Now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS))
    return Job.objects.filter(Q(state=Job.State.WAITING) | Q(silent, state=Job.State.RUNNING))


def claim(among: Q | None = None) -> Job | None:
    free = free_jobs().filter(among or Q())
    for number, attempts in free.order_by("id").values_list("id", "attempts")[:10]:
        if free.filter(id=number, attempts=attempts).update(
            state=Job.State.RUNNING,
            attempts=F("attempts") + 1,
            heartbeat_at=Now(),
            worker=f"{socket.gethostname()[:80]}:{os.getpid()}",
        ):
            return Job.objects.filter(id=number).first()
    return None


def reconnect_if_broken() -> None:
    with suppress(*OUTAGES):
        if transaction.get_autocommit():
            close_old_connections()


class _Heartbeat(threading.Thread):
    """Tells the database that the job is alive, and how far it is."""

    def __init__(self, job: Job) -> None:
        super().__init__(daemon=True)
        self.job, self.stopped, self.superseded = job, threading.Event(), False

    def progress(self, done: int, total: int) -> None:
        if self.superseded:
            raise Superseded
        self.job.done, self.job.total = done, total

    def run(self) -> None:
        job, told, due = self.job, (0, 0), 0.0
        row = Job.objects.filter(id=job.id)
        while not self.stopped.wait(PROGRESS_SECONDS):
            if told == (job.done, job.total) and time.monotonic() < due:
                continue
            told, due = (job.done, job.total), time.monotonic() + settings.JOB_SILENCE_SECONDS / 8
            with suppress(DatabaseError, InterfaceError):
                ours = row.filter(attempts=job.attempts, state=Job.State.RUNNING)
                is_ours = ours.update(heartbeat_at=Now(), done=job.done, total=job.total)
                if not (is_ours or self.stopped.is_set()):
                    self.superseded = row.filter(attempts__gt=job.attempts).exists()
            reconnect_if_broken()
        connection.close()


def run(job: Job) -> None:
    ours, heartbeat = Job.objects.filter(id=job.id, attempts=job.attempts), _Heartbeat(job)
    persists = job.function in NEVER_GIVEN_UP
    retried: tuple[type[Exception], ...] = (Exception,) if persists else (Superseded, *OUTAGES)
    heartbeat.start()
    try:
        if job.attempts > MAX_ATTEMPTS and not persists:
            raise EarmarkError(f"The work was cut short on each of {MAX_ATTEMPTS} tries.")
        result = import_string(path_of(job.function))(progress=heartbeat.progress, **job.arguments)
        ours.update(state=Job.State.DONE, result=result, done=job.total, total=job.total)
    except retried as error:
        # With its heartbeat stopped, the job is tried again once things have had time to recover.
        if not isinstance(error, Postponed):
            logger.error("The job %s was cut short: %r", job.key, error)
    except EarmarkError as error:
        ours.update(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("The job %s failed", job.key)
        cause = getattr(error, "strerror", None) or type(error).__name__
        ours.update(state=Job.State.FAILED, error=f"{cause}: see the server's log.")
    except KeyboardInterrupt:
        ours.update(state=Job.State.WAITING, attempts=job.attempts - 1)
        raise
    finally:
        heartbeat.stopped.set()


def run_on_commit(function: str, key: str, **arguments: object) -> None:
    """Run a job in this process when the transaction commits. A worker takes over if that fails."""
    job = Job.objects.create(
        function=function, key=key, arguments=arguments, state=Job.State.RUNNING, attempts=1
    )
    transaction.on_commit(lambda: run(job))
