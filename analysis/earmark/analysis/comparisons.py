"""Comparisons between conditions. `trials` is any table of trials with an `outcome` column."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from earmark.analysis.crossed import CrossedModel
from earmark.analysis.dataset import Dataset
from earmark.analysis.info import StudyInfo
from earmark.analysis.questionnaires import ratings
from earmark.analysis.ranks import rank_sum, signed_rank
from earmark.analysis.stats import Unsupported, codes_of, holm, need


def models(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> dict[str, CrossedModel]:
    """Each factor's model: the full factorial, or the factor alone while cells are unfilled."""
    need(info.factors, "The study has no factor to compare.")
    try:
        full = CrossedModel.of(trials, outcome, info.factors)
        return dict.fromkeys(full.levels, full)
    except Unsupported as error:
        reason = str(error)
    alone = {}
    for name, levels in info.factors.items():
        people = trials[trials[outcome].notna()].groupby(name)["participant"].nunique()
        enough = trials[trials[name].isin(people.index[people > 1])]
        try:
            alone[name] = CrossedModel.of(enough, outcome, {name: levels})
        except Unsupported:
            continue
    need(alone, reason)
    return alone


def factorial(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """F tests of main effects and interactions, with Cohen's f; Holm's adjustment is over terms."""
    rows = []
    for model in dict.fromkeys(models(trials, outcome, info).values()):
        for term in model.terms():
            test = model.test(*term)
            unit = test.pop("effect_unit")
            low, high = (unit * np.sqrt(_noncentrality(test, q)) for q in (0.975, 0.025))
            sizes = {"people": model.people, "scenes": model.scenes}
            about = {"low": low, "high": high, "scenes_vary": model.scenes_vary}
            rows.append({"term": " × ".join(term), **sizes, **test, **about})
    return _adjusted(rows)


def _noncentrality(test: dict[str, float], quantile: float) -> float:
    if 1 - test["p"] <= quantile:
        return 0.0
    found = special.ncfdtrinc(test["df1"], test["df2"], quantile, test["F"])
    # The search stops at 10,000.
    return float(found) if found < 9999 else np.nan


def marginal_means(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """Each level's mean, with the other factors' levels weighted equally, and its interval."""
    rows = [
        {"factor": name, "level": level} | model.estimate(name, weights)
        for name, model in models(trials, outcome, info).items()
        for level, weights in zip(model.levels[name], np.eye(len(model.levels[name])), strict=True)
    ]
    return pd.DataFrame(rows).drop(columns="p")


def contrasts(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """a minus b for each pair of levels, with Cohen's d; Holm's adjustment is over all pairs."""
    rows = []
    measured = trials[trials[outcome].notna()]
    for name, model in models(trials, outcome, info).items():
        seen = measured.groupby(name)["participant"].unique()
        for pair in model.pairs(name):
            people = len({*seen[pair["a"]], *seen[pair["b"]]})
            rows.append(pair | {"people": people, "d": pair["estimate"] / (model.sd or np.nan)})
    return _adjusted(rows)


def rank_tests(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> pd.DataFrame:
    """Rank tests of each pair of levels, on one mean a person and level.

    Where the levels have scenes of their own, a test over people would mistake a difference
    between scenes for an effect, so the crossed model is fitted to the trials' ranks instead.
    """
    trials = trials[np.isfinite(trials[outcome])]
    rows = []
    for name, levels in info.factors.items():
        for a, b in combinations(levels, 2):
            pair = trials[trials[name].isin([a, b])]
            if pair[name].nunique() == 2:
                test = _over_scenes(pair, outcome, info, name) or _over_people(
                    pair, outcome, info, name, a, b
                )
                rows.append({"factor": name, "a": a, "b": b} | test)
    need(rows, "No factor has data at two levels.")
    return _adjusted(rows)


def _over_people(
    table: pd.DataFrame, outcome: str, info: StudyInfo, name: str, a: str, b: str
) -> dict[str, Any]:
    if name in info.within:
        means = table.groupby(["participant", name])[outcome].mean().unstack()
        return signed_rank(means[a], means[b])
    others = [other for other in info.between if other != name]
    people = table.groupby(["participant", name, *others])[outcome].mean().reset_index()
    # Aligned ranks: the other factors' effects would otherwise count as noise, or as this effect.
    strata = people.groupby(codes_of(people, others))
    aligned = people[outcome] - strata[outcome].transform("mean")
    both = strata[name].transform("nunique") == 2
    return rank_sum(aligned[both & (people[name] == a)], aligned[both & (people[name] == b)])


def _over_scenes(
    pair: pd.DataFrame, outcome: str, info: StudyInfo, name: str
) -> dict[str, Any] | None:
    if name not in info.stimulus_factors:
        return None
    # Scaled so that a difference of mean ranks is the rank-biserial correlation.
    ranked = pair.assign(**{outcome: 2 * pair[outcome].rank() / len(pair)})
    try:
        model = models(ranked, outcome, info).get(name)
    except Unsupported:
        return None
    if not model or not model.scenes_vary:
        return None
    test = model.pairs(name)[0]
    medians = pair.groupby(name)[outcome].median()
    return {
        "test": "Ranks by person and scene",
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
    rows = []
    for name in (name for name in info.factors if name not in info.stimulus_factors):
        means = trials.groupby(["participant", name])[outcome].mean().unstack()
        means = means.dropna() if name in info.within else means
        groups = [means[level].dropna() for level in means.columns]
        varied = means.nunique(axis=1).max() > 1 if name in info.within else means.stack().std() > 0
        if len(groups) > 2 and min(map(len, groups)) > 1 and varied:
            within = name in info.within
            test = (stats.friedmanchisquare if within else stats.kruskal)(*groups)
            row = {"factor": name, "test": "Friedman" if within else "Kruskal-Wallis"}
            rows.append(row | {"n": len(means), "statistic": test.statistic, "p": test.pvalue})
    need(rows, "No factor with shared scenes has three levels of two people or more.")
    return _adjusted(rows)


def questionnaire_tests(data: Dataset) -> pd.DataFrame:
    """Each rating or number, compared between levels: Wilcoxon within people, else Mann-Whitney."""
    rows = []
    for question, answers in ratings(data).groupby("question", sort=False):
        for name, levels in data.info.factors.items():
            for a, b in combinations(levels, 2):
                pair = answers[answers[name].isin([a, b])]
                if pair[name].nunique() == 2:
                    test = _over_people(pair, "value", data.info, name, a, b)
                    rows.append({"question": question, "factor": name, "a": a, "b": b} | test)
    need(rows, "No rating was given under two levels of a factor.")
    return _adjusted(rows)


def _adjusted(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.assign(p_holm=holm(table["p"]))
