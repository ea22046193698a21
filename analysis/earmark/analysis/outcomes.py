"""What makes an outcome unfair to compare between conditions, and what is done about it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from earmark.analysis.stats import Floats, codes_of, need

LEAST_FINISHED = 3
LOG_TIMES = {
    "log_seconds": "timed_out",
    "log_set_seconds": "timed_out",
    "log_time_to_80": "missed_80",
}
"""Each log time, with the column that says where it was cut short."""
_NEEDS_TRUTH = {
    f"{kind}_{rate}": f"{kind}_true" for kind in ("segment", "event") for rate in ("f", "precision")
} | dict.fromkeys(["intersection_f", "box_overlap", "box_f"], "event_true")


def measured(trials: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """The trials that have this outcome.

    With nothing to find, silence has no F and the least slip scores 0, so neither is counted.
    """
    kept = trials[outcome].abs() < np.inf
    if (true := _NEEDS_TRUTH.get(outcome)) in trials:
        kept &= trials[true] > 0
    return trials.loc[kept.to_numpy(bool)]


def modelled(trials: pd.DataFrame, outcome: str, factors: Iterable[str]) -> pd.DataFrame:
    """The measured trials, ready for a model of cell means. One that timed out took longer.

    In a cell with such trials, log time is fitted as a censored normal. Each trial then stands as
    the fitted mean plus its influence on that mean, so the usual standard errors still hold.
    """
    trials = measured(trials, outcome)
    values = trials[outcome].to_numpy(float, copy=True)
    if LOG_TIMES.get(outcome) in trials:
        cell, cut = codes_of(trials, list(factors)), trials[LOG_TIMES[outcome]].to_numpy(bool)
        for own in (cell == number for number in np.unique(cell[cut])):
            values[own] = _uncensored(values[own], cut[own])
    return trials.assign(**{outcome: values})


def _uncensored(y: Floats, cut: NDArray[np.bool_]) -> Floats:
    need(
        len(np.unique(y[~cut])) >= LEAST_FINISHED,
        f"Some cell has trials that timed out and under {LEAST_FINISHED} that did not, so its time "
        "cannot be estimated.",
    )
    normal = scipy.stats.norm
    mean, sd = normal.fit(scipy.stats.CensoredData.right_censored(y, cut))
    z = (y - mean) / sd
    hazard = np.exp(normal.logpdf(z) - normal.logsf(z))
    # Each trial's derivatives of its log likelihood, by the mean (in SDs) and by the log of the SD.
    pull, bend = np.where(cut, hazard, z), np.where(cut, hazard * (hazard - z), 1)
    scores = np.array([pull, pull * z - ~cut])
    need(np.abs(scores.mean(axis=1)).max() < 0.01, "The fit of timed-out trials did not converge.")
    cross = bend * z + pull
    curvature = [[bend.mean(), cross.mean()], [cross.mean(), (cross * z).mean()]]
    values: Floats = mean + sd * np.linalg.solve(curvature, scores)[0]
    return values


def twins(trials: pd.DataFrame, factors: Iterable[str]) -> dict[str, list[str]]:
    """For each factor, the others whose levels go with its own one to one."""
    alike = defaultdict(list)
    for name in factors:
        if (codes := pd.factorize(trials[name])[0]).any():
            alike[codes.tobytes()].append(name)
    return {a: [b for b in names if b != a] for names in alike.values() for a in names}


def fixed_orders(trials: pd.DataFrame, factors: Iterable[str]) -> dict[str, list[str]]:
    """The within factors whose levels everyone met in one order, with that order."""
    found = {}
    for name in factors:
        places = trials.groupby(["participant", name])["position"].mean().unstack().dropna()
        orders = places.rank(axis=1).drop_duplicates()
        if len(orders) == 1 and len(places) > 1 and orders.iloc[0].nunique() > 1:
            found[name] = list(orders.iloc[0].sort_values().index)
    return found
