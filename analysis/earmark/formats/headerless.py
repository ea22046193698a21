"""Label files with no header: Audacity's, and the layouts of DCASE.

onset offset [label [confidence]]
onset offset low high label
file onset offset [label ...]
file scene onset offset [label ...]
"""

import csv
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from earmark.formats.names import recording_name
from earmark.formats.tables import MISSING, TOP_LINES

_TIME = re.compile(r"[+-]?(\d+:){0,2}(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_FREQUENCIES = re.compile(r"\\\s+(\S+)\s+(\S+)")
_FRACTION = re.compile(r"[01][.,]\d+([eE][+-]?\d+)?|[01]|\d[eE]-\d+")


def read_headerless(text: str, path: Path) -> pd.DataFrame | None:
    """The cells as `read_table` would give them, or None if the file has a header."""
    every_line = dict(enumerate(re.split(r"\r\n?|\n", text), 1))
    lines = {
        number: line
        for number, line in every_line.items()
        if line.strip("\t;, ") and not re.match(r"\\\s|#( |$)", line)
    }
    top = list(islice(lines.values(), TOP_LINES))
    for separator in "\t;, ":
        rows = [_cells(line, separator) for line in top]
        first = next((n for n, row in enumerate(rows) if _onset_column(row) is not None), None)
        if first is not None:
            break
    else:
        names = [line.strip("\t;, ") for line in lines.values()]
        if any(recording_name(name) == name for name in names):
            return None
        columns = {"stimulus": names, "onset": "", "offset": ""}
        return _table(pd.DataFrame(columns, index=list(lines), dtype=object), path, ",")
    onset = _onset_column(rows[first]) or 0
    if onset > 2 or any(_is_header(row, onset) for row in rows[:first]):
        return None
    if separator == " " and any(mark in top[0] for mark in "\t;,") and first:
        return None
    for number, row in zip(list(lines), rows[:first], strict=False):
        if not any(row[1:]) and onset == 0:  # a title
            del lines[number]
    rows = [_cells(line, separator) for line in lines.values()]
    if separator == " ":
        rows = [_with_whole_label(row, onset + 2) for row in rows]
    width = max(map(len, rows))
    cells = pd.DataFrame(
        [row + [""] * (width - len(row)) for row in rows], list(lines), dtype=object
    )
    return _table(_with_frequency_lines(_named(cells, onset), every_line), path, separator)


def _with_frequency_lines(table: pd.DataFrame, lines: dict[int, str]) -> pd.DataFrame:
    """Audacity puts a label's frequencies on the next line, after a backslash. -1 means none."""
    bands, above = {}, 0
    for number, line in lines.items():
        if found := _FREQUENCIES.match(line):
            bands[above] = ["" if cell.startswith("-") else cell for cell in found.groups()]
        elif line.strip():
            above = number
    if not bands:
        return table
    low, high = zip(*(bands.get(number, ("", "")) for number in table.index), strict=True)
    return table.assign(low_hz=low, high_hz=high)


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    # Audacity knows no quoting, and its lines start with a time.
    if separator == "\t" and _TIME.fullmatch(line.partition("\t")[0].strip()):
        return [cell.strip() for cell in line.split("\t")]
    cells = line.split(separator)
    if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _is_header(row: list[str], onset: int) -> bool:
    times = row[onset : onset + 2]
    worded = any(cell.casefold() not in MISSING for cell in times)
    return worded and any(row[1:]) and not any(map(_TIME.fullmatch, times))


def _onset_column(row: list[str]) -> int | None:
    timed = [bool(_TIME.fullmatch(cell)) for cell in row]
    # A recording may be named by a number: 17, 1.0, 2.0, owl.
    if len(row) > 3 and row[3] and all(timed[:3]) and row[0].isdigit() and not timed[3]:
        return 1
    return next((n for n in range(len(row) - 1) if timed[n] and timed[n + 1]), None)


def _with_whole_label(row: list[str], start: int) -> list[str]:
    """Between spaces, a label is all the words up to a confidence."""
    scored = len(row) > start + 1 and "." in row[-1] and _FRACTION.fullmatch(row[-1])
    end = len(row) - 1 if scored else len(row)
    return [*row[:start], " ".join(row[start:end]), *row[end:]]


def _named(cells: pd.DataFrame, onset: int) -> pd.DataFrame:
    values = {n: set(cells[n]) - {""} for n in range(onset + 2, cells.shape[1])}
    worded = [n for n, seen in values.items() if not all(map(_TIME.fullmatch, seen))]
    label = onset + 2
    if onset == 0 and worded and worded[0] == 4:  # after the low and high frequencies
        label = 4
    elif onset == 2 and not values:  # file, label, onset, offset
        label = 1
    names = {0: "stimulus", onset: "onset", onset + 1: "offset", label: "label"}
    if onset == 0 and label == 4:
        names |= {2: "low_hz", 3: "high_hz"}
    fractions = (
        n
        for n, seen in values.items()
        if n > label and seen and all(map(_FRACTION.fullmatch, seen))
    )
    if (confidence := next(fractions, None)) is not None:
        names[confidence] = "confidence"
    return cells.filter(sorted(names)).rename(columns=names)


def _table(table: pd.DataFrame, path: Path, separator: str) -> pd.DataFrame:
    table.attrs = {"path": str(path), "separator": separator, "headings": {}}
    return table
