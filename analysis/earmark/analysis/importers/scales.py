"""What type of question a column of imported answers comes from."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.importers.assemble import natural
from earmark.analysis.schema import as_text
from earmark.formats.names import usual_spellings
from earmark.formats.tables import MISSING, numbers

MOST_POINTS = 11
MOST_OPTIONS = 30
_NUMBER = r"[+\-−]?(?:\d[\d\s.,']*|\.\d+)(?:[eE][+-]?\d+)?"
# Scales whose words have a known order.
_WORDED = (
    ("bad", "poor", "fair", "good", "excellent"),
    *(
        ("strongly disagree", "disagree", middle, "agree", "strongly agree")
        for middle in ("neither agree nor disagree", "neutral")
    ),
)


def cells_of(column: pd.Series[str]) -> pd.Series[str]:
    """Empty where there is no answer. "None" can be one."""
    return column.mask(column.str.casefold().isin(MISSING - {"none"}), "")


def is_numeric(cells: pd.Series[str], words_too: bool = False) -> bool:
    """A few slips of the pen do not make a column of numbers into text."""
    given = cells[cells != ""]
    if words_too and _worded(given):
        return True
    return bool(len(given) and given.str.fullmatch(_NUMBER).mean() >= 0.8)


def _worded(given: pd.Series[str]) -> tuple[str, ...] | None:
    words = set(given.str.casefold())
    return next((scale for scale in _WORDED if len(words) > 1 and words <= set(scale)), None)


def read_scale(
    rows: pd.DataFrame, text: str, taken: Collection[str]
) -> tuple[dict[str, Any], pd.Series[str]]:
    """The question that `rows` (`trial` and `value`) answer, and each value as an export has it."""
    name = re.sub(r"\W+", "_", text.casefold())[:50].strip("_") or "question"
    name = f"{name}_{len(taken) + 1}" if name in taken else name
    question, cells = {"id": name, "text": text}, cells_of(rows["value"])
    given = cells[cells != ""]
    if is_numeric(cells):
        # Under the question's name, so that a slip is reported with it.
        values = numbers(rows.assign(**{text: cells}), text)
        written = ["" if np.isnan(value) else as_text(value) for value in values.tolist()]
        return question | _numeric(values[~np.isnan(values)]), pd.Series(written, cells.index)
    if scale := _worded(given):
        ordered = {"type": "single", "ordered": True, "options": list(scale)}
        return question | ordered, cells.str.casefold()
    cells = cells.map(usual_spellings(cells))
    options = sorted(set(cells) - {""}, key=natural)
    # An option is something that several people gave. The rest may identify someone.
    people = cells.groupby(cells).size().drop("", errors="ignore")
    is_optional = len(given) < len(cells) / 2
    if len(options) > MOST_OPTIONS or people.median() < 3 or is_optional or _is_remark(text):
        return question | {"type": "text"}, cells_of(rows["value"])
    is_several = rows["trial"][cells != ""].duplicated().any()
    return question | {"type": "multiple" if is_several else "single", "options": options}, cells


def _is_remark(heading: str) -> bool:
    return bool(re.search(r"comment|remark|\bnotes?\b|descri|why|e-?mail|\bname", heading.lower()))


def _numeric(values: np.ndarray) -> dict[str, Any]:
    first = min(values.min(), 1)
    points = values.max() - first + 1
    if (values % 1 == 0).all() and points <= MOST_POINTS:
        return {"type": "likert", "first": int(first), "points": int(points)}
    return {"type": "number"}
