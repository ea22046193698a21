"""A person's summary goes when their answers do."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from earmark.collect import signals
from earmark.collect.models import Participant
from earmark.monitoring.models import Summary


@receiver(signals.erasing)
def _erase_summaries(people: QuerySet[Participant], **_: Any) -> None:
    Summary.objects.filter(participant__in=people).delete()
