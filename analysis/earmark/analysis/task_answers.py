"""Answers to the questions that a task asks in its trials: about a clip, or about a region."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.answer_cells import from_cell
from earmark.analysis.dataset import TRIAL_KEY, Dataset
from earmark.analysis.stats import Floats, Ints, codes_of, positions
from earmark.analysis.votes import consensus

LEAST_OVERLAP = 0.3
"""A region is about an event if their intersection is this share of their union."""

Asked = dict[str, Any]
"""A question, as `StudyInfo.task_questions` holds it."""


def level_of(question: Asked) -> str | None:
    """Its level of measurement. Free text has none."""
    if question["type"] == "likert" or question.get("ordered"):
        return "ordinal"
    levels = {"slider": "interval", "number": "interval", "text": None}
    return levels.get(question["type"], "nominal")


def is_ranked(question: Asked) -> bool:
    return level_of(question) in ("ordinal", "interval")


def options_of(question: Asked) -> list[str]:
    """Stripped, as all text in a `Dataset` is."""
    return [option.strip() for option in question.get("options", ())]


@dataclass
class Answers:
    data: Dataset
    questions: list[Asked]
    trials: pd.DataFrame
    """The analysed trials of the task."""
    rows: pd.DataFrame
    """`trial` (a row number of `trials`), `question`, `value`, `item` and `sound`.

    An `item` is one person's trial or region. Items about the same `sound` share its code, which
    is -1 if unknown. Each of several choices has a row.
    """

    def to(self, question: Asked) -> pd.DataFrame:
        """A question's rows. If it is ranked they have a `number`: options count from 1."""
        rows: pd.DataFrame = self.rows[self.rows["question"] == question["id"]]
        if not is_ranked(question):
            return rows
        numbers: Floats
        if options := options_of(question):
            place = positions(rows["value"], options)
            numbers = np.where(place < 0, np.nan, place + 1)
        else:
            numbers = pd.to_numeric(rows["value"], errors="coerce").to_numpy(float)
        return rows.assign(number=numbers).dropna(subset="number")

    def choosing(self, question: Asked, option: str) -> pd.DataFrame:
        """A row for each item that has an answer, whose `number` is 1 if it has this option."""
        rows = self.to(question)
        chose = rows["item"].isin(rows["item"][rows["value"] == option])
        return rows.assign(number=chose.astype(float)).drop_duplicates("item")

    def by_trial(self, rows: pd.DataFrame, name: str) -> pd.DataFrame:
        """The trials, with the mean `number` of each one's rows in a column `name`."""
        means = rows.groupby("trial")["number"].mean().reindex(range(len(self.trials)))
        return self.trials.assign(**{name: means.to_numpy(float)})

    def named(self, outcome: str) -> Asked | None:
        """The question that a plan means. A plan spells its id in small letters."""
        names = {q["id"].lower().replace("-", "_"): q for q in self.questions if is_ranked(q)}
        return names.get(outcome)

    def outcome_table(self, outcome: str) -> pd.DataFrame:
        question = self.named(outcome)
        return self.by_trial(self.to(question), outcome) if question else self.trials

    @cached_property
    def conditions(self) -> pd.Categorical[str]:
        """Each trial's levels in words, ordered as the design is."""
        factors = list(self.data.info.factors)
        cells = self.data.in_order(self.trials[factors].drop_duplicates())
        named, order = (
            [", ".join(row) for row in table.to_numpy()] for table in (self.trials[factors], cells)
        )
        return pd.Categorical(named, list(dict.fromkeys(order)) or [""])

    def units(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For agreement: each person's first row about a sound in a condition, its `unit`."""
        rows = rows[rows["sound"] >= 0]
        trial = rows["trial"].to_numpy()
        rows = rows.assign(
            participant=self.trials["participant"].to_numpy()[trial],
            stimulus=self.trials["stimulus"].to_numpy()[trial],
            condition=codes_of(self.trials, list(self.data.info.factors))[trial],
        ).drop_duplicates(["participant", "sound", "condition"])
        return rows.assign(unit=codes_of(rows, ["sound", "condition"]))


def about_clips(data: Dataset) -> Answers:
    trials = data.main_trials("rate")
    given = data.extra.get("ratings", pd.DataFrame())
    given = given.reindex(columns=[*TRIAL_KEY, "question", "value"])
    numbers = np.arange(len(trials))
    about = {"trial": numbers, "item": numbers, "sound": codes_of(trials, ["stimulus"])}
    rows = trials[TRIAL_KEY].assign(**about)
    rows = rows.merge(given.astype(trials[TRIAL_KEY].dtypes.to_dict()), on=TRIAL_KEY)
    questions = data.info.task_questions.get("rate", [])
    return Answers(data, questions, trials, rows.drop(columns=TRIAL_KEY))


def about_regions(data: Dataset) -> Answers:
    regions, questions = data.regions, data.info.task_questions.get("annotate", [])
    tables = [pd.DataFrame({"trial": 0, "item": 0, "sound": 0, "question": "", "value": []})]
    if asked := [question for question in questions if question["id"] in regions]:
        items = regions[["trial"]].assign(item=np.arange(len(regions)), sound=_events_meant(data))
        for question in asked:
            rows = items.assign(question=question["id"], value=regions[question["id"]])
            rows = rows[rows["value"] != ""]
            if question["type"] == "multiple":
                rows = rows.assign(value=rows["value"].apply(_choices, question=question)).explode(
                    "value"
                )
            tables.append(rows)
    return Answers(data, questions, data.analysed, pd.concat(tables, ignore_index=True))


def _choices(cell: str, question: Asked) -> list[str]:
    return [choice.strip() for choice in from_cell(cell, question)]


def _events_meant(data: Dataset) -> Ints:
    """For each of `data.regions`, a code for the event of its class that it overlaps best, or -1.

    Where a scene has no truth, its events are the regions that most people marked. No event goes
    to two regions of one trial.
    """
    span, meant = ["stimulus", "label", "onset", "offset"], np.full(len(data.regions), -1)
    if data.regions.empty:
        return meant
    events = data.events[span]
    if not data.regions["stimulus"].isin(data.with_truth).all():
        voted = consensus(data)[span]
        events = pd.concat([events, voted[~voted["stimulus"].isin(data.with_truth)]])
    pairs = data.regions[["trial", *span]].assign(region=np.arange(len(meant)))
    pairs = pairs.merge(events.assign(event=np.arange(len(events))), on=span[:2])
    onsets, offsets = (pairs[[f"{end}_x", f"{end}_y"]] for end in ("onset", "offset"))
    common = offsets.min(axis=1) - onsets.max(axis=1)
    pairs["overlap"] = common / (offsets.max(axis=1) - onsets.min(axis=1))
    pairs = pairs[pairs["overlap"] >= LEAST_OVERLAP]
    pairs = pairs.sort_values("overlap", ascending=False, kind="stable")
    pairs = pairs.drop_duplicates("region").drop_duplicates(["trial", "event"])
    meant[pairs["region"].to_numpy()] = pairs["event"].to_numpy()
    return meant
