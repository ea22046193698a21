"""What people did with pre-labels: the errors that they left in, and the time that they saved."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy
lazy from statsmodels.stats.proportion import proportion_confint

from earmark.analysis import comparisons
from earmark.analysis.dataset import TRIAL_KEY, Dataset
from earmark.analysis.offers import offered_labels
from earmark.analysis.prelabel_errors import ERRORS, survived
from earmark.analysis.regression import crossed_errors
from earmark.analysis.segments import asked_truth, is_asked, segment_f
from earmark.analysis.stats import Z95, Floats, holm, need, positions

NONE = "none"
CONDITION = "prelabel_condition"
_OF_ERROR = ["error", "label", "onset", "offset", "true_onset", "true_offset"]


class Anchoring:
    """`trials` are the analysed ones, each with its `CONDITION`: one name a set of pre-labels."""

    def __init__(self, data: Dataset) -> None:
        self.data, trials = data, data.analysed
        self.factors = _deciding_factors(trials, list(data.info.factors))
        """Those whose levels choose the pre-labels, and so name the conditions."""
        in_order = data.in_order(trials[[*self.factors, "prelabel_set"]]).drop_duplicates()
        names = {
            name: " or ".join(", ".join(levels) for levels in own[self.factors].to_numpy())
            if self.factors
            else name
            for name, own in in_order.groupby("prelabel_set", sort=False)
        }
        self.trials = trials.assign(**{CONDITION: trials["prelabel_set"].map(names)})
        self.conditions = [str(name) for name in names.values()]
        self.control = names.get(NONE)
        """The condition with no pre-labels, if there is one."""
        self.helped = [name for name in self.conditions if name != self.control]

    def _rows(self, table: str) -> pd.DataFrame:
        """Of the analysed trials, with `trial` and `CONDITION`."""
        trials = self.trials[[*TRIAL_KEY, CONDITION]].assign(trial=np.arange(len(self.trials)))
        rows = self.data.extra.get(table)
        return trials[:0] if rows is None else rows.merge(trials, on=TRIAL_KEY)

    def fates(self) -> pd.DataFrame:
        """For each condition with pre-labels: how many were shown, and what became of them."""
        shown, regions = self._rows("prelabels"), self.data.regions
        need(len(shown), "No analysed trial began with a pre-label.")
        # If everyone deleted everything, there is no such column.
        is_new = regions.reindex(columns=["provenance"])["provenance"] == "new"
        added = self.trials[CONDITION].iloc[regions["trial"][is_new]]
        rows = []
        for name in self.helped:
            fates = shown["fate"][shown[CONDITION] == name]
            shares = {f"{f}_share": (fates == f).mean() for f in ("kept", "changed", "deleted")}
            sizes = {"trials": (self.trials[CONDITION] == name).sum(), "shown": len(fates)}
            rows.append({"condition": name, **sizes, **shares, "new": (added == name).sum()})
        return pd.DataFrame(rows)

    def untouched_scores(self) -> Floats:
        """The segment F that each trial would have had, if its pre-labels were left as shown."""
        shown, truth = _grouped(self._rows("prelabels"), "trial"), _grouped(self.data.events)
        scores = []
        for number, (stimulus, labels) in enumerate(self.trials[["stimulus", "labels"]].to_numpy()):
            sides = asked_truth(truth[stimulus], offered_labels(labels)), shown[number]
            spans = ([(r["onset"], r["offset"], r["label"]) for r in side] for side in sides)
            scores.append(segment_f(*spans) if sides[0] else None)
        return np.array(scores, dtype=float)

    def survival(self) -> pd.DataFrame:
        """For each condition and kind of error, the share that is still in the final answers.

        `unaided_share` is how often people with no pre-labels made those very errors.
        """
        errors = self._rows("prelabel_errors")
        need(len(errors), "The pre-labels of the analysed trials have no known errors.")
        rows = []
        for (name, kind), own in errors.groupby([CONDITION, "error"]):
            row = {"condition": name, "error": kind, "planted": bool(own["planted"].all())}
            row |= {"errors": len(own), "survived": int(own["survived"].sum())}
            rows.append(row | share_of(own) | difference_of(own, self._unaided(own)))
        table = pd.DataFrame(rows)
        keys = positions(table["error"], list(ERRORS)), positions(table["condition"], self.helped)
        table = table.iloc[np.lexsort(keys)].reset_index(drop=True)
        return table.assign(p_holm=holm(table["p"]))

    def _unaided(self, errors: pd.DataFrame) -> pd.DataFrame:
        """Each of these errors, looked for in each answer to its scene that had no pre-labels."""
        of_scene = _grouped(errors.drop_duplicates(["stimulus", *_OF_ERROR]))
        control = np.flatnonzero(self.trials[CONDITION] == self.control)
        regions = self.data.regions
        answers = _grouped(regions[regions["trial"].isin(control)], "trial")
        truth, rows = _grouped(self.data.events), []
        trials = self.trials[["participant", "stimulus", "labels"]].to_numpy()
        for number, (person, stimulus, labels) in zip(control, trials[control], strict=True):
            rows += [
                (person, stimulus, survived(error, answers[number], truth[stimulus]))
                for error in of_scene[stimulus]
                if is_asked(error["label"], offered_labels(labels))
            ]
        return pd.DataFrame(rows, columns=["participant", "stimulus", "survived"])

    def against_control(self, outcome: str, values: Any) -> pd.DataFrame:
        """Each condition's `mean` of an outcome, and its difference from the control's.

        They come from the factorial mixed model, with the other factors' levels weighted equally.
        """
        info = self.data.info
        others = {name: own for name, own in info.factors.items() if name not in self.factors}
        info = replace(info, between=others | {CONDITION: self.conditions}, within={})
        trials = self.trials.assign(**{outcome: np.asarray(values, float)})
        model = comparisons.models(trials, outcome, info, [CONDITION]).get(CONDITION)
        need(model, "Fewer than two conditions of the pre-labels have two people.")
        assert model
        need(model.converged, "The mixed model did not converge.")
        levels = list(model.levels[CONDITION])
        need(self.control in levels, "Too few people had no pre-labels to compare the rest with.")
        weights = dict(zip(levels, np.eye(len(levels)), strict=True))
        rows = []
        for name, own in weights.items():
            row = {"condition": name, "mean": model.estimate(CONDITION, own)["estimate"]}
            if name != self.control:
                row |= model.estimate(CONDITION, own - weights[str(self.control)])
            rows.append(row)
        table = pd.DataFrame(rows)
        return table.assign(p_holm=holm(table["p"]))


def _deciding_factors(trials: pd.DataFrame, factors: list[str]) -> list[str]:
    """The fewest factors that tell which pre-labels a trial had. None if there is one set."""
    cells = trials[[*factors, "prelabel_set"]].drop_duplicates()
    for size in range(1, len(factors) + 1 if cells["prelabel_set"].nunique() > 1 else 0):
        for names in map(list, combinations(factors, size)):
            if cells.groupby(names)["prelabel_set"].nunique().max() == 1:
                return names
    return []


def _grouped(table: pd.DataFrame, key: str = "stimulus") -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in table.to_dict("records"):
        groups[row[key]].append(row)
    return groups


def _fit(rows: pd.DataFrame, x: Floats) -> tuple[float, float, int]:
    """The last least-squares coefficient of `survived`, its standard error and degrees of freedom.

    One person meets many errors and many people meet one scene's, so both are clusters.
    """
    y = rows["survived"].to_numpy(float)
    coefficients = np.linalg.lstsq(x, y)[0]
    residuals = y - x @ coefficients
    clusters = [pd.factorize(rows[unit])[0] for unit in ("participant", "stimulus")]
    clusters = [codes for codes in clusters if codes.max() > 0]
    if not clusters:
        return coefficients[-1], np.nan, 0
    bread = np.linalg.inv(x.T @ x)
    plain = (bread @ (x.T * residuals**2) @ x @ bread).diagonal()
    errors = crossed_errors(x, residuals, np.ones(len(y)), plain, *clusters)
    return coefficients[-1], errors[-1], min(int(codes.max()) for codes in clusters)


def share_of(rows: pd.DataFrame) -> dict[str, float]:
    """The share `survived`, with Wilson's interval at the sample size that clustering leaves."""
    share = float(rows["survived"].mean())
    _, error, df = _fit(rows, np.ones((len(rows), 1)))
    if not df:
        return {"survived_share": share, "low": np.nan, "high": np.nan}
    # With no variation to go by, only the clusters can be counted as independent.
    size = min(len(rows), share * (1 - share) / error**2) if error > 1e-6 else df + 1
    size *= (Z95 / scipy.stats.t.ppf(0.975, df)) ** 2
    low, high = proportion_confint(share * size, size, method="wilson")
    return {"survived_share": share, "low": low, "high": high}


def difference_of(helped: pd.DataFrame, unaided: pd.DataFrame) -> dict[str, float]:
    """The unaided share, and a t test of the difference from it."""
    share = float(unaided["survived"].mean()) if len(unaided) else np.nan
    if min(side["participant"].nunique() for side in (helped, unaided)) < 2:
        return {"unaided_share": share, "p": np.nan}
    rows = pd.concat([helped[unaided.columns], unaided])
    x = np.c_[np.ones(len(rows)), np.arange(len(rows)) < len(helped)]
    difference, error, df = _fit(rows, x)
    p = 2 * scipy.stats.t.sf(abs(difference) / error, df) if error > 1e-6 else np.nan
    return {"unaided_share": share, "p": p}
