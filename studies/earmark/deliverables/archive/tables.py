"""What an archive holds: `archive.json`, `rows/TABLE.jsonl`, `files/` and `uploads/`."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import Model, QuerySet

from earmark.authoring.models import Member
from earmark.collect.models import Study
from earmark.db.rows import column_fields
from earmark.deliverables.models import Deliverable
from earmark.monitoring.models import Summary
from earmark.tasks.search.models import Session

FORMAT = "earmark-archive"
MANIFEST = "archive.json"
BATCH = 500
# Accounts belong to an installation, and the rest is made again from the answers.
LEFT_BEHIND = (Member, Deliverable, Summary)

Table = type[Model]


@cache
def links_of(table: Table) -> dict[str, Any]:
    """By column, the table that it points to."""
    fields = column_fields(table)
    return {field.attname: field.related_model for field in fields if field.is_relation}


@cache
def tables() -> dict[Table, tuple[str, Table] | None]:
    """Every table with rows of a study, after those it points to, and its way up to the study."""
    found: dict[Table, tuple[str, Table] | None] = {Study: None, Session: None}
    graph = {table: set(links_of(table).values()) for table in apps.get_models()}
    order = list(TopologicalSorter(graph).static_order())
    for table in order:
        for field in column_fields(table):
            if field.related_model in found and not field.null and table not in LEFT_BEHIND:
                found.setdefault(table, (field.name, field.related_model))
    return {table: found[table] for table in sorted(found, key=lambda t: _rank(t, order))}


def _rank(table: Table, order: list[Table]) -> tuple[int, int]:
    """Searches name their participants, so they come after them."""
    return {"collect": 0, "finder": 1}.get(table._meta.app_label, 2), order.index(table)


def rows_of(table: Table, study: Study) -> QuerySet[Any]:
    if table is Study:
        return Study.objects.filter(id=study.id)
    if table is Session:
        return Session.objects.filter(participant__in=study.participants.values("pseudonym"))
    way = tables()[table]
    assert way
    return table._default_manager.filter(**{f"{way[0]}__in": rows_of(way[1], study)})
