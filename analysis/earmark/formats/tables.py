"""The one reader of CSV-like files as people save them, and a spreadsheet-safe writer."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from bs4.dammit import UnicodeDammit

from earmark.base import EarmarkError

MAX_BYTES = 1 << 30
SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
TOP_LINES = 4 * HEADER_WITHIN
MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a", "-"}

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_GUARDED = re.compile(r"'\s*[=+\-@]")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
# A cell between tabs that starts with a quotation mark: a whole quoted cell, or else plain text.
# One that held both a tab and a line break would swallow rows.
_QUOTED = r'"(?:(?:[^"\t]|"")*|(?:[^"\r\n]|"")*)"'
_TABBED_QUOTE = re.compile(rf'(?<![^\t\r\n]) *(?:{_QUOTED} *(?![^\t\r\n])|("[^\t\r\n]*))')


class NoColumn(EarmarkError):
    def __init__(self, where: object, spellings: Sequence[str], headings: Iterable[str]) -> None:
        wanted = " or ".join(map(repr, list(dict.fromkeys(spellings))[:4]))
        found = ", ".join([heading[:40] for heading in headings if heading][:20])
        super().__init__(f"{where}: there is no column {wanted}. The columns are: {found}.")


def read_text(path: Path | str) -> str:
    path = Path(path)
    if not path.is_file():
        raise EarmarkError(f"{path}: there is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise EarmarkError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
    if not (content := path.read_bytes()):  # UnicodeDammit would log a complaint
        return ""
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise EarmarkError(f"{path} is not valid JSON: {error}.") from error


@lru_cache(4096)
def column_key(name: str) -> str:
    """A heading without its letter case, spaces, punctuation and unit of seconds."""
    name = re.sub(r"[(\[]\s*(s|secs?|seconds)\s*[)\]]", "", normalize("NFKC", name).casefold())
    return re.sub(r"[\W_]+", "", name)


def read_table(
    path: Path | str,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """Read a delimited file as stripped text, with "" for an empty cell.

    The index is the line number. The separator is detected; title rows, empty rows and repeated
    headers are skipped. Headings that match `required`, `optional` or their `aliases`, in any
    case or punctuation, take those names, and `attrs["headings"]` has them as they were written.
    Convert columns with `numbers`.
    """
    return parse_table(read_text(path), path, required, optional, aliases)


def parse_table(
    text: str,
    path: Path | str,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """`read_table` of a file that has been read."""
    spellings = {n: (n, *(aliases or {}).get(n, ())) for n in (*required, *optional)}
    ranks = {name: _ranks(options) for name, options in spellings.items()}
    try:
        separator, header_line, headings = _find_header(text, required, ranks)
        if not headings:
            raise EarmarkError(f"{path} is empty.")
        header = _rename(headings, ranks)
        if lacking := [name for name in required if name not in header]:
            raise NoColumn(f"{path}, line {header_line}", spellings[lacking[0]], headings)
        rows = {line: row for line, row in _rows(text, separator, path) if line > header_line}
    except csv.Error as error:
        raise EarmarkError(f"{path} cannot be read as a table: {error}.") from error
    twice = [name for name, count in Counter(header).items() if name and count > 1]
    if twice:
        raise EarmarkError(f"{path}, line {header_line}: the column {twice[0]!r} comes twice.")
    width = len(header)
    first = ranks.get(header[0], {column_key(header[0])})
    repeats = {cell for cell in {row[0] for row in rows.values()} if column_key(cell) in first}
    for line, row in list(rows.items()):
        if len(row) != width:
            if any(row[width:]):
                raise EarmarkError(
                    f"{path}, line {line}: {len(row)} cells under {width} columns. "
                    f"Put quotes around a cell that holds {separator!r}."
                )
            rows[line] = row = (row + ("",) * width)[:width]
        if width > 1 and row[0] in repeats and _rename(row, ranks) == header:
            del rows[line]
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=object)
    table = table.loc[:, [bool(name) for name in header]]
    if _GUARDED.search(text):
        table = table.map(_unguard).rename(columns=_unguard)
    written = dict(zip(header, headings, strict=True))
    table.attrs = {"path": str(path), "separator": separator, "headings": written}
    return table


def _rows(text: str, separator: str, path: Path | str) -> Iterable[tuple[int, tuple[str, ...]]]:
    if separator == "\t" and '"' in text:
        # Raven and most other writers of tabs know no quoting.
        text = _TABBED_QUOTE.sub(lambda cell: quoted(cell[1]) if cell[1] else cell[0], text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line, unpaired = 1, separator != "\t" and text.count('"') % 2
    for row in reader:
        # Unlike lists, tuples of text are left alone by the garbage collector.
        cells = tuple(map(str.strip, row))
        if unpaired and reader.line_num > line:
            raise EarmarkError(f"{path}, line {line}: a quotation mark is never closed.")
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


@lru_cache(256)
def _ranks(spellings: tuple[str, ...]) -> dict[str, int]:
    return {key: n for n, key in enumerate(dict.fromkeys(map(column_key, spellings)))}


def _rename(row: Sequence[str], ranks: Mapping[str, Mapping[str, int]]) -> list[str]:
    """Each name takes the heading that comes first among its spellings and is still free."""
    keys, names = [column_key(cell) for cell in row], dict[str, str]()
    for name, rank in ranks.items():
        if free := [key for key in keys if key in rank and key not in names]:
            names[min(free, key=rank.__getitem__)] = name
    return [names.get(key, cell) for key, cell in zip(keys, row, strict=True)]


def _find_header(
    text: str, required: Sequence[str], ranks: Mapping[str, Mapping[str, int]]
) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the row that is most like the header."""
    top = "".join(islice(io.StringIO(text, newline=None), TOP_LINES))
    candidates = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        for line, row in [(line, row) for line, row in rows if any(row)][:HEADER_WITHIN]:
            lacking = len(set(required) - set(_rename(row, ranks)))
            candidates.append((lacking, -sum(map(bool, row)), line, separator, row))
    if not candidates:
        return ",", 0, []
    lacking, _, _, separator, _ = min(candidates, key=lambda c: c[:3])
    # A row with too many cells is wider than the header, and is not the header.
    usable = [c for c in candidates if c[0] == lacking and c[3] == separator]
    if lacking == len(required):
        usable = [c for c in usable if 2 * c[1] < min(u[1] for u in usable)]
    return separator, usable[0][2], usable[0][4]


def fault(table: pd.DataFrame, line: object, message: str) -> EarmarkError:
    """An error that points at one row of a table from `read_table`."""
    return EarmarkError(f"{table.attrs.get('path', 'The table')}, line {line}: {message}")


def numbers(table: pd.DataFrame, column: str, *, required: bool = False) -> NDArray[np.float64]:
    """A text column as floats, NaN where empty. Takes decimal commas and [h:]m:s times."""
    codes, uniques = pd.factorize(table[column])
    cells = [str(cell) for cell in uniques]

    def refuse(index: int, why: str) -> EarmarkError:
        line = table.index[int(np.argmax(codes == index))]
        return fault(table, line, f"{column} is {cells[index][:40]!r}, {why}")

    commas = [i for i, cell in enumerate(cells) if cell.rfind(",") > cell.rfind(".")]
    points = any(cell.rfind(".") > cell.rfind(",") for cell in cells)
    grouped = all(_GROUPED.fullmatch(cells[i]) for i in commas)
    if commas and (not grouped if points else grouped and table.attrs.get("separator") != ";"):
        raise refuse(commas[0], "and its comma is ambiguous. Use a decimal point throughout.")
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        if _NUMBER.fullmatch(cell):
            values[index] = float(cell)
        elif cell.casefold() not in MISSING:
            values[index] = _typed_number(cell, decimal_comma=bool(commas) and not points)
            if np.isnan(values[index]):
                raise refuse(index, "which is not a number.")
        elif required:
            raise refuse(index, "where a number is needed.")
    if np.isinf(values).any():
        raise refuse(int(np.isinf(values).argmax()), "which is too large.")
    return values[codes]


def _typed_number(cell: str, *, decimal_comma: bool) -> float:
    grouping = r"[\s'.]" if decimal_comma else r"[\s',]"
    cell = re.sub(rf"(?<=\d){grouping}(?=\d{{3}}(\D|$))", "", cell.replace("−", "-"))
    cell = cell.replace(",", ".").removesuffix("s").strip()
    if re.fullmatch(r"\d+(:[0-5]?\d){1,2}(\.\d+)?", cell):
        return float(sum(float(p) * 60**i for i, p in enumerate(reversed(cell.split(":")))))
    return float(cell) if _NUMBER.fullmatch(cell) else np.nan


def _guard(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def rows_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    return _delimited(map(_guard, row) for row in rows)


def _delimited(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # With any other line ending, the csv module leaves a cell's lone carriage return unquoted.
    csv.writer(text, lineterminator="\r\n").writerows(rows)
    return text.getvalue()


def table_text(table: pd.DataFrame) -> str:
    """`rows_text` of a table and its header, which looks at each distinct text only once."""
    columns = []
    for _, column in table.items():
        cells: Any = column.to_numpy(object, copy=True)
        cells[pd.isna(cells)] = ""
        if column.dtype.kind not in "fiub":
            for_cell = {cell: safe for cell in set(cells) if (safe := _guard(cell)) is not cell}
            cells = [for_cell.get(cell, cell) for cell in cells] if for_cell else cells
        columns.append(cells)
    return rows_text([table.columns]) + _delimited(zip(*columns, strict=True))


def write_table(table: pd.DataFrame, path: Path | str) -> None:
    """Write UTF-8 CSV that is safe to open in a spreadsheet; `read_table` undoes the guard."""
    Path(path).write_bytes(table_text(table).encode(errors="replace"))
