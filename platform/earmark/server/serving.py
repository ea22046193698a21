"""Runs the web server, and a job worker beside it."""

import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from typing import Any

from django.db import connections
from granian import Granian
from granian.constants import Interfaces

from earmark.base import EarmarkError


def check_free(host: str, port: int) -> None:
    # granian shares a port with whoever has it already, which would split visitors between sites.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise EarmarkError(f"Cannot listen on {host}:{port}: {reason}. Try --port.") from None


def _leave_with_parent() -> None:
    """A server killed outright must not leave processes that hold its port."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            while os.getppid() == parent.pid:
                threading.Event().wait(0.1)
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _application(target: str) -> Callable[..., Any]:
    _leave_with_parent()
    from earmark.server.wsgi import application

    return application


def _work() -> None:
    import django

    _leave_with_parent()
    django.setup()
    from earmark.jobs.worker import work

    # Participants come before reports.
    os.nice(10)
    work()


def serve(host: str, port: int, processes: int, with_worker: bool = True) -> None:
    connections.close_all()
    worker = multiprocessing.get_context("spawn").Process(target=_work)
    if with_worker:
        worker.start()
    try:
        Granian(
            "earmark.server.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            blocking_threads=4,
            backpressure=2048,
            backlog=4096,
            respawn_failed_workers=True,
            workers_kill_timeout=5,
            log_enabled=False,
        ).serve(target_loader=_application)
    finally:
        if with_worker:
            worker.kill()
