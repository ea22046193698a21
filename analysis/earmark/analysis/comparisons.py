"""Comparisons between conditions. `trials` is any table of trials with an `outcome` column."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

from earmark.analysis.crossed import CrossedModel
from earmark.analysis.dataset import Dataset
from earmark.analysis.info import StudyInfo
from earmark.analysis.outcomes import LOG_TIMES, measured, modelled
from earmark.analysis.questionnaires import ratings
from earmark.analysis.ranks import rank_sum, signed_rank
from earmark.analysis.regression import dummies
from earmark.analysis.stats import Floats, Ints, Unsupported, codes_of, holm, need, ratio, sums

NEVER_VARIES = "It is the same in every trial, so there is nothing to test."

Fits = dict[str, CrossedModel]
"""What `models` gives. Pass it on to save fitting again."""


def models(trials: pd.DataFrame, outcome: str, info: StudyInfo, wanted: Sequence[str] = ()) -> Fits:
    """Each factor's model: the full factorial, or the factor alone while cells are unfilled."""
    need(info.factors, "The study has no factor to compare.")
    try:
        full = CrossedModel.of(modelled(trials, outcome, info.factors), outcome, info.factors)
        return dict.fromkeys(full.levels, full)
    except Unsupported as error:
        reason = str(error)
    alone, trials = {}, measured(trials, outcome)
    for name in wanted or info.factors:
        own = trials.filter(["participant", "stimulus", *LOG_TIMES.values(), outcome, name])
        people = own.groupby(name)["participant"].nunique()
        enough = own[own[name].isin(people.index[people > 1])]
        try:
            alone[name] = CrossedModel.of(
                modelled(enough, outcome, [name]), outcome, {name: info.factors[name]}
            )
        except Unsupported:
            continue
    need(alone, reason)
    return alone


def factorial(
    trials: pd.DataFrame, outcome: str, info: StudyInfo, fits: Fits | None = None
) -> pd.DataFrame:
    """F tests of main effects and interactions, with Cohen's f; Holm's adjustment is over terms.

    The F test has one tail, so it is the 90% interval of f that agrees with it.
    """
    rows = []
    for model in dict.fromkeys((fits or models(trials, outcome, info)).values()):
        for term in model.terms():
            test = model.test(*term)
            unit = test.pop("effect_unit")
            low, high = (unit * np.sqrt(_noncentrality(test, q)) for q in (0.95, 0.05))
            sizes = {"people": model.people, "scenes": model.scenes}
            about = {"low": low, "high": high, "scenes_vary": model.scenes_vary}
            about["converged"] = model.converged
            rows.append({"term": " × ".join(term), **sizes, **test, **about})
    return _adjusted(rows)


def _noncentrality(test: dict[str, float], quantile: float) -> float:
    if 1 - test["p"] <= quantile:
        return 0.0
    found = special.ncfdtrinc(test["df1"], test["df2"], quantile, test["F"])
    # The search stops at 10,000.
    return float(found) if found < 9999 else np.nan


def marginal_means(
    trials: pd.DataFrame, outcome: str, info: StudyInfo, fits: Fits | None = None
) -> pd.DataFrame:
    """Each level's mean, with the other factors' levels weighted equally, and its interval."""
    rows = [
        {"factor": name, "level": level} | model.estimate(name, weights)
        for name, model in (fits or models(trials, outcome, info)).items()
        for level, weights in zip(model.levels[name], np.eye(len(model.levels[name])), strict=True)
    ]
    return pd.DataFrame(rows).drop(columns="p")


def simple_means(
    trials: pd.DataFrame, outcome: str, info: StudyInfo, term: Sequence[str]
) -> pd.DataFrame:
    """For an interaction: its first factor's means at each combination of its others' levels."""
    first, *others = term
    tables = []
    for levels, own in trials[(trials[others] != "").all(axis=1)].groupby(others):
        fits = models(own, outcome, info, [first])
        need(all(model.converged for model in fits.values()), "The mixed model did not converge.")
        means = marginal_means(own, outcome, info, fits)
        means = (
            means[means["factor"] == first].drop(columns="factor").rename(columns={"level": first})
        )
        tables.append(means.assign(**dict(zip(others, map(str, levels), strict=True))))
    return pd.concat(tables, ignore_index=True)[[*term, "estimate", "low", "high"]]


def contrasts(
    trials: pd.DataFrame, outcome: str, info: StudyInfo, fits: Fits | None = None
) -> pd.DataFrame:
    """a minus b for each pair of levels, with Cohen's d; Holm's adjustment is over all pairs."""
    rows = []
    kept = measured(trials, outcome)
    for name, model in (fits or models(trials, outcome, info)).items():
        seen = kept.groupby(name)["participant"].unique()
        for pair in model.pairs(name):
            people = len({*seen[pair["a"]], *seen[pair["b"]]})
            rows.append(pair | {"people": people, "d": pair["estimate"] / (model.sd or np.nan)})
    return _adjusted(rows)


def rank_tests(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """Rank tests of each pair of levels, on one mean a person and level.

    Where the levels have scenes of their own, a test over people would mistake a difference
    between scenes for an effect, so the crossed model is fitted to the trials' ranks instead.
    """
    trials = measured(trials, outcome)[["participant", "stimulus", outcome, *info.factors]]
    rows = []
    for name in info.factors:
        for test in _over_people(trials, outcome, info, name):
            pair = trials[trials[name].isin([test["a"], test["b"]])]
            rows.append(test | (_over_scenes(pair, outcome, info, name) or {}))
    need(rows, "No factor has data at two levels.")
    return _adjusted(rows)


def _over_people(
    table: pd.DataFrame, outcome: str, info: StudyInfo, name: str
) -> list[dict[str, Any]]:
    """A test of each pair of the factor's levels that has data."""
    person, levels = pd.factorize(table["participant"])[0], info.factors[name]
    at_level = dummies(table[name], levels)
    people = person.max(initial=-1) + 1
    totals = sums(person, at_level * table[outcome].to_numpy()[:, None], people)
    means = ratio(totals, sums(person, at_level, people))
    stratum = np.zeros(people, dtype=np.int64)
    stratum[person] = codes_of(table, [other for other in info.between if other != name])
    rows = []
    for a, b in combinations(np.flatnonzero(at_level.any(axis=0)), 2):
        pair = means[:, [a, b]]
        test = signed_rank(*pair.T) if name in info.within else rank_sum(*_aligned(pair, stratum).T)
        rows.append({"factor": name, "a": levels[a], "b": levels[b]} | test)
    return rows


def _aligned(pair: Floats, stratum: Ints) -> Floats:
    """Less the mean of each stratum that has both levels, so other factors are not noise."""
    counts, totals = (
        sums(stratum, v, stratum.max() + 1) for v in (~np.isnan(pair), np.nan_to_num(pair))
    )
    centres = np.where(counts.all(axis=1), ratio(totals.sum(axis=1), counts.sum(axis=1)), np.nan)
    aligned: Floats = pair - centres[stratum, None]
    return aligned


def _over_scenes(
    pair: pd.DataFrame, outcome: str, info: StudyInfo, name: str
) -> dict[str, Any] | None:
    if name not in info.stimulus_factors:
        return None
    # Scaled so that a difference of mean ranks is the rank-biserial correlation.
    ranked = pair.assign(**{outcome: 2 * pair[outcome].rank() / len(pair)})
    try:
        model = models(ranked, outcome, info, [name]).get(name)
    except Unsupported:
        return None
    if not (model and model.scenes_vary and model.converged):
        return None
    test = model.pairs(name)[0]
    medians = pair.groupby(name)[outcome].median()
    return {
        "test": "Crossed ranks",
        "n": model.people,
        "zeros": 0,
        "ties": int(pair[outcome].duplicated(keep=False).sum()),
        "difference": medians[test["a"]] - medians[test["b"]],
        "effect": np.clip(test["estimate"], -1, 1),
        "low": np.clip(test["low"], -1, 1),
        "high": np.clip(test["high"], -1, 1),
        "statistic": np.nan,
        "p": test["p"],
    }


def omnibus_rank_tests(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """Kruskal-Wallis or Friedman on people's means, for factors that share their scenes."""
    rows, trials = [], measured(trials, outcome)
    need(trials[outcome].nunique() != 1, NEVER_VARIES)
    for name in (name for name in info.factors if name not in info.stimulus_factors):
        means = trials.groupby(["participant", name])[outcome].mean().unstack()
        means = means.dropna() if name in info.within else means
        groups = [means[level].dropna() for level in means.columns]
        varied = means.nunique(axis=1).max() > 1 if name in info.within else means.stack().std() > 0
        if len(groups) > 2 and min(map(len, groups)) > 1 and varied:
            within = name in info.within
            test = (scipy.stats.friedmanchisquare if within else scipy.stats.kruskal)(*groups)
            row = {"factor": name, "test": "Friedman" if within else "Kruskal-Wallis"}
            rows.append(row | {"n": len(means), "statistic": test.statistic, "p": test.pvalue})
    need(rows, "No factor with shared scenes has three levels of two people or more who differ.")
    return _adjusted(rows)


def questionnaire_tests(data: Dataset) -> pd.DataFrame:
    """Each rating or number, compared between levels: Wilcoxon within people, else Mann-Whitney."""
    rows = []
    for question, answers in ratings(data).groupby("question", sort=False):
        for name in data.info.factors:
            tests = _over_people(answers, "value", data.info, name)
            rows += [{"question": question} | test for test in tests]
    need(rows, "No rating was given under two levels of a factor.")
    return _adjusted(rows)


def _adjusted(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.assign(p_holm=holm(table["p"]))
