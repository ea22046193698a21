"""Copies the site's database to and from a SQLite file, whichever database the site has."""

import io
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import JSONField, Model, TextField
from django.db.models.functions import Cast

from earmark.base import EarmarkError
from earmark.db.rows import column_fields, insert_statement


def _models() -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """The file's alias as a database, which is its path, once it has this version's tables."""
    alias = str(path)
    options = {"timeout": 30, "init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}
    given = {DEFAULT_DB_ALIAS: {**settings.SQLITE, "NAME": path, "OPTIONS": options}}
    connections.settings[alias] = connections.configure_settings(given)[DEFAULT_DB_ALIAS]
    try:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def query(path: Path, statement: str) -> set[Any]:
    with closing(sqlite3.connect(path)) as reader:
        return set(reader.execute(statement))


def refuse_if_later(path: Path) -> None:
    applied = "SELECT app, name FROM django_migrations"
    with connection.cursor() as cursor:
        cursor.execute(applied)
        if query(path, applied) - set(cursor.fetchall()):
            raise EarmarkError("This backup is from a later version of Earmark. Upgrade first.")


def copy_sqlite(source: Path, target: Path) -> None:
    """The copy has the rows, and no trace of deleted ones."""
    with closing(sqlite3.connect(source, timeout=30)) as reader:
        reader.execute("VACUUM INTO ?", [str(target)])


def save(path: Path) -> None:
    """Write the database as it is at one moment. Nobody who is using it has to wait."""
    if connection.vendor == "sqlite":
        return copy_sqlite(settings.SQLITE["NAME"], path)
    already_still = not transaction.get_autocommit()
    with opened(path) as alias, transaction.atomic(), transaction.atomic(alias):
        if not already_still:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        _copy_rows(DEFAULT_DB_ALIAS, alias)


@contextmanager
def held_still() -> Iterator[None]:
    """A transaction during which every other writer waits."""
    with transaction.atomic():
        if connection.vendor != "sqlite":
            tables = ", ".join(f'"{model._meta.db_table}"' for model in _models())
            connection.cursor().execute(f"LOCK TABLE {tables} IN EXCLUSIVE MODE")
        yield


def load(alias: str) -> None:
    """Replace every row with those of an opened file. Needs `held_still`."""
    _copy_rows(alias, DEFAULT_DB_ALIAS)
    labels, script = {model._meta.app_label for model in _models()}, io.StringIO()
    call_command("sqlsequencereset", *labels, stdout=script, verbosity=0, no_color=True)
    with connection.cursor() as cursor:
        for statement in script.getvalue().splitlines():
            # The script has a transaction of its own, which would end ours.
            if statement not in ("BEGIN;", "COMMIT;"):
                cursor.execute(statement)


def _copy_rows(source: str, target: str) -> None:
    """With no signal and no default, so each row arrives as it was."""
    with connections[target].cursor() as cursor:
        for model in _models():
            cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
        for model in _models():
            insert = insert_statement(model, [str(f.column) for f in column_fields(model)])
            for batch in batched(_rows(model, source, target), 500):
                cursor.executemany(insert, batch)


def _rows(model: type[Model], source: str, target: str) -> Iterator[Sequence[Any]]:
    fields, database = column_fields(model), connections[target]
    if connections[source].vendor == database.vendor:
        # Both are SQLite, so no value needs converting. Django's own connection would parse dates.
        names = '", "'.join(str(field.column) for field in fields)
        with closing(sqlite3.connect(source)) as reader:
            yield from reader.execute(f'SELECT "{names}" FROM "{model._meta.db_table}"')
        return
    as_text = [isinstance(field, JSONField) for field in fields]
    columns: list[Any] = [
        Cast(field.attname, TextField()) if text else field.attname
        for field, text in zip(fields, as_text, strict=True)
    ]
    for row in model._base_manager.using(source).values_list(*columns).iterator(500):
        yield [
            value if text else field.get_db_prep_save(value, database)
            for field, text, value in zip(fields, as_text, row, strict=True)
        ]
