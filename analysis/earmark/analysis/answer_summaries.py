"""Descriptions of the answers to a task's questions, and how far people agree on them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
lazy import krippendorff

from earmark.analysis.agreement import interval_alpha, jackknife_interval, nominal_alpha
from earmark.analysis.stats import Floats, need
from earmark.analysis.task_answers import Answers, Asked, is_ranked, level_of, options_of

MOST_GROUPS = 50
"""The jackknife leaves out one clip at a time, or one of this many groups of clips."""


def _with_conditions(answers: Answers, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(condition=answers.conditions[rows["trial"].to_numpy()])


def summary(answers: Answers, question: Asked) -> pd.DataFrame:
    """Of a ranked question, in each condition."""
    rows = _with_conditions(answers, answers.to(question))
    numbers = rows.groupby("condition", observed=True)["number"]
    table = numbers.agg(n="count", mean="mean", sd="std", min="min", median="median", max="max")
    return table.reset_index().astype({"condition": object})


def counts(answers: Answers, question: Asked) -> pd.DataFrame:
    """How often each option or point was chosen in each condition, of the items with an answer."""
    rows = _with_conditions(answers, answers.to(question))
    if not (values := options_of(question)):
        first = int(question.get("first", 1))
        values = [str(point) for point in range(first, first + question["points"])]
    asked = rows.groupby("condition", observed=True)["item"].nunique()
    cells = pd.MultiIndex.from_product([list(asked.index), values], names=["condition", "value"])
    chosen = rows.astype({"condition": object}).groupby(["condition", "value"]).size()
    table = chosen.reindex(cells, fill_value=0).reset_index(name="n")
    table["of"] = np.repeat(asked.to_numpy(), len(values))
    return table.assign(share=table["n"] / table["of"])


def by_stimulus(answers: Answers, question: Asked) -> pd.DataFrame:
    """Of a ranked question: each clip's mean in each condition."""
    rows = _with_conditions(answers, answers.to(question))
    rows["stimulus"] = answers.trials["stimulus"].to_numpy()[rows["trial"].to_numpy()]
    numbers = rows.groupby(["stimulus", "condition"], observed=True)["number"]
    table = numbers.agg(n="count", mean="mean", sd="std", median="median")
    return table.reset_index().astype({"condition": object})


def agreement(answers: Answers) -> pd.DataFrame:
    """Alpha for each question, or for each option where several may be chosen."""
    rows = []
    for question, option, given in _variables(answers):
        units = answers.units(given)
        units = units[units.duplicated("unit", keep=False)]
        if len(units):
            about = {"question": question["id"], "value": option, "level": level_of(question)}
            sizes = {"units": units["unit"].nunique(), "n": len(units)}
            rows.append(about | sizes | _alpha_with_interval(units, str(about["level"])))
    need(rows, "No sound has answers from two people in one condition.")
    return pd.DataFrame(rows)


def _variables(answers: Answers) -> Iterator[tuple[Asked, str, pd.DataFrame]]:
    for question in filter(level_of, answers.questions):
        rows = answers.to(question)
        if question["type"] == "multiple":
            for option in options_of(question):
                yield question, option, answers.choosing(question, option)
        elif is_ranked(question):
            yield question, "", rows
        else:
            yield question, "", rows.assign(number=pd.factorize(rows["value"])[0])


def _alpha_with_interval(rows: pd.DataFrame, level: str) -> dict[str, Any]:
    unit, values = pd.factorize(rows["unit"])[0], rows["number"].to_numpy(float)
    table: Floats
    if level == "interval":
        coder = rows.groupby("unit").cumcount().to_numpy()
        table = np.full((unit.max() + 1, coder.max() + 1), np.nan)
        table[unit, coder] = values
    else:
        value = np.unique(values, return_inverse=True)[1]
        table = np.zeros((unit.max() + 1, value.max() + 1))
        np.add.at(table, (unit, value), 1)
    group = np.zeros(len(table), dtype=np.int64)
    group[unit] = pd.factorize(rows["stimulus"], sort=True)[0] % MOST_GROUPS
    of = {"interval": interval_alpha, "ordinal": _ordinal_alpha, "nominal": nominal_alpha}[level]
    alpha = of(table)
    shifts = np.array([of(table[group != own]) - alpha for own in range(group.max() + 1)])
    low, high = jackknife_interval(alpha, shifts)
    return {"alpha": alpha, "low": low, "high": high}


def _ordinal_alpha(counts: Floats) -> float:
    """From [unit, value] counts. It is undefined where every answer is the same."""
    if counts.any(axis=0).sum() < 2:
        return np.nan
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal"))
