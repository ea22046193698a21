"""Shares one piece of work among all the workers that are free."""

import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q

from earmark.base import EarmarkError, Progress
from earmark.jobs import queue, running
from earmark.jobs.models import Job


def spread(
    function: str, parts: Sequence[Mapping[str, object]], progress: Progress | None = None
) -> list[Any]:
    """The result of a job for each set of arguments.

    The caller runs whichever of them no worker has, so this finishes even with no worker at all.
    """
    batch = f"part {secrets.token_hex(8)} "
    ours = Q(key__startswith=batch)
    jobs = Job.objects.filter(ours)
    try:
        for number, arguments in enumerate(parts):
            queue.enqueue(function, f"{batch}{number}", **arguments)
        while (done := jobs.filter(state=Job.State.DONE).count()) < len(parts):
            if failed := jobs.filter(state=Job.State.FAILED).first():
                raise EarmarkError(failed.error)
            if progress:
                progress(done, len(parts))
            if job := running.claim(ours):
                running.run(job)
            else:
                time.sleep(0.1)
        return list(jobs.order_by("id").values_list("result", flat=True))
    finally:
        jobs.filter(state=Job.State.WAITING).delete()
        # They can be large.
        jobs.filter(state=Job.State.DONE).update(arguments={}, result=None)
