"""The few statements behind every arrival and save, in plain SQL.

The ORM takes longer to compile one of them than the database takes to run it, and most of them
run while the database is locked.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, JSONField, Model
from pydantic_core import from_json, to_json

from earmark.collect.models import Participant, Place
from earmark.db.rows import column_fields, insert_statement


def find[Row: Model](model: type[Row], **equal: str | int) -> Row | None:
    """The one row whose columns have these values."""
    return _read(model, f"WHERE {_equalities(equal, ' AND ')}", list(equal.values()))


def update_person(expected: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Change the person who has the `expected` values, if there is one. Keys are column names."""
    sets, tests = _equalities(changes, ", "), _equalities(expected, " AND ")
    sql = f"UPDATE collect_participant SET {sets} WHERE {tests}"
    return _write(Participant, sql, [*changes.items(), *expected.items()]) > 0


def insert(row: Model) -> None:
    """Store a new row. It sends no signal, and the object does not learn its id."""
    model = type(row)
    names = [name for name in _fields(model) if name != "id"]
    _write(model, insert_statement(model, names), [(name, getattr(row, name)) for name in names])


def lock_study(study_id: int) -> str | None:
    """Gives the study's state. On SQLite the transaction is the lock, as it begins as a writer."""
    connection = connections[DEFAULT_DB_ALIAS]
    lock = "" if connection.vendor == "sqlite" else "FOR NO KEY UPDATE"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT state FROM collect_study WHERE id = %s {lock}", [study_id])
        row = cursor.fetchone()
    return row[0] if row else None


def first_free_place(study_id: int, mode: str) -> Place | None:
    free = "WHERE study_id = %s AND mode = %s AND NOT taken ORDER BY number LIMIT 1"
    return _read(Place, free, [study_id, mode])


def take_place(place: Place) -> None:
    _write(Place, "UPDATE collect_place SET taken = TRUE WHERE id = %s", [("id", place.id)])


def _equalities(names: Iterable[str], between: str) -> str:
    return between.join([f'"{name}" = %s' for name in names])


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field for field in column_fields(model)}


@cache
def _selecting(model: type[Model]) -> tuple[str, list[str], list[int]]:
    """The statement, its columns, and which hold JSON. Django reads a date if it is asked for."""
    fields = _fields(model)
    names = [name for name, field in fields.items() if not isinstance(field, DateTimeField)]
    of_json = [at for at, name in enumerate(names) if isinstance(fields[name], JSONField)]
    columns = '", "'.join(names)
    return f'SELECT "{columns}" FROM {model._meta.db_table}', names, of_json


def _read[Row: Model](model: type[Row], clauses: str, values: list[Any]) -> Row | None:
    select, names, of_json = _selecting(model)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"{select} {clauses}", values)
        row = list(cursor.fetchone() or ())
    if not row:
        return None
    for at in of_json:
        row[at] = from_json(row[at] or "null")
    return model.from_db(DEFAULT_DB_ALIAS, names, row)


def _write(model: type[Model], sql: str, values: list[tuple[str, Any]]) -> int:
    connection, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    stored = []
    for name, value in values:
        if value is not None and isinstance(fields[name], JSONField):
            value = to_json(value).decode()
        elif isinstance(fields[name], DateTimeField):
            value = fields[name].get_db_prep_save(value, connection)
        stored.append(value)
    with connection.cursor() as cursor:
        cursor.execute(sql, stored)
        return int(cursor.rowcount)
