"""Asks for reports, exports and archives, and hands them out."""

import hashlib
import json
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.http import content_disposition_header
from pydantic import BaseModel, Field

from earmark.authoring import members, study_jobs
from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Mode, Study, mode_of
from earmark.deliverables.models import Deliverable
from earmark.jobs import queue
from earmark.monitoring.roster import COMPLETED, built
from earmark.recruit import audit
from earmark.storage import files

Kind = Deliverable.Kind
REPORT_PAGE, BUNDLE = "report.html", "bundle.zip"
Format = Literal["full", "csv", "jams", "audacity", "raven", "dcase"]
# A report holds participants' words, so it gets an origin of its own and can reach nothing.
REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    "media-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'"
)


class ResultOrder(BaseModel):
    kind: Literal["report", "export", "archive"]
    rehearsal: bool = False
    format: Format = Field("full", description="Of an export.")
    worker_ids: bool = Field(False, description="In an export or an archive; for owners only.")


class Result(BaseModel):
    id: int
    kind: str
    rehearsal: bool
    format: str
    worker_ids: bool
    ready: bool
    task: study_jobs.JobStatus | None
    size: int
    completed: int
    simulated: bool
    out_of_date: bool = Field(description="Someone has arrived, answered or changed status since.")
    created_at: datetime


def count_completed(study: Study, mode: str) -> int:
    return study.participants.filter(COMPLETED, mode=mode).count()


def fingerprint_of(study: Study, kind: str, mode: str) -> int:
    """A number that changes whenever anyone arrives, answers, or has a new status or reason."""
    people = study.participants.order_by("id")
    if kind != Kind.ARCHIVE:
        people = people.filter(mode=mode)
    states = list(people.values_list("pseudonym", "turn", "progress", "standing", "reason"))
    return int.from_bytes(hashlib.sha256(json.dumps(states).encode()).digest()[:7])


def _is_for_owners(kind: str, worker_ids: bool) -> bool:
    return kind == Kind.ARCHIVE or worker_ids


def siblings(deliverable: Deliverable) -> QuerySet[Deliverable]:
    same = {name: getattr(deliverable, name) for name in ("kind", "mode", "format", "worker_ids")}
    return Deliverable.objects.filter(study_id=deliverable.study_id, **same)


def unsaved(study: Study, order: ResultOrder) -> Deliverable:
    built(study)
    deliverable = Deliverable(
        study=study,
        kind=order.kind,
        mode=mode_of(order.rehearsal and order.kind != "archive"),
        format=order.format if order.kind == "export" else "",
        worker_ids=order.worker_ids and order.kind != "report",
    )
    if order.kind == "report" and not count_completed(study, deliverable.mode):
        where = "rehearsal" if order.rehearsal else "study"
        raise EarmarkError(f"Nobody has completed the {where} yet, so there is nothing to report.")
    return deliverable


@transaction.atomic
def request(study: Study, order: ResultOrder, actor: str, is_owner: bool) -> Deliverable:
    """The same order, while one is being built, gives that one."""
    if _is_for_owners(order.kind, order.worker_ids) and not is_owner:
        raise members.owners_only()
    allocation.lock(study.id)
    deliverable = unsaved(study, order)
    for earlier in siblings(deliverable).filter(prefix=""):
        if (job := queue.latest(earlier.job_key)) and job.unfinished:
            return earlier
        earlier.delete()
    deliverable.save()
    if deliverable.worker_ids:
        audit.note(study, actor, "worker ids exported", f"in an {deliverable.kind}")
    queue.enqueue("build-deliverable", deliverable.job_key, deliverable_id=deliverable.id)
    return deliverable


def report_name(study: Study, rehearsal: bool = True) -> str | None:
    reports = study.deliverables.filter(kind=Kind.REPORT, mode=mode_of(rehearsal))
    latest = reports.exclude(prefix="").order_by("id").last()
    return f"{latest.prefix}/{REPORT_PAGE}" if latest else None


def describe(deliverable: Deliverable) -> Result:
    ready, mode = bool(deliverable.prefix), deliverable.mode
    own = [name for name in Result.model_fields if hasattr(deliverable, name)]
    return Result(
        **{name: getattr(deliverable, name) for name in own},
        rehearsal=mode == Mode.REHEARSAL,
        ready=ready,
        task=None if ready else study_jobs.status_of(queue.latest(deliverable.job_key)),
        out_of_date=ready
        and deliverable.fingerprint != fingerprint_of(deliverable.study, deliverable.kind, mode),
    )


def results_of(study: Study, is_owner: bool) -> list[Result]:
    return [
        describe(deliverable)
        for deliverable in study.deliverables.order_by("-id")
        if is_owner or not _is_for_owners(deliverable.kind, deliverable.worker_ids)
    ]


def find(study: Study, number: int, is_owner: bool) -> Deliverable:
    deliverable = study.deliverables.filter(id=number).first()
    if not deliverable:
        raise Http404("This is gone: a newer one replaced it, or someone has withdrawn since.")
    if _is_for_owners(deliverable.kind, deliverable.worker_ids) and not is_owner:
        raise members.owners_only()
    return deliverable


def send_report(request: HttpRequest, name: str) -> HttpResponseBase:
    response = files.send(request, name, cache="private, no-store")
    response["Content-Security-Policy"] = REPORT_POLICY
    if name.endswith(".html"):
        response["Content-Type"] = "text/html; charset=utf-8"
    return response


def send_part(request: HttpRequest, deliverable: Deliverable, path: str) -> HttpResponseBase:
    """A report's page, or a figure or table that it links to."""
    name = f"{deliverable.prefix}/{path}"
    if not deliverable.prefix or name not in files.names(deliverable.prefix):
        raise Http404("The report has no such part.")
    return send_report(request, name)


def download(
    request: HttpRequest, deliverable: Deliverable, page_only: bool = False
) -> HttpResponseBase:
    part = REPORT_PAGE if page_only else BUNDLE
    response = send_part(request, deliverable, part)
    words = [deliverable.study.name, deliverable.kind, deliverable.format]
    if deliverable.mode == Mode.REHEARSAL:
        words.insert(1, "rehearsal")
    if deliverable.worker_ids:
        words.append("with-worker-ids")
    name = "-".join(filter(None, words)) + PurePosixPath(part).suffix
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
