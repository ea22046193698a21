"""How an event's loudness (ESLR_L) bears on its annotation: the loudness paper's section 3.2."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import stdtrit
lazy from statsmodels.robust.robust_linear_model import RLM

from earmark.analysis.dataset import Dataset
from earmark.analysis.matching import matched_regions, sole_events
from earmark.analysis.offers import Offers
from earmark.analysis.regression import MAX_ITERATIONS, fitted, jackknife_covariance
from earmark.analysis.segments import segment_span
from earmark.analysis.stats import (
    Floats,
    holm,
    need,
    positions,
    ratio,
)

MEASURES = ["recall", "precision", "onset_deviation", "offset_deviation"]
MIN_EVENTS = 5


def paper_cells(data: Dataset) -> dict[str, str]:
    """The paper keeps to the spectrogram; a study with none uses all its cells."""
    shown = "visualization" in data.info.factors and data.analysed["visualization"].unique()
    return {"visualization": "spectrogram"} if "spectrogram" in np.ravel(shown) else {}


def event_quality(data: Dataset, only: dict[str, str] | None = None) -> pd.DataFrame:
    """A row a true event: its segment recall and precision, and mean deviations (truth - answer).

    A matched answer gives its segments, an answer that was asked for the class and lacks it is a
    miss, and any other is left out. `only` keeps to some levels, by default `paper_cells`.
    """
    trials, regions = data.analysed, matched_regions(data)
    for name, level in (paper_cells(data) if only is None else only).items():
        trials, regions = trials[trials[name] == level], regions[regions[name] == level]
    key = ["stimulus", "label"]
    regions = regions[regions["asked"]]
    unclear = regions[~regions["matched"]].groupby(key)["trial"].nunique().rename("unclear")
    kept = regions[regions["matched"]]
    first, stop = segment_span(kept["onset"], kept["offset"])
    true_first, true_stop = segment_span(kept["onset_true"], kept["offset_true"])
    answers = kept.assign(
        hits=(np.minimum(stop, true_stop) - np.maximum(first, true_first)).clip(lower=0),
        given=stop - first,
        onset_deviation=kept["onset_true"] - kept["onset"],
        offset_deviation=kept["offset_true"] - kept["offset"],
    ).groupby(key)
    measured = answers[["hits", "given"]].sum().join(answers[MEASURES[2:]].mean())
    described = ["stimulus", "polyphony", *data.info.stimulus_factors]
    scenes = data.stimuli[list(dict.fromkeys(described))]
    events = sole_events(data)[[*key, "onset", "offset", "eslr_f", "eslr_l"]].dropna(
        subset="eslr_l"
    )
    need(len(events), "No true event is alone in its class and has a loudness (ESLR_L).")
    events = (
        events.merge(scenes, on="stimulus", suffixes=("", "_level"))
        .join(measured, on=key)
        .join(unclear, on=key)
    )
    events = events[events["stimulus"].isin(trials["stimulus"])]
    scene, names = pd.factorize(trials["stimulus"])
    row, asked = Offers(trials, data.labels).counts(scene)
    heard = asked[
        row[positions(events["stimulus"], names)], positions(events["label"], data.labels)
    ]
    heard = heard - events["unclear"].fillna(0)
    first, stop = segment_span(events["onset"], events["offset"])
    events = events.assign(
        answers=heard,
        recall=ratio(events["hits"].fillna(0), heard * (stop - first)),
        precision=ratio(events["hits"], events["given"]),
    )
    events = events.dropna(subset="recall").drop(columns=["hits", "given", "unclear"])
    need(len(events), "No analysed answer bears on an event with a loudness.")
    return events.astype({"answers": int}).reset_index(drop=True)


def correlations(events: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rho of each measure with ESLR_L.

    `p_paper` takes events as independent. `p` and the interval allow for events sharing scenes.
    """
    rows = []
    for measure in MEASURES:
        known = events.dropna(subset=measure)
        row = {"measure": measure, "events": len(known)}
        row |= dict.fromkeys(["rho", "low", "high", "p", "p_paper"], np.nan)
        if len(known) >= MIN_EVENTS and known[[measure, "eslr_l"]].nunique().min() > 1:
            row["rho"], row["p_paper"] = scipy.stats.spearmanr(known["eslr_l"], known[measure])
            scene = pd.factorize(known["stimulus"])[0]
            if scene.max() >= 3:
                x, y = (
                    scipy.stats.zscore(scipy.stats.rankdata(known[c])) for c in ("eslr_l", measure)
                )
                row |= _over_scenes(x, y, scene)
        rows.append(row)
    table = pd.DataFrame(rows)
    need(
        table["rho"].notna().any(), f"It takes {MIN_EVENTS} events that vary in loudness and score."
    )
    return table.assign(p_holm=holm(table["p"]))


def _over_scenes(x: Floats, y: Floats, scene: Any) -> dict[str, float]:
    """For standardised ranks, whose regression slope is rho."""
    rho, design = float(x @ y / len(x)), np.column_stack([x**0, x])
    variance = jackknife_covariance(design, y - rho * x, x**0, scene)[1, 1]
    half = stdtrit(scene.max(), 0.975) * np.sqrt(variance)
    p = scipy.stats.f.sf(ratio(rho**2, variance), 1, scene.max())
    return {"low": max(rho - half, -1), "high": min(rho + half, 1), "p": p}


class RobustLine:
    """Huber's regression of a measure on ESLR_L, with a jackknife over scenes.

    Unless it `converged`, its figures are NaN.
    """

    def __init__(self, events: pd.DataFrame, measure: str = "recall") -> None:
        events = events.dropna(subset=measure)
        scene, self.scenes = pd.factorize(events["stimulus"])
        enough = len(events) >= MIN_EVENTS and len(self.scenes) > 2
        need(enough and events["eslr_l"].nunique() > 2, "Too few events and scenes for a line.")
        x = np.column_stack([np.ones(len(events)), events["eslr_l"]])
        y = events[measure].to_numpy()
        result = fitted(RLM(y, x), conv="coefs")
        self.converged = result.fit_history["iteration"] < MAX_ITERATIONS
        self.fit = result.params if self.converged else np.full(2, np.nan)
        self.df, self.covariance = len(self.scenes) - 2, np.full((2, 2), np.nan)
        # Where most events score alike, Huber's scale shrinks to nothing and takes the error along.
        if self.converged and np.ptp(y) > 0 and np.median(np.abs(result.resid)) >= 0.01 * y.std():
            weights = result.weights
            # Huber's loss is straight beyond its limit, so those rows add no curvature.
            curvature = weights * (weights == 1).mean() / weights.mean()
            self.covariance = jackknife_covariance(x, weights * result.resid, curvature, scene)

    def band(self, levels: Floats) -> tuple[Floats, Floats]:
        """The line at these levels, and half the width of its 95% interval."""
        x = np.column_stack([np.ones(len(levels)), levels])
        variance = ((x @ self.covariance) * x).sum(axis=1)
        return x @ self.fit, stdtrit(self.df, 0.975) * np.sqrt(variance)


def slopes(events: pd.DataFrame, by: str) -> pd.DataFrame:
    """The robust slope of recall per dB in each group that has enough events."""
    rows = []
    for group, members in events.groupby(by, sort=False):
        if len(members) >= MIN_EVENTS and members[["stimulus", "eslr_l"]].nunique().min() > 2:
            line = RobustLine(members)
            slope, error = line.fit[1], np.sqrt(line.covariance[1, 1])
            half = stdtrit(line.df, 0.975) * error
            row = {by: group, "events": len(members), "slope": slope, "se": error, "df": line.df}
            rows.append(
                row | {"low": slope - half, "high": slope + half, "converged": line.converged}
            )
    need(len(rows) > 1, f"It takes two groups with {MIN_EVENTS} events in three scenes or more.")
    return pd.DataFrame(rows)


def _separate_lines(events: pd.DataFrame, by: str) -> tuple[Any, Floats, Floats, Floats]:
    """The groups, and their least-squares slopes, sums of squares of ESLR_L and residuals."""
    group, names = pd.factorize(events[by])
    x, y = (
        (events[c] - events.groupby(by)[c].transform("mean")).to_numpy()
        for c in ("eslr_l", "recall")
    )
    spread = np.bincount(group, x * x).astype(float)
    slope = np.bincount(group, x * y) / spread
    return names, slope, spread, y - slope[group] * x


def equal_slopes(events: pd.DataFrame, by: str) -> dict[str, float]:
    """Tests that the groups share a slope.

    `p_paper` is the ANOVA of the interaction, on least squares. `p` is Welch's test of the
    robust slopes, which allows each group its own variance.
    """
    lines = slopes(events, by)
    names, slope, spread, residual = _separate_lines(events[events[by].isin(lines[by])], by)
    df1, df2 = len(names) - 1, len(residual) - 2 * len(names)
    between = spread @ (slope - np.average(slope, weights=spread)) ** 2
    f = float(ratio(between / df1, residual @ residual / df2))
    lines, p = lines.dropna(), np.nan
    if (k := len(lines)) > 1:
        weight = lines["se"] ** -2
        apart = weight @ (lines["slope"] - np.average(lines["slope"], weights=weight)) ** 2
        doubt = ((1 - weight / weight.sum()) ** 2 / lines["df"]).sum() / (k**2 - 1)
        p = scipy.stats.f.sf(apart / (k - 1) / (1 + 2 * (k - 2) * doubt), k - 1, 1 / (3 * doubt))
    paper = scipy.stats.f.sf(f, df1, df2)
    return {"events": len(residual), "F": f, "df1": df1, "df2": df2, "p_paper": paper, "p": p}


def slope_pairs(events: pd.DataFrame, by: str) -> pd.DataFrame:
    """Welch's test of each difference of robust slopes, with Holm's adjustment."""
    rows = []
    for a, b in combinations(slopes(events, by).to_dict("records"), 2):
        variance, difference = a["se"] ** 2 + b["se"] ** 2, a["slope"] - b["slope"]
        df = variance**2 / (a["se"] ** 4 / a["df"] + b["se"] ** 4 / b["df"])
        rows.append((a[by], b[by], a["events"] + b["events"], difference, np.sqrt(variance), df))
    table = pd.DataFrame(rows, columns=["a", "b", "events", "difference", "se", "df"])
    half = stdtrit(table["df"], 0.975) * table["se"]
    p = 2 * scipy.stats.t.sf((table["difference"] / table["se"]).abs(), table["df"])
    low, high = table["difference"] - half, table["difference"] + half
    return table.drop(columns=["se", "df"]).assign(low=low, high=high, p=p, p_holm=holm(p))
