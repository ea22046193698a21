"""The log of who did what about recruiting and money."""

from collections.abc import Iterable

from earmark.collect.frozen import Frozen
from earmark.collect.models import Study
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
