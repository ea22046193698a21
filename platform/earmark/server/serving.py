"""Runs the web server, and a job worker beside it."""

import gc
import logging
import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces

from earmark.base import EarmarkError
from earmark.base.processes import leave_with_parent

logger = logging.getLogger(__name__)


def check_free(host: str, port: int) -> None:
    # granian shares a port with whoever has it already, which would split visitors between sites.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise EarmarkError(f"Cannot listen on {host}:{port}: {reason}. Try --port.") from None


def _use_batch_scheduling() -> None:
    """Else Linux switches to each thread as it is woken, and it only waits for the interpreter."""
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _application(target: str) -> Callable[..., Any]:
    leave_with_parent()
    _use_batch_scheduling()
    from earmark.server.wsgi import application

    # What is loaded by now stays for good, so the collector need not pause to look at it.
    gc.freeze()
    return application


def _work() -> None:
    import django

    leave_with_parent()
    # Participants come before reports.
    os.nice(10)
    django.setup()
    from earmark.jobs.worker import work

    work()


class _EmbeddedWorker(threading.Thread):
    """Keeps a job worker running until the server stops."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            process = multiprocessing.get_context("spawn").Process(target=_work)
            process.start()
            while process.is_alive() and not self.stopping.wait(0.2):
                pass
            process.terminate()
            process.join(2)
            process.kill()
            if not self.stopping.wait(1):
                logger.error("The job worker ended with code %s. Restarting it.", process.exitcode)


def serve(host: str, port: int, processes: int, with_worker: bool = True) -> None:
    from earmark.jobs.worker import start_chores, start_tidying

    if host not in ("127.0.0.1", "::1", "localhost") and not settings.PUBLIC_URL:
        logger.warning("Other machines are refused until EARMARK_URL gives this site's address.")
    connections.close_all()
    worker = _EmbeddedWorker()
    if with_worker:
        worker.start()
        # Here, and not in the worker: chores write often, and beside a heavy job at low priority
        # they would hold the database while participants wait.
        start_chores()
    start_tidying()
    try:
        Granian(
            "earmark.server.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            # Each thread has a connection, and PostgreSQL allows a hundred by default.
            blocking_threads=32 if connections["default"].vendor == "sqlite" else 8,
            blocking_threads_idle_timeout=600,
            backpressure=2048,
            backlog=4096,
            respawn_failed_workers=True,
            workers_kill_timeout=5,
            log_enabled=False,
        ).serve(target_loader=_application)
    finally:
        if with_worker:
            worker.stopping.set()
            worker.join()
