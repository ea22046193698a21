"""What was made from a person's answers goes when they do, and files go with their rows."""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver

from earmark.collect import signals
from earmark.deliverables.models import HOME, Deliverable
from earmark.jobs.models import Job
from earmark.storage import files


@receiver(signals.erased)
def _erase_deliverables(study_id: int, mode: str, **_: Any) -> None:
    Deliverable.objects.filter(
        Q(mode=mode) | Q(kind=Deliverable.Kind.ARCHIVE), study_id=study_id
    ).delete()


@receiver(post_delete, sender=Deliverable)
def _remove_files(instance: Deliverable, **_: Any) -> None:
    home = instance.home
    transaction.on_commit(lambda: files.remove(home), robust=True)


def remove_orphans() -> None:
    """Remove the files that a failed removal, a killed build or a failed import has left."""
    numbers = files.folders(HOME)
    prefixes = {str(n): prefix for n, prefix in Deliverable.objects.values_list("id", "prefix")}
    for number in numbers:
        if number not in prefixes:
            files.remove(f"{HOME}/{number}")
        elif prefixes[number]:
            tries = {f"{HOME}/{number}/{name}" for name in files.folders(f"{HOME}/{number}")}
            for prefix in tries - {prefixes[number]}:
                files.remove(prefix)
    for job in Job.objects.filter(function="import-archive", state=Job.State.FAILED):
        files.remove(job.arguments["stored"])
