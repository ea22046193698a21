"""Background work, as pages and the API show it."""

from typing import Any, Literal

from pydantic import BaseModel

from earmark.collect.models import Study
from earmark.jobs import queue
from earmark.jobs.models import Job

Kind = Literal["build", "unpack", "rehearse"]
KINDS: tuple[Kind, ...] = ("build", "unpack", "rehearse")


class JobStatus(BaseModel):
    state: Literal["waiting", "running", "done", "failed"]
    done: int
    total: int
    error: str
    result: Any

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")


def status_of(job: Job | None) -> JobStatus | None:
    return JobStatus.model_validate(job, from_attributes=True) if job else None


def key_of(study: Study, kind: Kind) -> str:
    return f"{kind} {study.id}"


def latest(study: Study, kind: Kind) -> JobStatus | None:
    return status_of(queue.latest(key_of(study, kind)))


def is_busy(study: Study, kind: Kind) -> bool:
    status = latest(study, kind)
    return bool(status and status.unfinished)
