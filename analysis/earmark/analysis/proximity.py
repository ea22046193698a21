"""What makes people say near or far: the loudness paper's section 3.1."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special
lazy from statsmodels.discrete.discrete_model import Logit
lazy from statsmodels.genmod.families import Binomial
lazy from statsmodels.genmod.generalized_estimating_equations import GEE

from earmark.analysis.agreement import interval_alpha
from earmark.analysis.comparisons import models
from earmark.analysis.dataset import Dataset
from earmark.analysis.matching import judgements, matched_regions
from earmark.analysis.regression import (
    average_precision,
    crossed_errors,
    dummies,
    fitted,
    logistic,
    predict,
)
from earmark.analysis.stats import Floats, Ints, Unsupported, codes_of, holm, need, ratio

FOLDS = 10
MAX_CLASSES = 50
OTHER = "(other)"


def filter_shares(data: Dataset) -> dict[str, float]:
    """The share of regions that match; of those, not sure; and near among near and far."""
    regions = matched_regions(data)
    scored = regions[regions["stimulus"].isin(data.with_truth)]
    said = regions["proximity"][regions["matched"]].value_counts()
    near, far, unsure = (said.get(answer, 0) for answer in ("near", "far", "not sure"))
    return {
        "matched_share": float(ratio(scored["matched"].sum(), len(scored))),
        "not_sure_share": float(ratio(unsure, near + far + unsure)),
        "near_share": float(ratio(near, near + far)),
    }


class ProximityModel:
    """P(near) from ESLR_F, class, participant and the factors. Rare classes may share `OTHER`."""

    def __init__(self, data: Dataset) -> None:
        table = judgements(data).dropna(subset="eslr_f")
        common = table["label"].isin(table["label"].value_counts().index[:MAX_CLASSES])
        self.table = table = table.assign(label=table["label"].where(common, OTHER))
        need(len(table), "The events have no loudness (ESLR_F).")
        self.y = table["near"].to_numpy()
        rarer = min(self.y.sum(), len(table) - self.y.sum())
        need(rarer >= 2 * FOLDS, f"The model takes {2 * FOLDS} near and {2 * FOLDS} far answers.")
        self.person, self.people = pd.factorize(table["participant"])
        self.levels = {}
        for name, declared in {"label": [*data.labels, OTHER], **data.info.factors}.items():
            seen = set(table[name].unique())
            if len(seen) > 1:
                self.levels[name] = [level for level in declared if level in seen]
        key = ["eslr_f", *self.levels]
        self.row, self._distinct = codes_of(table, key), table.drop_duplicates(key)
        self.blocks = {"eslr_f": self._distinct[["eslr_f"]].to_numpy()}
        self.blocks |= {n: dummies(self._distinct[n], v) for n, v in self.levels.items()}

    def _design(self, names: list[str]) -> Floats:
        return np.column_stack([np.ones(len(self._distinct)), *(self.blocks[n] for n in names)])

    def _fit(self, x: Floats, person: Ints | None) -> Floats:
        return logistic(x, self.row, person, self.y, np.zeros(x.shape[1] + len(self.people)))

    def folds(self, seed: int) -> Ints:
        """A fold for each judgement, with near and far spread evenly."""
        order = np.lexsort((np.random.default_rng(seed).random(len(self.y)), self.y))
        return np.argsort(order) % FOLDS

    def cross_validate(self, seed: int = 0) -> pd.DataFrame:
        """Mean average precision of the full model and without each variable, with the loss."""
        fold, scores = self.folds(seed), {}
        splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLDS)]
        for without in ["(nothing)", *self.blocks, "participant"]:
            x = self._design([name for name in self.blocks if name != without])
            person = None if without == "participant" else self.person
            start, found = self._fit(x, person), []
            for train, test in splits:
                own, other = (None if person is None else person[part] for part in (train, test))
                fit = logistic(x, self.row[train], own, self.y[train], start)
                found.append(
                    average_precision(self.y[test], predict(fit, x, self.row[test], other))
                )
            scores[without] = found
        by_fold = pd.DataFrame(scores)
        loss = by_fold.rsub(by_fold["(nothing)"], axis=0)
        table = pd.DataFrame({"ap": by_fold.mean(), "loss": loss.mean(), "loss_sd": loss.std()})
        return table.reset_index(names="without")

    def odds_ratios(self) -> pd.DataFrame:
        """Unpenalised odds ratios of near, with a jackknife over people and over scenes.

        A level is set against its variable's commonest class or first level. Classes that were
        always or never called near have no finite ratio, and are left out.
        """
        table = self.table
        table = table[table.groupby("label")["near"].transform("nunique") == 2]
        clusters = [pd.factorize(table[key])[0] for key in ("participant", "stimulus")]
        df = min(cluster.max(initial=0) for cluster in clusters)
        need(df >= 4, "Odds ratios take five people and five scenes, with near and far in a class.")
        columns, terms = (
            [np.ones(len(table)), table["eslr_f"].to_numpy()],
            [("eslr_f", "+1 dB", "")],
        )
        for name, levels in self.levels.items():
            counts = table[name].value_counts()
            levels = [level for level in levels if level in counts]
            base = max(levels, key=lambda v: counts[v]) if name == "label" else levels[0]
            others = [level for level in levels if level != base]
            columns.append(dummies(table[name], others))
            terms += [(name, level, base) for level in others]
        x, y = np.column_stack(columns), table["near"].to_numpy()
        need(
            np.linalg.matrix_rank(x.T @ x) == x.shape[1], "Loudness, class and cell are confounded."
        )
        result = fitted(Logit(y, x), disp=False)
        fit, p = result.params, result.predict()
        need(
            result.mle_retvals["converged"] and np.abs(fit).max() < 15,
            "The logistic fit did not converge, as when some variable parts near from far exactly.",
        )
        error = crossed_errors(x, y - p, p * (1 - p), result.bse**2, *clusters)[1:]
        # A level that rests on one scene or person has no estimable error.
        error[error > 10] = np.nan
        half, p = (
            special.stdtrit(df, 0.975) * error,
            2 * scipy.stats.t.sf(np.abs(fit[1:]) / error, df),
        )
        odds = {"odds_ratio": fit[1:], "low": fit[1:] - half, "high": fit[1:] + half}
        return pd.DataFrame(terms, columns=["variable", "level", "against"]).assign(
            **{name: np.exp(values) for name, values in odds.items()}, p=p, p_holm=holm(p)
        )

    def thresholds(self) -> pd.DataFrame:
        """The ESLR_F at which each person says near half the time, for a sound of average class.

        The penalty draws a person with few answers toward the middle.
        """
        slope = self.odds_ratios().iloc[0]
        need(slope["low"] > 1, "Louder events were not clearly called near more often.")
        x = self._design([name for name in ("eslr_f", "label") if name in self.blocks])
        fit = self._fit(x, self.person)
        typical = fit[0] + (x[:, 2:] @ fit[2 : x.shape[1]])[self.row].mean()
        answers = np.bincount(self.person)
        return pd.DataFrame(
            {
                "participant": self.people,
                "answers": answers,
                "near_share": np.bincount(self.person, self.y) / answers,
                "threshold": -(typical + fit[x.shape[1] :]) / fit[1],
            }
        )


def calibrated_thresholds(data: Dataset) -> pd.DataFrame:
    """From the calibration step: the level that best parts each person's far from their near."""
    table = data.calibrations.merge(data.people[["participant"]]).dropna(subset="level")
    need(len(table), "The study has no calibration step.")
    answers = table.assign(lean=np.where(table["proximity"] == "near", 1, -1))
    rows = []
    for person, lean in answers.groupby(["participant", "level"])["lean"].sum().groupby(level=0):
        levels = lean.index.get_level_values("level").to_numpy()
        errors = np.r_[0, lean.cumsum()]
        cuts = np.r_[np.nan, (levels[:-1] + levels[1:]) / 2, np.nan][errors == errors.min()]
        rows.append({"participant": person, "threshold": cuts.mean()})
    return pd.DataFrame(rows)


def factor_tests(data: Dataset) -> pd.DataFrame:
    """Does proximity depend on each factor?

    `p_paper` is the chi-square test, which takes every answer as independent. `p_by_person` is a
    GEE's Wald test. `p`, the default, is the crossed model's, over people and scenes.
    """
    table, rows = judgements(data), []
    need(table["near"].nunique() == 2, "Every answer is the same.")
    try:
        crossed = models(table, "near", data.info)
    except Unsupported:
        crossed = {}
    for name in data.info.factors:
        counts = table.groupby([name, "near"]).size().unstack(fill_value=0).to_numpy()
        if len(counts) > 1:
            test = scipy.stats.chi2_contingency(counts)
            row = {"factor": name, "n": len(table), "chi2": test.statistic, "df": test.dof}
            row |= {"cramers_v": np.sqrt(test.statistic / len(table)), "p_paper": test.pvalue}
            default = crossed[name].test(name)["p"] if name in crossed else np.nan
            rows.append(row | _gee(table, name) | {"p": default})
    need(rows, "No factor has near or far answers at two levels.")
    tests = pd.DataFrame(rows)
    return tests.assign(p_holm=holm(tests["p"]))


def _gee(table: pd.DataFrame, factor: str) -> dict[str, Any]:
    """Wald's test of one factor in a logistic GEE with working independence."""
    levels = table.groupby(factor).agg(share=("near", "mean"), people=("participant", "nunique"))
    if (levels["share"] % 1 == 0).any() or levels["people"].min() < 2:
        return {"converged": True, "p_by_person": np.nan}
    x, person = dummies(table[factor], list(levels.index)), codes_of(table, ["participant"])
    model = GEE(table["near"].to_numpy(), x, person, family=Binomial())
    result = fitted(model, start_params=special.logit(levels["share"].to_numpy()))
    if result is None or not result.converged:
        return {"converged": False, "p_by_person": np.nan}
    gaps = np.diff(np.eye(len(levels)), axis=0)
    testable = np.linalg.matrix_rank(gaps @ result.cov_params() @ gaps.T, 1e-12) == len(gaps)
    p = float(result.wald_test(gaps, scalar=True).pvalue) if testable else np.nan
    return {"converged": True, "p_by_person": p}


def alpha_between_levels(data: Dataset) -> pd.DataFrame:
    """Interval alpha between a factor's levels on each event's P(near)."""
    table = judgements(data)
    rows: list[dict[str, Any]] = []
    for name in (n for n in data.info.factors if n not in data.info.stimulus_factors):
        shares = table.groupby(["stimulus", "label", name])["near"].mean().unstack()
        if events := int((shares.notna().sum(axis=1) > 1).sum()):
            rows.append({"factor": name, "events": events, "alpha": interval_alpha(shares)})
    need(rows, "No event was judged under two levels of a factor.")
    return pd.DataFrame(rows)
