"""Reads and writes one row with SQL that is made once.

The ORM takes longer to compile a statement than the database takes to run it. This is for the
few statements behind each participant's request, where that cost sets the site's speed.
"""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.signals import post_save, pre_save

Row = TypeVar("Row", bound=Model)


@cache
def _fields(model: type[Model]) -> dict[str, Any]:
    return {field.attname: field for field in model._meta.concrete_fields}


@cache
def _reading(model: type[Model]) -> tuple[str, list[tuple[int, Any, Any]]]:
    """`SELECT … FROM …`, and what turns each column that needs it into a Python value."""
    compiler = model._base_manager.order_by().query.get_compiler(DEFAULT_DB_ALIAS)
    sql, _ = compiler.as_sql()
    converters = compiler.get_converters([column for column, _, _ in compiler.select]).items()
    return sql, [(at, one, column) for at, (several, column) in converters for one in several]


def first(model: type[Row], where: str, *values: object) -> Row | None:
    """`where` is the SQL after WHERE, with %s for each value."""
    connection, (select, converters) = connections[DEFAULT_DB_ALIAS], _reading(model)
    with connection.cursor() as cursor:
        cursor.execute(f"{select} WHERE {where} LIMIT 1", values)  # type: ignore[arg-type]
        row = list(cursor.fetchone() or ())
    if not row:
        return None
    for at, convert, column in converters:
        row[at] = convert(row[at], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, (), row)


def _run(model: type[Model], sql: str, *groups: dict[str, Any]) -> tuple[int, Any]:
    connection, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    values = [
        fields[name].get_db_prep_save(value, connection)
        for group in groups
        for name, value in group.items()
    ]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        if "RETURNING" in sql:
            return 1, cursor.fetchall()[0][0]
        return cursor.rowcount, cursor.lastrowid if connection.vendor == "sqlite" else None


def update(model: type[Model], expected: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Change the row that has the `expected` values, if there is one. Keys are column names."""
    sets, tests = ([f'"{name}" = %s' for name in group] for group in (changes, expected))
    sql = f'UPDATE "{model._meta.db_table}" SET {", ".join(sets)} WHERE {" AND ".join(tests)}'
    return _run(model, sql, changes, expected)[0] > 0


def insert(row: Model) -> None:
    """As `row.save(force_insert=True)`, signals included, for a model with a numbered id."""
    model = type(row)
    signal = {"instance": row, "raw": False, "using": DEFAULT_DB_ALIAS, "update_fields": None}
    pre_save.send(model, **signal)
    values = {name: getattr(row, name) for name in _fields(model) if name != "id"}
    names, marks = '", "'.join(values), ", ".join(["%s"] * len(values))
    sql = f'INSERT INTO "{model._meta.db_table}" ("{names}") VALUES ({marks})'
    if connections[DEFAULT_DB_ALIAS].vendor != "sqlite":
        sql += " RETURNING id"
    row.pk = _run(model, sql, values)[1]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    post_save.send(model, created=True, **signal)
