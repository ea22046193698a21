"""What the console made from a person's answers goes when they do, and files go with their rows."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from earmark.collect import signals
from earmark.collect.models import Participant, Study
from earmark.console.models import Product, Summary, Upload
from earmark.web import files


@receiver(signals.erasing)
def _erase_summaries(people: QuerySet[Participant], **_: Any) -> None:
    Summary.objects.filter(participant__in=people).delete()


@receiver(signals.erased)
def _erase_products(study_id: int, mode: str, **_: Any) -> None:
    Product.objects.filter(Q(mode=mode) | Q(kind=Product.Kind.ARCHIVE), study_id=study_id).delete()


@receiver(post_delete, sender=Product)
def _remove_product_files(instance: Product, **_: Any) -> None:
    home = instance.home
    transaction.on_commit(lambda: files.remove(home))


@receiver(pre_delete, sender=Study)
def _remove_uploaded_files(instance: Study, **_: Any) -> None:
    release(list(instance.uploads.values_list("stored", flat=True)))


def release(stored: list[str]) -> None:
    """Once the transaction ends, remove those of these uploaded files that no study has."""

    def remove() -> None:
        for start in range(0, len(stored), 500):
            names = stored[start : start + 500]
            kept = Upload.objects.filter(stored__in=names).values_list("stored", flat=True)
            for name in set(names) - set(kept):
                files.remove(name)

    transaction.on_commit(remove)
