"""What was made from a person's answers goes when they do, and files go with their rows."""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver

from earmark.collect import signals
from earmark.deliverables.models import Deliverable
from earmark.storage import files


@receiver(signals.erased)
def _erase_deliverables(study_id: int, mode: str, **_: Any) -> None:
    Deliverable.objects.filter(
        Q(mode=mode) | Q(kind=Deliverable.Kind.ARCHIVE), study_id=study_id
    ).delete()


@receiver(post_delete, sender=Deliverable)
def _remove_files(instance: Deliverable, **_: Any) -> None:
    home = instance.home
    transaction.on_commit(lambda: files.remove(home))
