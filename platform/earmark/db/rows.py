"""For rows that are written too often, or in too great a number, to go through the ORM."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Field, Model


def column_fields(model: type[Model]) -> list[Any]:
    """The fields that have a column in the model's own table."""
    return [f for f in model._meta.get_fields() if isinstance(f, Field) and not f.many_to_many]


def insert_statement(model: type[Model], names: Sequence[str]) -> str:
    """With %s for the value of each of these columns."""
    columns, marks = '", "'.join(names), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ("{columns}") VALUES ({marks})'
