"""The confirmatory tests: a plan's contrasts in the default model, with its covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from earmark.analysis.conditions import outcome_trials
from earmark.analysis.crossed import UNITS, CrossedDesign, CrossedModel, design_cells, t_test
from earmark.analysis.dataset import Dataset
from earmark.analysis.outcomes import modelled
from earmark.analysis.plan import AnalysisPlan, Contrast, Covariate
from earmark.analysis.stats import Floats, holm, need
from earmark.base.task_types import installed_tasks
from earmark.formats.tables import numbers

ALPHA = 0.05


@dataclass
class PlannedModel:
    plan: AnalysisPlan
    model: CrossedModel
    terms: list[tuple[str, str]]
    """For each column that the model adjusted for: its covariate, and its category if any."""
    unanswered: dict[str, int]
    """By covariate, the people whose missing answer was filled in."""
    censored: int

    @property
    def weights(self) -> Floats:
        """A row a contrast, over the cells."""
        return np.array([_weights(self.model, contrast) for contrast in self.plan.contrasts])

    def tests(self) -> pd.DataFrame:
        """Holm's adjustment is over the contrasts, and again over their equivalence tests."""
        value, error, df = np.transpose([self.model.weighted_sum(row) for row in self.weights])
        table = pd.DataFrame(map(t_test, value, error, df, strict=True)).assign(se=error)
        table["p_holm"] = holm(table["p"])
        if margin := self.plan.margin:
            half, p = stdtrit(df, 1 - ALPHA) * error, equivalence_p(value, error, df, margin)
            table = table.assign(low_90=value - half, high_90=value + half)
            table = table.assign(p_equivalence=p, p_equivalence_holm=holm(p))
        return table


def equivalence_p(value: Floats, error: Floats, df: Floats | float, margin: float) -> Floats:
    """The larger p of the two one-sided tests, against -margin and against +margin."""
    return np.asarray(stdtr(df, (np.abs(value) - margin) / error))


def fit_plan(data: Dataset, plan: AnalysisPlan) -> PlannedModel:
    """The planned model or none: no simpler one takes its place."""
    need(len(data.people), "There is nobody to analyse.")
    need(plan.task in installed_tasks(), f"The task “{plan.task}” is not installed.")
    trials = outcome_trials(data, plan.task, plan.outcome)
    # Every time is censored as the time on task is.
    outcome = "log_seconds" if plan.is_time else plan.outcome
    trials = modelled(trials.assign(**{outcome: trials[plan.outcome]}), outcome, data.info.factors)
    table, cell, levels = design_cells(trials, outcome, data.info.factors)
    for name, declared in data.info.factors.items():
        absent = [level for level in declared if level not in set(table[name])]
        need(not absent, f"No analysed trial has the {name} “{''.join(absent[:1])}”.")

    columns: dict[tuple[str, str], Floats] = {}
    unanswered = {}
    for covariate in plan.covariates:
        values = _values(data, covariate, table)
        unanswered[covariate.name] = table["participant"][values.isna()].nunique()
        columns |= _columns(covariate, values)
    person, scene = (pd.factorize(table[unit])[0] for unit in UNITS)
    given = np.reshape(list(columns.values()), (len(columns), len(table))).T
    model = CrossedModel(table[outcome].to_numpy(float), person, scene, cell, levels, given)
    model.trials, model.outcome = table, outcome
    need(model.fit, "The outcome does not vary within any cell.")
    need(model.converged, "The mixed model did not converge.")
    return PlannedModel(
        plan,
        model,
        [list(columns)[number] for number in model.adjusted_for],
        unanswered,
        int(trials["timed_out"].sum()) if plan.is_time else 0,
    )


def _values(data: Dataset, covariate: Covariate, trials: pd.DataFrame) -> pd.Series[Any]:
    """The covariate for each trial; missing where a person skipped the question."""
    if covariate.question:
        answers = data.answers[data.answers["question"] == covariate.question]
        known, key = answers.groupby("participant")["value"].last(), "participant"
        if not covariate.categories:
            known = pd.to_numeric(known, errors="coerce")
    else:
        need(covariate.name in data.stimuli, f"The stimuli have no column “{covariate.name}”.")
        main = data.stimuli[data.stimuli["role"] == "main"].set_index("stimulus")
        known, key = column_values(main[covariate.name], covariate.categories), "stimulus"
    return trials[key].map(known)


def column_values(cells: pd.Series[Any], categories: bool) -> pd.Series[Any]:
    """A column of the recordings table, which holds text as the experimenter typed it."""
    if categories:
        return cells.astype(str).str.casefold().where(cells != "")
    text = cells.astype(str).to_frame(name := str(cells.name))
    return pd.Series(numbers(text, name), cells.index)


def _columns(covariate: Covariate, values: pd.Series[Any]) -> dict[tuple[str, str], Floats]:
    """A missing number is the mean, and a missing category is one more category."""
    if not covariate.categories:
        known = values.astype(float)
        return {(covariate.name, ""): np.array(known.fillna(known.mean()).fillna(0), float)}
    named = values.astype(object).fillna("no answer")
    first, *others = sorted(set(named), key=lambda name: (-(named == name).sum(), name))
    return {(covariate.name, f"{c} − {first}"): (named == c).to_numpy(float) for c in others}


def _weights(design: CrossedDesign, contrast: Contrast) -> Floats:
    def mean_of(factor: str, chosen: list[str]) -> Floats:
        return np.isin(design.levels[factor], chosen) / len(chosen)

    weights = {
        name: mean_of(name, own) for name, own in contrast.at.items() if name in design.levels
    }
    weights |= {
        name: mean_of(name, a) - mean_of(name, b) for name, (a, b) in contrast.compare.items()
    }
    return design.weights(weights)
