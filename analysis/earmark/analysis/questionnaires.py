"""Questionnaire answers of the analysed people. Free text is counted and never shown."""

from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import need, positions

NUMERIC = ("likert", "slider", "number")
CHOICES = ("single", "multiple")


def questions(data: Dataset) -> dict[str, dict[str, Any]]:
    """Each answered question by id. One that the study does not describe is typed by its values."""
    described = {question["id"]: question for question in data.info.questions}
    found = {}
    for name, values in data.answers.groupby("question", sort=False)["value"]:
        numeric = pd.to_numeric(values, errors="coerce").notna().all()
        few = values.nunique() <= min(12, len(values) / 2)
        guess = {"type": "number" if numeric else "single" if few else "text", "text": name}
        found[str(name)] = guess | described.get(name, {})
    return {name: found[name] for name in [*described, *found] if name in found}


def _answers(data: Dataset, types: tuple[str, ...]) -> pd.DataFrame:
    order = [name for name, question in questions(data).items() if question["type"] in types]
    people = data.people[["participant", *data.info.between]]
    answers = data.answers.drop(columns=list(data.info.between), errors="ignore")
    answers = answers[answers["question"].isin(order)].merge(people, on="participant")
    return answers.sort_values("question", key=lambda ids: ids.map(order.index), kind="stable")


def ratings(data: Dataset) -> pd.DataFrame:
    """Answers to Likert, slider and number questions as floats, with the factors."""
    answers = _answers(data, NUMERIC)
    values = pd.to_numeric(answers["value"], errors="coerce").astype(float)
    return answers.assign(value=values).dropna(subset="value")


def _with_condition(answers: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """In the order of the questions, then of the design's levels."""
    keys = [positions(answers[name], levels) for name, levels in data.info.within.items()]
    answers = answers.iloc[np.lexsort([*keys[::-1], pd.factorize(answers["question"])[0]])]
    levels = answers[list(data.info.within)].to_numpy()
    return answers.assign(condition=[", ".join(filter(None, row)) for row in levels])


def rating_summary(data: Dataset) -> pd.DataFrame:
    answers = _with_condition(ratings(data), data)
    need(len(answers), "No analysed participant answered a rating or number question.")
    values = answers.groupby(["question", "condition"], sort=False)["value"]
    return values.agg(
        n="count", mean="mean", sd="std", min="min", median="median", max="max"
    ).reset_index()


def choice_summary(data: Dataset) -> pd.DataFrame:
    """How many people chose each option, and their share of those who answered."""
    answers = _with_condition(_answers(data, CHOICES), data)
    need(len(answers), "No analysed participant answered a choice question.")
    key = ["question", "condition"]
    answers["asked"] = answers.groupby(key)["participant"].transform("nunique")
    table = answers.groupby([*key, "value"]).agg(n=("participant", "nunique"), of=("asked", "max"))
    return table.assign(share=table["n"] / table["of"]).reset_index()
