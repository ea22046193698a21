"""Tables of weak labels, which say what is in a clip and not when.

Long: a row a label, perhaps with a column for yes or no. Listed: several labels in one cell.
Wide: a column a label.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.label_tables import HEADINGS
from earmark.formats.names import composed, folded
from earmark.formats.regions import LabelFile
from earmark.formats.tables import MISSING, NoColumn, column_key, fault, numbers, read_table

YES, NO, NOT_SURE = "yes", "no", "not sure"
_SAID = {
    **dict.fromkeys(["1", "1.0", "1,0", "y", "yes", "t", "true", "x", "✓", "present", "pos"], YES),
    **dict.fromkeys(["0", "0.0", "0,0", "n", "no", "f", "false", "absent", "neg"], NO),
    **dict.fromkeys(["?", "not sure", "not_sure", "unsure", "uncertain", "maybe", "unk"], NOT_SURE),
    **dict.fromkeys([*MISSING, "-1", "-1.0"], ""),
}
_SEVERAL = ["labels", "tags", "event labels", "classes", "positive labels", "weak labels", "birds"]
_HEADINGS = {
    "stimulus": [*HEADINGS["stimulus"], "itemid", "sample key"],
    "label": [*HEADINGS["label"], *_SEVERAL],
    "answer": ["answer", "present", "presence", "is present", "response", "heard", "yes no"],
    "confidence": HEADINGS["confidence"],
}
_NO_LABEL = {*MISSING, "nocall", "nothing", "none of these", "[]"}
_A_TIME = re.compile(r"(onset|offset|start|begin|end)(time)?(s|sec|seconds|ms)?")
# Columns of small numbers that describe a clip or an answer, and are not classes.
_NOT_CLASSES = re.compile(r"fold|split|origin|attempt|block|timedout|(note|comment|remark)s?")


@dataclass
class ClipLabels:
    path: Path
    rows: pd.DataFrame
    """`stimulus`, `label`, `answer` and the file's other columns, indexed by line.

    A row with no label names a clip that has none. An empty answer is no answer.
    """
    classes: list[str]
    """Those that the file has an answer for, yes or not."""
    notes: list[str]
    is_wide: bool = False


def read_clip_labels(
    path: Path,
    classes: Collection[str] = (),
    min_confidence: float | None = None,
    more: Mapping[str, Sequence[str]] | None = None,
) -> ClipLabels | None:
    """None if the table is not of this kind. `more` gives the headings of further columns.

    Knowing the `classes` helps to tell a label with a comma in it from two labels.
    """
    headings = {**(more or {}), **_HEADINGS}
    try:
        table = read_table(path, ["stimulus"], list(headings), headings)
    except NoColumn:
        return None
    own = [column for column in table.columns if column not in headings]
    if table.empty or _has_times(table, own):
        return None
    if (nameless := table["stimulus"] == "").any():
        raise fault(table, nameless.idxmax(), "the stimulus is empty.")
    if "label" in table and "answer" not in table and _is_wide_after_all(table, own):
        own.append(heading := table.attrs["headings"]["label"])
        table = table.rename(columns={"label": heading})
    if "label" in table:
        return _long(table, classes)
    return _wide(table, own, min_confidence)


def _has_times(table: pd.DataFrame, own: list[str]) -> bool:
    """Under a heading that we know, or as two columns of which one is always the later."""
    if any(_A_TIME.fullmatch(column_key(column)) for column in own):
        return True
    if "label" not in table:
        return False
    values = [table[c].str.replace(",", ".").pipe(pd.to_numeric, errors="coerce") for c in own]
    times = [column for column in values if (column.dropna() % 1 != 0).any()]
    return any((start < end).mean() > 0.9 for start, end in permutations(times, 2))


def _said(cells: pd.Series[str]) -> pd.Series[str]:
    """Missing where a cell is none of the words for an answer."""
    return cells.map({cell: _SAID.get(cell.casefold()) for cell in cells.unique()})


def _is_class(cells: pd.Series[str]) -> bool:
    said = _said(cells)
    return bool(said.notna().all() and (said != "").any())


def _is_wide_after_all(table: pd.DataFrame, own: list[str]) -> bool:
    """A wide table may have a class called "sound", or say what "type" each clip is."""
    if _is_class(table["label"]):
        return True
    is_plain = re.search("label|tag|class", table.attrs["headings"]["label"].casefold())
    return not is_plain and sum(_is_class(table[column]) for column in own) > 2


def _long(table: pd.DataFrame, classes: Collection[str]) -> ClipLabels:
    path, notes = Path(table.attrs["path"]), []
    if "answer" in table:
        answers = _said(table["answer"])
        if (wrong := answers.isna()).any():
            heading, cell = table.attrs["headings"]["answer"], table["answer"][wrong].iloc[0]
            message = f"{heading} is {cell[:40]!r}. Use yes, no or not sure."
            raise fault(table, wrong.idxmax(), message)
        if (blank := (table["label"] == "") & (answers == YES)).any():
            raise fault(table, blank.idxmax(), "the label is empty.")
        rows = table.assign(answer=answers, label=table["label"].map(composed))
    else:
        known = {folded(label) for label in classes}
        parts = _labels_in_each_cell(table, known)
        if example := next((cell for cell, labels in parts.items() if len(labels) > 1), None):
            notes.append(f"A cell such as “{example[:60]}” was read as several labels.")
        rows = table.assign(label=table["label"].map(parts), answer=YES).explode("label")
        rows["label"] = [
            "" if label.casefold() in _NO_LABEL and folded(label) not in known else composed(label)
            for label in rows["label"]
        ]
    return ClipLabels(path, rows, [label for label in rows["label"].unique() if label], notes)


def _labels_in_each_cell(table: pd.DataFrame, known: set[str]) -> dict[str, list[str]]:
    cells = list(table["label"].unique())
    separator = next((mark for mark in ";|" if any(mark in cell for cell in cells)), ",")
    parts = {cell: _split(cell, separator, known) for cell in cells}
    if column_key(table.attrs["headings"]["label"]) in map(column_key, _SEVERAL):
        return parts
    # Under a heading such as `label`, a comma may be part of a name, as in "Wren, song".
    alone = known | set(map(folded, cells))
    is_list = any(folded(part) in alone for c, own in parts.items() if own != [c] for part in own)
    has_a_row_each = table.filter(["participant", "stimulus", "position"]).duplicated().any()
    return parts if is_list and not has_a_row_each else {cell: [cell] for cell in cells}


def _split(cell: str, separator: str, known: Collection[str]) -> list[str]:
    """From `a; b`, `a, b`, `a|b` or `['a', 'b']`."""
    if cell.startswith("[") and cell.endswith("]"):
        quoted = re.findall(r"""(["'])(.*?)\1\s*(?:,|$)""", cell[1:-1].strip())
        if quoted:
            return [label for _, label in quoted]
        cell = cell[1:-1]
    if folded(cell) in known:
        return [cell]
    pieces, labels = cell.split(separator), []
    while pieces:
        joined = (separator.join(pieces[:size]) for size in range(len(pieces), 1, -1))
        label = next((text for text in joined if folded(text) in known), pieces[0])
        pieces = pieces[label.count(separator) + 1 :]
        labels.append(label.strip())
    return [label for label in labels if label] or [""]


def _wide(table: pd.DataFrame, own: list[str], least: float | None) -> ClipLabels | None:
    own = [column for column in own if not _NOT_CLASSES.fullmatch(column_key(column))]
    # SONYC-UST has a class's presence beside its proximity.
    own = [column for column in own if column.endswith("_presence")] or own
    notes: list[str] = []
    said = {c: answers for c in own if (answers := _class(table, c, least, notes)) is not None}
    if any((answers == NO).any() for answers in said.values()):
        said = {column: answers for column, answers in said.items() if (answers != "").any()}
    elif any((answers == YES).any() for answers in said.values()):  # only ticks: a gap is a no
        said = {column: answers.mask(table[column] == "", NO) for column, answers in said.items()}
    else:
        return None
    groups = [column for column, answers in said.items() if _groups_people(table, answers)]
    if groups and len(groups) < len(said):
        said = {column: answers for column, answers in said.items() if column not in groups}
        notes.append(f"No class was taken from {few(groups)}: it is the same for each person.")
    names = [composed(column.removesuffix("_presence")) for column in said]
    notes.append(f"Each of these columns was read as a class: {few(names, 20)}.")
    rest = table.drop(columns=[*said, "answer"], errors="ignore")
    rows = rest.loc[rest.index.repeat(len(said))].assign(
        label=np.tile(np.array(names, dtype=object), len(rest)),
        answer=np.column_stack(list(said.values())).ravel(),
    )
    path = Path(table.attrs["path"])
    return ClipLabels(path, rows, names, list(dict.fromkeys(notes)), is_wide=True)


def _class(
    table: pd.DataFrame, column: str, least: float | None, notes: list[str]
) -> pd.Series[str] | None:
    """The answers in a column of a wide table, or None if it holds something else."""
    cells = table[column]
    said = _said(cells)
    if said.notna().all():
        return said
    if (shares := _shares(table, column)) is not None:
        if ((shares > 0) & (shares < 1)).any():
            if least is None:
                raise EarmarkError(
                    f"{table.attrs['path']}: the column {column!r} holds shares between 0 and 1. "
                    "Soft labels need a threshold: set `min_confidence` (--min-confidence) to 0.5, "
                    "say."
                )
            notes.append(f"Values below {least:g} were read as no.")
        is_yes = (shares >= (least or 0)) & (shares > 0)
        return pd.Series(np.select([is_yes, np.isnan(shares)], [YES, ""], NO), table.index, str)
    if said[cells != ""].notna().mean() >= 0.8 and (said == YES).any():
        wrong = cells[said.isna()]
        raise fault(table, wrong.index[0], f"{column} is {wrong.iloc[0][:40]!r}. Use 1 or 0.")
    return None


def _shares(table: pd.DataFrame, column: str) -> NDArray[np.float64] | None:
    try:
        values = numbers(table, column)
    except EarmarkError:
        return None
    return None if ((values < 0) | (values > 1)).any() else values


def _groups_people(table: pd.DataFrame, said: pd.Series[str]) -> bool:
    """Whether a column of 0 and 1 says something of people, such as whether they are experts."""
    if "participant" not in table or {YES, NO} != set(said):
        return False
    people = said.groupby(table["participant"])
    return bool(people.size().median() >= 4 and people.nunique().max() == 1)


def as_truth(path: Path, rows: pd.DataFrame, notes: list[str]) -> LabelFile:
    """Each label that is present as a region of no length, so that it is read like any truth."""
    if (unsure := rows["answer"] == NOT_SURE).any():
        label = rows["label"][unsure].iloc[0]
        raise fault(rows, unsure.idxmax(), f"the truth is not sure of {label!r}. Give 1 or 0.")
    if gaps := int(((rows["answer"] == "") & (rows["label"] != "")).sum()):
        notes = [*notes, f"Where the truth has no answer ({gaps:,} in all), the label is absent."]
    at = np.where((rows["answer"] == YES) & (rows["label"] != ""), 0, np.nan)
    rows = rows.filter(["stimulus", "label", "confidence"]).assign(onset=at, offset=at)
    return LabelFile(path, rows, notes)


def labels_by_stimulus(present: pd.DataFrame, stimuli: Iterable[str]) -> dict[str, list[str]]:
    """For each of `stimuli`, its labels among the rows of `present`."""
    found = present.drop_duplicates(["stimulus", "label"]).groupby("stimulus")["label"].agg(list)
    return {stimulus: found.get(stimulus, []) for stimulus in stimuli}
