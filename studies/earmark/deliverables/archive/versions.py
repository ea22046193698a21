"""Reads an archive of version 1 as today's. What a migration does to rows is done here too.

A new column with a default needs nothing.
"""

from earmark.deliverables.archive.rows import Row
from earmark.design.study import resolve_version_1

VERSION = 2
# Version 1's names -> today's. Columns are listed under version 1's name for their table.
TABLES = {
    "collect.slot": "collect.place",
    "console.draft": "authoring.draft",
    "console.upload": "authoring.upload",
}
COLUMNS = {"collect.participant": {"slot_id": "place_id"}}


def table_today(table: str, version: int) -> str:
    return TABLES.get(table, table) if version == 1 else table


def row_today(table: str, row: Row, version: int) -> Row:
    """`table` is the archive's name for it."""
    if version > 1:
        return row
    if table == "collect.study":
        row["design"] = resolve_version_1(row["texts"])
    if table in COLUMNS:
        row = {COLUMNS[table].get(column, column): value for column, value in row.items()}
    return row
