"""Earmark's own export."""

import re
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from earmark.analysis.columns import ASIDE, FORMAT_VERSION, NEEDED, SCHEMA
from earmark.analysis.info import StudyInfo
from earmark.base import EarmarkError
from earmark.formats.file_names import file_name
from earmark.formats.tables import column_key, fault, numbers, read_json, read_table

_FLAGS = {"true": 1, "1": 1, "yes": 1, "false": 0, "0": 0, "no": 0, "": 0}


def read_typed(path: Path, name: str, kinds: dict[str, str] | None = None) -> pd.DataFrame:
    """One of the dataset's tables, with its numbers and flags converted."""
    schema = SCHEMA.get(name, {})
    kinds = {column: kind for column, (kind, _) in schema.items()} | (kinds or {})
    required = [column for column, (_, default) in schema.items() if default is NEEDED]
    # Headings match loosely, unless two of the experimenter's own would then be one.
    alike = Counter(map(column_key, kinds))
    optional = [c for c in kinds if c not in required and alike[column_key(c)] == 1]
    table = read_table(path, required, optional)
    converted: dict[str, Any] = {}
    for column in table.columns:
        if kinds.get(column) == "flag":
            flags = table[column].map(lambda cell: _FLAGS.get(cell.casefold()))
            if flags.isna().any():
                raise fault(table, flags.isna().idxmax(), f"{column} must be true or false.")
            converted[column] = flags.astype(bool)
        elif kinds.get(column, "text") != "text":
            values = numbers(table, column, required=column in required)
            whole = kinds[column] == "whole" and (values % 1 == 0).all()
            converted[column] = values.astype("int64") if whole else values
    return table.assign(**converted)


def read_export(folder: Path, interactions: bool = True) -> dict[str, Any]:
    """The arguments of a `Dataset`."""
    path = folder / "study.json"
    description = read_json(path)
    try:
        if description["format_version"] != FORMAT_VERSION:
            raise EarmarkError(
                f"{path} has format version {description['format_version']}; this Earmark reads "
                f"version {FORMAT_VERSION}. Upgrade Earmark."
            )
        study, kinds = description["study"], description["columns"]
        info = StudyInfo(**{f.name: study[f.name] for f in fields(StudyInfo) if f.name in study})
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise EarmarkError(f"{path} does not describe an Earmark export ({error!r}).") from error
    needed = ("participants", "trials", "annotations")
    tables = {name: read_typed(folder / f"{name}.csv", name, kinds.get(name)) for name in needed}
    searches = "search" in set(tables["trials"].get("task_type", ()))
    of_tasks = [name for name in kinds if name not in SCHEMA and re.fullmatch(r"\w+", name)]
    for name in (*SCHEMA, *of_tasks):
        wanted = name != "interactions" or interactions or searches
        if name not in needed and wanted and (folder / f"{name}.csv").exists():
            tables[name] = read_typed(folder / f"{name}.csv", name, kinds.get(name))
    for name, table in tables.items():
        if (aside := folder / ASIDE / f"{name}.csv").exists():
            tables[name] = pd.concat([table, read_typed(aside, name, kinds.get(name))])
    files = [*folder.glob("audio/*"), *folder.glob(f"{ASIDE}/audio/*")]
    sounds = {unquote(file.stem): file for file in files}

    def audio(stimulus: str) -> Path | None:
        return sounds.get(stimulus) or sounds.get(unquote(file_name(stimulus)))

    extra = {name: tables.pop(name) for name in of_tasks if name in tables}
    return {"info": info, "audio": audio, "extra": extra, **tables}
