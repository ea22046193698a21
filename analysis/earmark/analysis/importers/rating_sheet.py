"""People's ratings of whole clips as a table: long (a row an answer) or wide (a column each)."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.importers.assemble import MAX_LEVELS, Imported
from earmark.analysis.importers.scales import MOST_OPTIONS, cells_of, is_numeric, read_scale
from earmark.analysis.importers.sheet import ANSWER_HEADINGS, answers_and_truth
from earmark.base.wording import few
from earmark.formats.label_tables import HEADINGS
from earmark.formats.names import usual_spellings
from earmark.formats.tables import NoColumn, column_key, fault, read_table

# webMUSHRA's are session_uuid, trial_id, rating_stimulus, rating_score and rating_time.
_RATINGS = ["rating", "score", "mos", "ratingscore"]
_HEADINGS = {
    "participant": [
        *ANSWER_HEADINGS["participant"],
        "listener",
        "listener id",
        "judge",
        "session uuid",
    ],
    "stimulus": [
        *HEADINGS["stimulus"],
        "stimulus id",
        "item",
        "sample",
        "excerpt",
        "sound",
        "trial id",
    ],
    "question": ["question", "question id", "scale", "attribute", "dimension", "variable"],
    "value": ["value", *_RATINGS, "answer", "response"],
    "seconds": [*ANSWER_HEADINGS["seconds"], "response time"],
    **{name: [name] for name in ("position", "role", "attempt", "origin")},
}
_CONDITION = re.compile(
    r"condition|system|treatment|method|group|version|algorithm|model|codec|ratingstimulus"
)
_NO_ANSWER = re.compile(
    r"(row|trial|response)?(id|index|number|no)?|unnamed\d*|order|block|date|(rating)?time(stamp)?"
)
_AN_EDGE = re.compile(r"(onset|offset|start|begin|end)(time)?(s|sec|seconds|ms)?")
_OF_TAGS = {*map(column_key, HEADINGS["label"]), "tags"}
_KEY = ("participant", "stimulus", "position")


def read_rating_sheet(path: Path) -> Imported | None:
    """None if the table is not of ratings."""
    try:
        table = read_table(path, _KEY[:2], list(_HEADINGS)[2:], _HEADINGS)
    except NoColumn:
        return None
    for column in table.columns.difference(list(_HEADINGS)):
        if table[column].nunique() <= MOST_OPTIONS:
            table[column] = table[column].map(usual_spellings(table[column]))
    is_long = {"question", "value"} <= set(table.columns)
    if table.empty or any(_AN_EDGE.fullmatch(column_key(column)) for column in table.columns):
        return None
    if not is_long:
        written = table.attrs["headings"]
        table = table.rename(columns={c: written[c] for c in ("question", "value") if c in table})
        if not _has_ratings(table):
            return None
    if (nameless := table["stimulus"] == "").any():
        raise fault(table, nameless.idxmax(), "the stimulus is empty.")
    notes = [f"{path.name} was read as ratings of whole clips."]
    is_simulated = "origin" in table and bool((table["origin"] == "simulated").any())
    table, truth = answers_and_truth(
        table.drop(columns=["attempt", "origin"], errors="ignore"), notes
    )
    if len(truth):
        notes.append(f"Ratings have no truth, so its rows were left out ({len(truth):,}).")
    trials, given = (_long if is_long else _wide)(
        table.drop(columns="role", errors="ignore"), notes
    )

    questions: list[dict[str, Any]] = []
    answers = [pd.DataFrame(columns=["trial", "question", "value"])]
    for text, rows in given.items():
        taken = [question["id"] for question in questions]
        question, values = read_scale(rows, text, taken)
        questions.append(question)
        rows = pd.DataFrame({"trial": rows["trial"], "question": question["id"], "value": values})
        answers.append(rows[rows["value"] != ""].drop_duplicates())
    kinds = (f"{question['text']} ({_in_words(question)})" for question in questions)
    notes.append(f"The questions’ types were taken from their answers: {few(kinds, 50)}.")
    return Imported(
        _with_many_conditions_as_clips(trials, notes),
        pd.DataFrame(columns=["trial", "onset", "offset", "label"]),
        task_type="rate",
        extra={"ratings": pd.concat(answers)},
        info={"notes": notes, "task_questions": {"rate": questions}, "simulated": is_simulated},
    )


def _in_words(question: dict[str, object]) -> str:
    if question["type"] == "likert" or question.get("ordered"):
        return "ordered"
    return {"number": "number", "text": "free text"}.get(str(question["type"]), "choice")


def _is_named_a_rating(column: str) -> bool:
    return column_key(column) in _RATINGS


def _answer_columns(table: pd.DataFrame) -> list[str]:
    """Of a wide table: those that describe neither the person, nor the clip, nor the row."""
    repeats = table.duplicated(["participant", "stimulus"])
    columns = []
    for column in (
        column for column in table.columns if column not in _HEADINGS or column == "value"
    ):
        key, cells = column_key(column), cells_of(table[column])
        is_condition = _CONDITION.fullmatch(key) or (
            repeats.mean() > 0.3
            and not is_numeric(cells)
            and cells.nunique() <= MAX_LEVELS
            and not table.duplicated(["participant", "stimulus", column]).any()
        )
        is_about = any(_describes(table[unit], cells) for unit in _KEY[:2])
        if _is_named_a_rating(column) or not (
            is_condition or is_about or _NO_ANSWER.fullmatch(key)
        ):
            columns += [column] if cells.any() else []
    return columns


def _describes(unit: pd.Series[str], cells: pd.Series[str]) -> bool:
    """Whether each person or clip has one value, though most have several rows."""
    groups = cells.groupby(unit)
    return bool(groups.size().median() > 1 and groups.nunique().max() == 1)


def _has_ratings(table: pd.DataFrame) -> bool:
    """A wide table of tags has labels, or mostly columns of 0 and 1."""
    columns = _answer_columns(table)
    if any(column_key(column) in _OF_TAGS - {"value", "text"} for column in columns):
        return False
    scales, ticks = 0, 0
    for column in (column for column in columns if column_key(column) != "confidence"):
        cells = cells_of(table[column])
        if set(cells.str.casefold()) <= {"", "0", "1", "-1", "0.0", "1.0", "x", "yes", "no", "?"}:
            ticks += 1
        else:
            scales += is_numeric(cells, words_too=True)
    return scales >= max(ticks, 1) or any(map(_is_named_a_rating, columns))


Given = dict[str, pd.DataFrame]
"""By each question's text, its rows: `trial`, and the answer in a column named as the question."""


def _wide(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, Given]:
    columns = _answer_columns(table)
    if (copies := table.duplicated()).any():
        notes.append(f"Rows that repeat another ({copies.sum():,}) count as further trials.")
    given = {
        column: table[[column]]
        .rename(columns={column: "value"})
        .assign(trial=np.arange(len(table)))
        for column in columns
    }
    return table.drop(columns=columns).reset_index(drop=True), given


def _long(table: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, Given]:
    if (unnamed := table["question"] == "").any():
        raise fault(table, unnamed.idxmax(), "the question is empty.")
    table = table.assign(question=table["question"].map(usual_spellings(table["question"])))
    key = [column for column in _KEY if column in table]
    others = [column for column in table.columns if column not in _HEADINGS]
    numeric = table.groupby("question")["value"].transform(lambda own: is_numeric(cells_of(own)))
    # A number has one row a trial. So a second row is another condition, or another hearing.
    counted = table[numeric.astype(bool)]
    for column in sorted(others, key=lambda column: table[column].nunique()):
        before = counted.duplicated([*key, "question"]).sum()
        is_named = _CONDITION.fullmatch(column_key(column)) or table[column].nunique() <= MAX_LEVELS
        if is_named and counted.duplicated([*key, column, "question"]).sum() < before:
            key.append(column)
    hearing = pd.Series(0, table.index)
    if (again := counted.duplicated([*key, "question"])).any():
        if "position" in key:
            raise fault(table, again.idxmax(), "this trial answers this question a second time.")
        notes.append(f"Repeated answers ({again.sum():,}) count as further trials.")
        hearing = table.groupby([*key, "question"], dropna=False).cumcount()
    by = [*(table[column] for column in key), hearing]
    trial = table.groupby(by, sort=False, dropna=False).ngroup()
    steady = [column for column in others if table[column].groupby(trial).nunique().max() == 1]
    trials = table[~trial.duplicated()][list(dict.fromkeys([*key, *steady]))]
    trials = trials.reset_index(drop=True)
    if "seconds" in table:
        times = table["seconds"].groupby(trial)
        is_of_rows = times.nunique().max() > 1
        trials["seconds"] = times.sum(skipna=False) if is_of_rows else times.first()
    rows = table[["question", "value"]].assign(trial=trial)
    return trials, {str(text): own for text, own in rows.groupby("question", sort=False)}


def _with_many_conditions_as_clips(trials: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Too many to be a factor. Ratings of a clip under different ones must still be kept apart."""
    for column in [column for column in trials.columns if _CONDITION.fullmatch(column_key(column))]:
        by_clip = trials[column].groupby(trials["stimulus"]).nunique()
        if trials[column].nunique() > MAX_LEVELS and by_clip.max() > 1:
            notes.append(
                f"The column {column} has over {MAX_LEVELS} levels, so it is not a factor. Each "
                "clip under each of them counts as a clip of its own."
            )
            trials = trials.assign(stimulus=trials["stimulus"] + " (" + trials[column] + ")")
    return trials
