"""Checks an archive's rows, and turns them into this installation's."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

from earmark.db.rows import column_fields, insert_statement
from earmark.deliverables.archive.tables import Table

Row = dict[str, Any]
Reader = Callable[[Any], Any]


class Rows:
    """`ids` has, by table, the id here of each row that others point to."""

    def __init__(self) -> None:
        self.ids: dict[Table, dict[Any, Any]] = defaultdict(dict)
        self._readers: dict[Table, dict[str, Reader]] = defaultdict(dict)

    def _reader(self, field: Any) -> Reader:
        """A row may point only at other rows of the archive."""
        if field.is_relation:
            ids = self.ids[field.related_model]
            return lambda value: None if value is None else ids[value]
        if isinstance(field, models.JSONField):
            return lambda value: value
        if isinstance(field, models.BigAutoField):
            return lambda value: None

        def read(value: Any) -> Any:
            field.run_validators(value := field.to_python(value))
            return value

        return read

    def make(self, table: Table, row: Row) -> Any:
        readers = self._readers[table]
        for column in row.keys() - readers.keys():
            readers[column] = self._reader(table._meta.get_field(column))
        return table(**{column: readers[column](value) for column, value in row.items()})

    def _storer(self, field: Any) -> Reader:
        """Gives a value as the database takes it. Most columns repeat a few values."""
        read, database = self._reader(field), connections[DEFAULT_DB_ALIAS]

        def store(value: Any) -> Any:
            return field.get_db_prep_save(read(value), database)

        return store if isinstance(field, models.JSONField) else lru_cache(typed=True)(store)

    def insert(self, table: Table, batches: Iterable[list[Row]]) -> None:
        """For big tables to which nothing points. Making models would take most of the time."""
        fields = [field for field in column_fields(table) if not field.primary_key]
        storers = [(field.attname, self._storer(field), field) for field in fields]
        known = {field.attname for field in column_fields(table)}
        insert = insert_statement(table, [str(field.column) for field in fields])
        for batch in batches:
            if not all(row.keys() <= known for row in batch):
                raise FieldDoesNotExist
            values = [
                [store(row[n] if n in row else f.get_default()) for n, store, f in storers]
                for row in batch
            ]
            with transaction.atomic(), connections[DEFAULT_DB_ALIAS].cursor() as cursor:
                cursor.executemany(insert, values)
