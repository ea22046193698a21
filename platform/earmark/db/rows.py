"""Reads and writes one row with SQL that is made once.

The ORM takes longer to compile a statement than the database takes to run it. This is for the
few statements behind each participant's request, where that cost sets the site's speed.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import (
    BigAutoField,
    BigIntegerField,
    CharField,
    DateField,
    FloatField,
    ForeignKey,
    IntegerField,
    JSONField,
    Model,
)
from django.db.models.base import ModelState
from django.db.models.signals import pre_save
from pydantic_core import to_json

Row = TypeVar("Row", bound=Model)
STORED_AS_GIVEN: dict[type, type] = {CharField: str, FloatField: float} | dict.fromkeys(
    (IntegerField, BigIntegerField, BigAutoField, ForeignKey), int
)


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.concrete_fields}


@cache
def _undated(model: type[Model]) -> list[str]:
    return [name for name, field in _fields(model).items() if not isinstance(field, DateField)]


@cache
def _reading(model: type[Model], *names: str) -> tuple[str, list[tuple[int, Any, Any]]]:
    """`SELECT … FROM …`, and what turns each column that needs it into a Python value."""
    query = model._base_manager.order_by().values_list(*names).query
    compiler = query.get_compiler(DEFAULT_DB_ALIAS)
    sql, _ = compiler.as_sql()
    converters = compiler.get_converters([column for column, _, _ in compiler.select]).items()
    return sql, [(at, one, column) for at, (several, column) in converters for one in several]


def _read(model: type[Model], names: Iterable[str], where: str, values: Any) -> list[Any] | None:
    connection, (select, converters) = connections[DEFAULT_DB_ALIAS], _reading(model, *names)
    with connection.cursor() as cursor:
        cursor.execute(f"{select} WHERE {where}", values)
        found = cursor.fetchone()
    if not found:
        return None
    row = list(found)
    for at, convert, column in converters:
        row[at] = convert(row[at], column, connection)
    return row


def first(model: type[Row], where: str, *values: object) -> Row | None:
    """`where` is the SQL after WHERE, with %s for each value. Dates are deferred."""
    names = _undated(model)
    if not (row := _read(model, names, f"{where} LIMIT 1", values)):
        return None
    # As unpickling does it. A model's __init__ takes longer than the query.
    found = model.__new__(model)
    found.__dict__.update(zip(names, row, strict=True), _state=ModelState())
    found._state.adding, found._state.db = False, DEFAULT_DB_ALIAS
    return found


def value(model: type[Model], name: str, where: str, *values: object, lock: bool = False) -> Any:
    """One column of the one row that fits, or None. `lock` holds it as `select_for_update` does."""
    if lock and connections[DEFAULT_DB_ALIAS].features.has_select_for_no_key_update:
        where += " FOR NO KEY UPDATE"
    row = _read(model, [name], where, values)
    return row[0] if row else None


def _run(model: type[Model], sql: str, *groups: dict[str, Any]) -> tuple[int, Any]:
    connection, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    values: list[Any] = []
    for group in groups:
        for name, given in group.items():
            kind = type(fields[name])
            if given is None or type(given) is STORED_AS_GIVEN.get(kind):
                values.append(given)
            elif kind is JSONField:
                values.append(to_json(given).decode())
            else:
                values.append(fields[name].get_db_prep_save(given, connection))
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        if "RETURNING" in sql:
            return 1, cursor.fetchall()[0][0]
        return cursor.rowcount, cursor.lastrowid if connection.vendor == "sqlite" else None


def update(model: type[Model], expected: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Change the row that has the `expected` values, if there is one. Keys are column names."""
    return _run(model, _updating(model, (*changes,), (*expected,)), changes, expected)[0] > 0


@cache
def _updating(model: type[Model], *groups: tuple[str, ...]) -> str:
    sets, tests = ([f'"{name}" = %s' for name in group] for group in groups)
    return f'UPDATE "{model._meta.db_table}" SET {", ".join(sets)} WHERE {" AND ".join(tests)}'


def insert(row: Model) -> None:
    """As `row.save(force_insert=True)`, but of the signals it sends only `pre_save`."""
    model = type(row)
    pre_save.send(model, instance=row, raw=False, using=DEFAULT_DB_ALIAS, update_fields=None)
    sql, names = _inserting(model)
    new_id = _run(model, sql, {name: getattr(row, name) for name in names})[1]
    if model._meta.auto_field:
        row.pk = new_id
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_statement(model: type[Model], names: Sequence[str]) -> str:
    """With %s for the value of each of these columns."""
    columns, marks = '", "'.join(names), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ("{columns}") VALUES ({marks})'


@cache
def _inserting(model: type[Model]) -> tuple[str, list[str]]:
    names = [name for name, field in _fields(model).items() if field != model._meta.auto_field]
    sql = insert_statement(model, names)
    if model._meta.auto_field and connections[DEFAULT_DB_ALIAS].vendor != "sqlite":
        sql += " RETURNING id"
    return sql, names
