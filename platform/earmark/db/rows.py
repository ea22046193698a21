"""For rows that are written too often, or in too great a number, to go through the ORM."""

from collections.abc import Sequence

from django.db.models import Model


def insert_statement(model: type[Model], names: Sequence[str]) -> str:
    """With %s for the value of each of these columns."""
    columns, marks = '", "'.join(names), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ("{columns}") VALUES ({marks})'
