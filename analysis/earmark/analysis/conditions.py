"""Which trials stand for each condition, where a study has several tasks."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import codes_of, need
from earmark.base import EarmarkError
from earmark.base.task_types import installed_tasks, load_task


def tasks_of(data: Dataset) -> dict[str, Any]:
    """The installed tasks that the trials name."""
    names = sorted(set(data.trials["task_type"].unique()) & set(installed_tasks()))
    return {name: load_task(name) for name in names}


def one_task_a_condition(
    data: Dataset, preferred: str = "", among: Collection[str] | None = None
) -> pd.DataFrame:
    """The main trials of the `preferred` task. A condition without it gives its first task's.

    So tasks that are a factor's levels are compared, and a task that follows another is not pooled
    with it. `among` names the tasks that may take part.
    """
    trials = data.main_trials(None)
    trials = trials if among is None else trials[trials["task_type"].isin(among)]
    if trials["task_type"].nunique() > 1:
        rank = trials["position"].where(trials["task_type"] != preferred, -1)
        first = rank.groupby(codes_of(trials, list(data.info.factors))).transform("idxmin")
        trials = trials[trials["task_type"] == trials["task_type"][first].to_numpy()]
    return trials.reset_index(drop=True)


def find_outcome(data: Dataset, name: str | None) -> tuple[str, str]:
    """The first task in the data that has this outcome, and the outcome; by default its first."""
    found = [(kind, own) for kind, task in tasks_of(data).items() for own in task.outcomes()]
    need(found, "There is no trial of an installed task.")
    if name is not None and name not in (names := dict.fromkeys(own for _, own in found)):
        raise EarmarkError(f"This data has no outcome {name!r}. Use: {', '.join(names)}.")
    return next((kind, own) for kind, own in found if name in (None, own))


def outcome_trials(data: Dataset, task: str, outcome: str) -> pd.DataFrame:
    """The trials with one of this task's outcomes. Every task has a time, so that spans tasks."""
    if outcome == "log_seconds" and data.trials["task_type"].nunique() > 1:
        return one_task_a_condition(data, task)
    trials: pd.DataFrame = load_task(task).outcome_table(data, outcome)
    return trials
