"""Background work, as pages and the API show it."""

from typing import Any, Literal

from pydantic import BaseModel

from earmark.collect.models import Study
from earmark.jobs import queue
from earmark.jobs.models import Job

Work = Literal["build", "unpack", "rehearse"]
WORKS: tuple[Work, ...] = ("build", "unpack", "rehearse")


class Task(BaseModel):
    state: Literal["waiting", "running", "done", "failed"]
    done: int
    total: int
    error: str
    result: Any

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")


def task_of(job: Job | None) -> Task | None:
    return Task.model_validate(job, from_attributes=True) if job else None


def key_of(study: Study, work: Work) -> str:
    return f"{work} {study.id}"


def latest(study: Study, work: Work) -> Task | None:
    return task_of(queue.latest(key_of(study, work)))


def is_busy(study: Study, work: Work) -> bool:
    task = latest(study, work)
    return bool(task and task.unfinished)
