"""The log of who did what about recruiting and money."""

from collections.abc import Iterable

from django.db.models import QuerySet

from earmark.collect.frozen import Frozen
from earmark.collect.models import Participant, Study
from earmark.recruit.models import AuditEntry

EARMARK = "Earmark"
"""The actor of whatever follows from an earlier decision, or is learnt from a service."""


def note(study: Study | Frozen, actor: str, action: str, detail: str = "") -> None:
    note_each(study, actor, action, [detail])


def note_each(study: Study | Frozen, actor: str, action: str, details: Iterable[str]) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(study_id=study.id, actor=actor, action=action, detail=detail)
        for detail in details
    )


def erase_reasons(people: QuerySet[Participant]) -> None:
    """An entry `PSEUDONYM: reason` may quote the person, or give their worker id."""
    pseudonyms = set(people.values_list("pseudonym", flat=True))
    for entry in AuditEntry.objects.filter(study__in=people.values("study"), detail__contains=": "):
        person = entry.detail.partition(": ")[0]
        if person.partition(" ")[0] in pseudonyms:
            entry.detail = person
            entry.save(update_fields=["detail"])
