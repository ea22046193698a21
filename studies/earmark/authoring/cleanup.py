"""Uploaded files go with the last study that has them."""

from itertools import batched
from typing import Any

from django.db import transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from earmark.authoring.models import Upload
from earmark.collect.models import Study
from earmark.storage import files


@receiver(pre_delete, sender=Study)
def _remove_uploaded_files(instance: Study, **_: Any) -> None:
    release(list(instance.uploads.values_list("stored", flat=True)))


def release(stored: list[str]) -> None:
    """Once the transaction ends, remove those of these uploaded files that no study has."""

    def remove() -> None:
        for names in batched(stored, 500):
            kept = Upload.objects.filter(stored__in=names).values_list("stored", flat=True)
            for name in set(names) - set(kept):
                files.remove(name)

    transaction.on_commit(remove)
