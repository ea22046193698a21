"""Asks for background work."""

from django.conf import settings
from django.db import transaction

from earmark.jobs.models import Job
lazy from earmark.jobs import redis_queue


def enqueue(function: str, key: str, **arguments: object) -> Job:
    """Have a worker call `function(progress=…, **arguments)`, unless a job of this key is pending.

    `function` is a name from `names.py`, so web processes need not import it. A job whose worker
    died runs again, so it must be safe to repeat. What it returns is kept as the job's result.
    """
    job, is_new = Job.objects.get_or_create(
        key=key,
        state__in=[Job.State.WAITING, Job.State.RUNNING],
        defaults={"function": function, "arguments": arguments},
    )
    if is_new and settings.REDIS_URL:
        transaction.on_commit(lambda: redis_queue.send([job.id]))
    return job


def latest(key: str) -> Job | None:
    return Job.objects.filter(key=key).order_by("id").last()
