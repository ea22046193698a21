"""Asks for reports, exports and archives, and hands them out."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.http import content_disposition_header
from pydantic import BaseModel, Field

from earmark.authoring import members, study_jobs
from earmark.base import EarmarkError, Progress
from earmark.collect import allocation
from earmark.collect.models import Mode, Study
from earmark.deliverables.models import Deliverable
from earmark.jobs import queue
from earmark.monitoring.roster import COMPLETED, built, mode_of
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


class Order(BaseModel):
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
    task: study_jobs.Task | None
    size: int
    completed: int
    simulated: bool
    out_of_date: bool = Field(description="The completed people have changed since it was built.")
    created_at: datetime


def cohort_of(study: Study, mode: str) -> tuple[int, int]:
    people = study.participants.filter(COMPLETED, mode=mode)
    found = people.aggregate(count=Count("id"), sum=Sum("id", default=0))
    return found["count"], found["sum"]


def _is_for_owners(kind: str, worker_ids: bool) -> bool:
    return kind == Kind.ARCHIVE or worker_ids


def siblings(product: Deliverable) -> QuerySet[Deliverable]:
    same = {name: getattr(product, name) for name in ("kind", "mode", "format", "worker_ids")}
    return Deliverable.objects.filter(study_id=product.study_id, **same)


def _new(study: Study, order: Order) -> Deliverable:
    built(study)
    product = Deliverable(
        study=study,
        kind=order.kind,
        mode=mode_of(order.rehearsal and order.kind != "archive"),
        format=order.format if order.kind == "export" else "",
        worker_ids=order.worker_ids and order.kind != "report",
    )
    if order.kind == "report" and not cohort_of(study, product.mode)[0]:
        where = "rehearsal" if order.rehearsal else "study"
        raise EarmarkError(f"Nobody has completed the {where} yet, so there is nothing to report.")
    return product


@transaction.atomic
def request(study: Study, order: Order, actor: str, is_owner: bool) -> Deliverable:
    """The same order, while one is being built, gives that one."""
    if _is_for_owners(order.kind, order.worker_ids) and not is_owner:
        raise members.owners_only()
    allocation.lock(study.id)
    product = _new(study, order)
    for earlier in siblings(product).filter(prefix=""):
        if (job := queue.latest(earlier.job_key)) and job.unfinished:
            return earlier
        earlier.delete()
    product.save()
    if product.worker_ids:
        audit.note(study, actor, "worker ids exported", f"in an {product.kind}")
    queue.enqueue("earmark.deliverables.building.make", product.job_key, product_id=product.id)
    return product


def build_report_now(study: Study, rehearsal: bool = True, progress: Progress | None = None) -> str:
    """Build in this process, and give the report's stored name."""
    from earmark.deliverables.building import make

    product = _new(study, Order(kind="report", rehearsal=rehearsal))
    product.save()
    make(product.id, progress or (lambda done, total: None))
    product.refresh_from_db()
    return f"{product.prefix}/{REPORT_PAGE}"


def report_name(study: Study, rehearsal: bool = True) -> str | None:
    reports = study.deliverables.filter(kind=Kind.REPORT, mode=mode_of(rehearsal)).exclude(
        prefix=""
    )
    latest = reports.order_by("id").last()
    return f"{latest.prefix}/{REPORT_PAGE}" if latest else None


def describe(product: Deliverable, cohort: tuple[int, int] | None = None) -> Result:
    cohort = cohort or cohort_of(product.study, product.mode)
    return Result(
        **{name: getattr(product, name) for name in Result.model_fields if hasattr(product, name)},
        rehearsal=product.mode == Mode.REHEARSAL,
        ready=bool(product.prefix),
        task=None if product.prefix else study_jobs.task_of(queue.latest(product.job_key)),
        out_of_date=bool(product.prefix) and (product.completed, product.cohort) != cohort,
    )


def results_of(study: Study, is_owner: bool) -> list[Result]:
    products = [
        product
        for product in study.deliverables.order_by("-id")
        if is_owner or not _is_for_owners(product.kind, product.worker_ids)
    ]
    cohorts = {mode: cohort_of(study, mode) for mode in {product.mode for product in products}}
    return [describe(product, cohorts[product.mode]) for product in products]


def find(study: Study, number: int, is_owner: bool) -> Deliverable:
    product = study.deliverables.filter(id=number).first()
    if not product:
        raise Http404("This is gone: a newer one replaced it, or someone has withdrawn since.")
    if _is_for_owners(product.kind, product.worker_ids) and not is_owner:
        raise members.owners_only()
    return product


def send_report(request: HttpRequest, name: str) -> HttpResponseBase:
    response = files.send(request, name, cache="private, no-store")
    response["Content-Security-Policy"] = REPORT_POLICY
    if name.endswith(".html"):
        response["Content-Type"] = "text/html; charset=utf-8"
    return response


def send_part(request: HttpRequest, product: Deliverable, path: str) -> HttpResponseBase:
    """A report's page, or a figure or table that it links to."""
    if not product.prefix or f"{product.prefix}/{path}" not in files.names(product.prefix):
        raise Http404("The report has no such part.")
    return send_report(request, f"{product.prefix}/{path}")


def download(
    request: HttpRequest, product: Deliverable, page_only: bool = False
) -> HttpResponseBase:
    part = REPORT_PAGE if page_only else BUNDLE
    response = send_part(request, product, part)
    words = [product.study.name, "rehearsal" * (product.mode == Mode.REHEARSAL), product.kind]
    words += [product.format, "with-worker-ids" * product.worker_ids]
    name = "-".join(filter(None, words)) + PurePosixPath(part).suffix
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
