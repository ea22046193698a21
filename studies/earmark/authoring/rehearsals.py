"""Previews, and rehearsals by people or by simulated people. None takes a real place."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.wsgi import get_wsgi_application
from django.db import connection
from pydantic import BaseModel, Field

from earmark.authoring import study_jobs
from earmark.base import EarmarkError, Progress
from earmark.collect import admission, studies
from earmark.collect.models import Mode, Study, new_seed
from earmark.http.api import Refusal
from earmark.jobs import queue
from earmark.monitoring.roster import built
from earmark.recruit.services import recruiter_of
lazy from earmark.simulation.crowd import Crowd

SIMULATED_AT_ONCE = 2


class Simulation(BaseModel):
    participants: int = Field(ge=1, le=100_000, description="How many simulated people arrive.")
    dropout: float = Field(0, ge=0, le=1, description="The share who leave part of the way.")


def _path(study: Study, signed: str) -> str:
    return f"{recruiter_of(study).path}?{urlencode({admission.PASS: signed})}"


def preview_path(study: Study, cell: int) -> str:
    count = len(built(study).design.cells())
    if not 0 <= cell < count:
        raise Refusal("not_found", f"The cells of {study} are numbered 0 to {count - 1}.", 404)
    return _path(study, admission.make_pass(study, Mode.PREVIEW, cell=cell))


def rehearsal_path(study: Study) -> str:
    built(study)
    return _path(study, admission.make_pass(study, Mode.REHEARSAL))


def request(study: Study, wanted: Simulation) -> None:
    built(study)
    key = study_jobs.key_of(study, "rehearse")
    queue.enqueue("rehearse", key, study_id=study.id, **wanted.model_dump())


def clear(study: Study) -> None:
    if study_jobs.is_busy(study, "rehearse"):
        raise Refusal("busy", "Simulated people are taking part. Clear it when they are done.")
    studies.clear_rehearsal(study)


def simulate(study_id: int, participants: int, dropout: float, progress: Progress) -> Any:
    study = Study.objects.get(id=study_id)
    params = {admission.PASS: admission.make_pass(study, Mode.REHEARSAL, simulated=True)}
    with _own_server() as url:
        crowd = Crowd(url, study.name, params, dropout, new_seed())
        outcome = crowd.send(participants, SIMULATED_AT_ONCE, progress)
    if crowd.problems:
        raise EarmarkError(f"A simulated person was refused: {crowd.problems[0]}")
    return outcome


class _QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def _own_server() -> Iterator[str]:
    """The real API on loopback: a worker may have no way to reach the web processes."""
    site = get_wsgi_application()

    def application(environ: dict[str, Any], start_response: Any) -> Any:
        return site(environ | {"HTTP_X_FORWARDED_PROTO": "https"}, start_response)

    def serve() -> None:
        server.serve_forever(0.05)
        connection.close()

    with make_server("127.0.0.1", 0, application, handler_class=_QuietHandler) as server:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
