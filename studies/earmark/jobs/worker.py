"""Claims jobs and runs them. A job whose heartbeat stops is taken by another worker."""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection
from django.db.models import F, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from earmark.base import EarmarkError
from earmark.jobs.models import Job

HEARTBEAT_SECONDS = 0.5
SILENCE = timedelta(seconds=20)
MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


def claim() -> Job | None:
    abandoned = Q(state=Job.State.RUNNING, heartbeat_at__lt=timezone.now() - SILENCE)
    free = Job.objects.filter(Q(state=Job.State.WAITING) | abandoned)
    for job in free.order_by("id")[:10]:
        if free.filter(id=job.id, attempts=job.attempts).update(
            state=Job.State.RUNNING, attempts=F("attempts") + 1, heartbeat_at=timezone.now()
        ):
            job.attempts += 1
            return job
    return None


def run(job: Job) -> None:
    ours = Job.objects.filter(id=job.id, attempts=job.attempts)
    finished = threading.Event()

    def progress(done: int, total: int) -> None:
        job.done, job.total = done, total

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                ours.update(heartbeat_at=timezone.now(), done=job.done, total=job.total)
            close_old_connections()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise EarmarkError(f"The worker stopped during each of {MAX_ATTEMPTS} tries.")
        result = import_string(job.function)(progress=progress, **job.arguments)
        ours.update(state=Job.State.DONE, result=result, done=job.total, total=job.total)
    except EarmarkError as error:
        ours.update(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("The job %s failed", job.key)
        ours.update(state=Job.State.FAILED, error=f"{type(error).__name__}: see the server's log.")
    finally:
        finished.set()


def run_waiting() -> None:
    while job := claim():
        run(job)


def _repeat(function: str, seconds: float) -> None:
    while True:
        time.sleep(seconds)
        try:
            import_string(function)()
        except Exception:
            logger.exception("%s failed", function)
        close_old_connections()


def work() -> None:
    for function, seconds in settings.PERIODIC_JOBS.items():
        threading.Thread(target=_repeat, args=(function, seconds), daemon=True).start()
    with suppress(KeyboardInterrupt):
        while True:
            try:
                run_waiting()
            except DatabaseError as error:
                logger.error("The database is unavailable: %s", error)
            close_old_connections()
            time.sleep(0.2)
