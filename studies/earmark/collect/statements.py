"""The three statements behind every save, in plain SQL.

The ORM takes longer to compile one of them than the database takes to run it.
"""

from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, JSONField, Model
from pydantic_core import from_json

from earmark.collect.models import LogBatch, Participant, Response
from earmark.db.rows import insert_statement

# Saving needs none of these, so Django reads them only if they are asked for.
DEFERRED = ("arrived_at", "seen_at", "finished_at")


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.get_fields() if isinstance(field, Field)}


def _execute(model: type[Model], sql: str, values: list[tuple[str, Any]]) -> int:
    connection, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    stored = [fields[name].get_db_prep_save(value, connection) for name, value in values]
    with connection.cursor() as cursor:
        cursor.execute(sql, stored)
        return int(cursor.rowcount)


def find_person(pseudonym: str) -> Participant | None:
    fields = _fields(Participant)
    names = [name for name in fields if name not in DEFERRED]
    columns = '", "'.join(names)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(
            f'SELECT "{columns}" FROM collect_participant WHERE pseudonym = %s', [pseudonym]
        )
        row = cursor.fetchone()
    if not row:
        return None
    values = [
        from_json(value) if value and isinstance(fields[name], JSONField) else value
        for name, value in zip(names, row, strict=True)
    ]
    return Participant.from_db(DEFAULT_DB_ALIAS, names, values)


def update_person(expected: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Change the person who has the `expected` values, if there is one. Keys are column names."""
    sets = ", ".join(f'"{name}" = %s' for name in changes)
    tests = " AND ".join(f'"{name}" = %s' for name in expected)
    sql = f"UPDATE collect_participant SET {sets} WHERE {tests}"
    return _execute(Participant, sql, [*changes.items(), *expected.items()]) > 0


def insert(row: Response | LogBatch) -> None:
    """Store a new row. It sends no signal, and the object does not learn its id."""
    model = type(row)
    names = [name for name in _fields(model) if name != "id"]
    _execute(model, insert_statement(model, names), [(name, getattr(row, name)) for name in names])
