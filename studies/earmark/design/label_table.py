"""Reads a table of labels, as people keep such lists, into the study file's nested form."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pandas as pd
from pydantic import ValidationError

from earmark.base import EarmarkError
from earmark.base.label_groups import GroupPath, split_path
from earmark.design.factors import relocated
from earmark.design.reading import Sources
from earmark.design.section import Section, Text, fault
from earmark.formats import tables
from earmark.formats.names import composed, folded

# Each takes the first of its headings that an earlier one has not.
HEADINGS = {
    "label": (
        "labels", "class", "class name", "label name", "tag", "species code", "code", "mid", "name",
        "display name", "species", "scientific name", "common name", "fine", "fine label", "sound",
        "event", "category", "id",
    ),
    "text": ("display name", "common name", "english name", "name", "title", "text to show"),
    "definition": ("description", "meaning", "explanation"),
    "example": ("example sound", "example file", "sound", "audio", "file", "file name", "clip"),
    "parent": ("parent id", "parent label", "parent class", "parent name", "broader"),
    "id": (),
}  # fmt: skip
GROUP_HEADING = re.compile(
    r"(?P<inner>(?:sub)*)(?P<outer>super|main|major|top|coarse)?"
    r"(?:group|category|class|label|level|path|hierarchy|)(?P<number>\d?)"
)
TAXA = ("order", "family", "genus")


class TableSettings(Section):
    """The file, and the heading of any column that is not found without."""

    table: Text
    label: Text | None = None
    text: Text | None = None
    definition: Text | None = None
    example: Text | None = None
    groups: list[Text] | None = None
    # Whether a row that stands for a group is also a label, in that group.
    offer_groups: bool = False

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"table": value}


@dataclass(frozen=True)
class _Row:
    label: str
    group: GroupPath
    details: dict[str, str]
    is_label: bool = True  # or else it only describes a group


def read_label_table(given: object, sources: Sources) -> dict[str, Any]:
    try:
        settings = TableSettings.model_validate(given)
    except ValidationError as error:
        raise relocated(error) from None
    try:
        table = _table(sources.read_table(settings.table), settings)
        return _nested(table, _rows(table, settings), settings.offer_groups)
    except (EarmarkError, ValueError) as error:
        raise fault(str(error)) from None


def _table(text: str, settings: TableSettings) -> pd.DataFrame:
    named = {key: heading for key in HEADINGS if (heading := getattr(settings, key, None))}
    groups = settings.groups or []
    taken = {tables.column_key(heading) for heading in (*named.values(), *groups)}
    # A heading that the settings name is looked for alone, and is no other column's.
    found = {
        key: [heading for heading in (key, *others) if tables.column_key(heading) not in taken]
        for key, others in HEADINGS.items()
        if key not in named
    }
    found = {key: headings for key, headings in found.items() if headings}
    spellings = {key: [heading] for key, heading in named.items()} | found
    columns = {headings[0]: key for key, headings in spellings.items()}
    aliases = {headings[0]: headings for headings in spellings.values()}
    required = [*dict.fromkeys([spellings["label"][0], *named.values(), *groups])]
    optional = [heading for heading in columns if heading not in required]
    try:
        table = tables.parse_table(text, settings.table, required, optional, aliases)
    except tables.NoColumn as error:
        if named or groups:
            raise
        if not _is_a_plain_list(text, settings.table):
            advice = "Name the labels' column, as `{table: FILE, label: HEADING}`."
            raise EarmarkError(f"{error} {advice}") from None
        lines = {n: line.strip() for n, line in enumerate(text.splitlines(), 1) if line.strip()}
        table = pd.DataFrame({"label": lines}, dtype=object)
        table.attrs["path"] = settings.table
        return table
    unused = [key for key in HEADINGS if key in table and key not in columns and key not in groups]
    return table.drop(columns=unused).rename(columns=columns)


def _is_a_plain_list(text: str, name: str) -> bool:
    """A label a line, with no heading. In a .txt file a label may hold a comma."""
    separators = "\t" if name.lower().endswith(".txt") else tables.SEPARATORS
    return not any(separator in text for separator in separators)


def _typed(cell: str) -> str:
    """Text pasted from a web page has no-break spaces, which nobody types in a study file."""
    return composed(cell).replace("\xa0", " ")


def _cells(table: pd.DataFrame, column: str) -> list[str]:
    cells = table[column] if column in table else [""] * len(table)
    return ["" if cell.casefold() in tables.MISSING else _typed(cell) for cell in cells]


def _rows(table: pd.DataFrame, settings: TableSettings) -> dict[int, _Row]:
    """By line."""
    labels = [_typed(label) for label in table["label"]]
    if "parent" in table and settings.groups is None:
        groups = _groups_from_parents(table, labels)
    else:
        groups = _groups_from_columns(table, settings.groups)
    details = {key: _cells(table, key) for key in ("text", "definition", "example")}
    details["example"] = [path.replace("\\", "/") for path in details["example"]]
    spellings: dict[str, str] = {}
    rows = {}
    for index, (line, label) in enumerate(zip(table.index, labels, strict=True)):
        group = tuple(spellings.setdefault(folded(name), name) for name in groups[index])
        own = {key: cells[index] for key, cells in details.items() if cells[index]}
        if label:
            rows[line] = _Row(label, group, own)
        elif own and group:
            rows[line] = _Row(group[-1], group[:-1], own, is_label=False)
        elif own:
            raise tables.fault(table, line, "this row has no label.")
    if not rows:
        raise EarmarkError(f"{settings.table} lists no labels.")
    return rows


def _group_columns(table: pd.DataFrame) -> list[str]:
    """From the outermost in."""
    keys = {tables.column_key(name): name for name in table.columns if name not in HEADINGS}
    ranked = {
        name: (not match["outer"], len(match["inner"]), match["number"])
        for key, name in keys.items()
        if not key.isdigit() and key and (match := GROUP_HEADING.fullmatch(key))
    }
    # Without a family beside it, `order` is how the list is sorted.
    taxa = [keys[key] for key in TAXA if key in keys] if "family" in keys else []
    named = [name for name in taxa if not all(cell.isdigit() for cell in table[name])]
    return [*sorted(ranked, key=ranked.__getitem__), *named]


def _groups_from_columns(table: pd.DataFrame, named: list[str] | None) -> list[GroupPath]:
    columns = _group_columns(table) if named is None else named
    is_merged = bool(columns) and _is_merged(list(table[columns[0]]))
    paths: list[GroupPath] = [()] * len(table)
    for column in columns:
        cells, written = _cells(table, column), list(table[column])
        for index in range(1, len(cells)) if is_merged else ():
            if not written[index] and paths[index] == paths[index - 1]:
                cells[index] = cells[index - 1]
        paths = [(*path, *split_path(cell)) for path, cell in zip(paths, cells, strict=True)]
    return paths


def _is_merged(cells: list[str]) -> bool:
    """A spreadsheet saves a merged cell in its first row alone, so that no group comes twice."""
    groups = [folded(cell) for cell in cells if cell]
    has_gap = any(above and not cell for above, cell in pairwise(cells))
    return has_gap and len(groups) == len(set(groups))


def _groups_from_parents(table: pd.DataFrame, labels: list[str]) -> list[GroupPath]:
    parents, ids = _cells(table, "parent"), _cells(table, "id")
    row_of = {
        folded(name): index
        for names in (labels, ids)
        for index, name in enumerate(names)
        if name and folded(name) != folded(parents[index])
    }

    def path_of(index: int) -> GroupPath:
        path: GroupPath = ()
        seen = {index}
        while (parent := row_of.get(folded(parents[index]))) is not None:
            if parent in seen:
                message = f"'{labels[parent]}' is among its own parents."
                raise tables.fault(table, table.index[parent], message)
            seen.add(index := parent)
            path = (labels[parent], *path)
        return (*split_path(parents[index]), *path)

    return [path_of(index) for index in range(len(table))]


def _nested(table: pd.DataFrame, rows: dict[int, _Row], offer_groups: bool) -> dict[str, Any]:
    def key(path: GroupPath) -> GroupPath:
        return tuple(map(folded, path))

    paths = {row.group[: n + 1] for row in rows.values() for n in range(len(row.group))}
    groups = {key(path): path for path in paths}
    top: dict[str, Any] = {"labels": {}}

    def group_at(path: GroupPath) -> dict[str, Any]:
        group = top
        for name in path:
            group = group["labels"].setdefault(name, {"labels": {}})
        return group

    first_lines: dict[str, int] = {}
    for line, row in rows.items():
        is_label = row.is_label
        if path := groups.get(key((*row.group, row.label))):
            group_at(path).update({k: v for k, v in row.details.items() if k != "example"})
            is_label, row = is_label and offer_groups, replace(row, group=path)
        elif not is_label:
            raise tables.fault(table, line, "this row has no label.")
        if not is_label:
            continue
        first = first_lines.setdefault(folded(row.label), line)
        if first != line and rows[first] != rows[line]:
            message = f"'{row.label}' is given twice, first on line {first}. A label has one place."
            raise tables.fault(table, line, message)
        group_at(row.group)["labels"][row.label] = row.details
    members: dict[str, Any] = top["labels"]
    return members
