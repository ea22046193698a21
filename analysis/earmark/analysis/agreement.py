"""Krippendorff's alpha, beside raw agreement. None of it needs the truth.

The krippendorff package takes a row for every unit, and memory by the square of the distinct
values. So segments, intervals and shares are worked out here, from totals.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit
lazy import krippendorff

from earmark.analysis.dataset import Dataset
from earmark.analysis.matching import judgements
from earmark.analysis.segments import segment_span
from earmark.analysis.stats import Floats, Ints, codes_of, need, ratio, sums
from earmark.analysis.votes import Votes


def interval_alpha(values: ArrayLike) -> float:
    """Alpha on an interval scale from [unit, coder] values, NaN where a coder gave none."""
    table = np.asarray(values, dtype=float)
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    if not len(table):
        return np.nan
    within = np.average(np.nanvar(table, axis=1, ddof=1), weights=(~np.isnan(table)).sum(axis=1))
    return float(1 - ratio(within, np.nanvar(table, ddof=1)))


def nominal_alpha(counts: Floats) -> float:
    """From [unit, value] counts, however many values there are."""
    return float(_alpha(_coincidences(counts).sum(axis=0)))


def _coincidences(counts: Floats) -> Floats:
    """For each unit, the disagreeing pairs and then each value's total; 0 if it has one coder."""
    coders = counts.sum(axis=1)
    disagreeing = (coders**2 - (counts**2).sum(axis=1)) / np.maximum(coders - 1, 1)
    return np.column_stack([disagreeing, counts]) * (coders > 1)[:, None]


def _alpha(totals: Floats) -> Floats:
    n = totals[..., 1:].sum(axis=-1)
    by_chance = n**2 - (totals[..., 1:] ** 2).sum(axis=-1)
    return 1 - ratio((n - 1) * totals[..., 0], by_chance)  # type: ignore[no-any-return]


class _SegmentVotes(Votes):
    """With what the pieces and the silence round them add to the totals of `_coincidences`."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data, list(data.info.factors))
        # A class that nobody used is silent throughout, and that says nothing of agreement.
        self.code = self.pieces.key % self.classes
        used = np.bincount(self.code, self.active, self.asked.shape[1]) > 0
        self.paired = self.asked * (self.asked > 1) * used
        # Pieces count only what they change in silence. An unknown length ends at the last region.
        counts = np.column_stack([self.active, self.people - self.active]).astype(float)
        self.marked = _coincidences(counts) * self.pieces.length[:, None]
        self.marked[:, 2] = -self.marked[:, 1]
        stimulus, stop = self.pools["stimulus"], pd.Series(self.pieces.stop)
        last = stimulus.map(stop.groupby(stimulus.to_numpy()[self.pool]).max())
        self.length = np.nan_to_num(np.fmax(segment_span(0, self.pools["duration"])[1], last))


def event_agreement(data: Dataset) -> pd.DataFrame:
    """Agreement on whether each class is active in each segment: a row a cell, then their mean."""
    votes = _SegmentVotes(data)
    need(len(data.regions), "Nobody marked a region.")
    totals = sums(votes.pool, votes.marked, len(votes.pools))
    totals[:, 2] += votes.length * votes.paired.sum(axis=1)[votes.row]
    return by_cell(data, votes.pools, totals)


def class_agreement(data: Dataset) -> pd.DataFrame:
    """The same for each class that was used. Pairs are of one cell, and cells are pooled."""
    votes = _SegmentVotes(data)
    need(votes.paired.any(), "No class was judged by two people in one cell.")
    totals = sums(votes.code, votes.marked, votes.classes)
    totals[:, 2] += np.bincount(votes.row, votes.length) @ votes.paired
    raw = 1 - ratio(totals[:, 0], totals[:, 1:].sum(axis=1))
    table = pd.DataFrame({"label": data.labels, "alpha": _alpha(totals), "raw_agreement": raw})
    return table.dropna(subset="alpha").sort_values("alpha", kind="stable", ignore_index=True)


def proximity_agreement(data: Dataset) -> pd.DataFrame:
    """Agreement on near or far, for regions that are their class's only one in an answer."""
    key = ["stimulus", "label", *data.info.factors]
    regions = judgements(data).drop_duplicates(["participant", *key])
    unit, near = codes_of(regions, key), (regions["proximity"] == "near").to_numpy()
    counts = sums(unit, np.column_stack([near, ~near]), unit.max() + 1)
    return by_cell(data, regions.drop_duplicates(key), _coincidences(counts), counts)


def _nominal_alphas(counts: Floats, cell: Ints) -> list[float]:
    """From [unit, value] counts. Alpha is undefined where every answer is the same."""
    return [
        krippendorff.alpha(value_counts=own.to_numpy(), level_of_measurement="nominal")
        if own.any().all()
        else np.nan
        for _, own in pd.DataFrame(counts).groupby(cell)
    ]


def by_cell(
    data: Dataset,
    units: pd.DataFrame,
    totals: Floats,
    counts: Floats | None = None,
    alpha: Callable[[Floats], Floats] = _alpha,
) -> pd.DataFrame:
    """Intervals are from a jackknife over scenes; cells that share a scene lose it together.

    `counts` are the units' votes, where units are few enough to list. `alpha` is given the
    sums of `totals`, whose first column is the disagreeing pairs, and the rest count values.
    """
    factors = list(data.info.factors)
    paired = totals[:, 1:].sum(axis=1) > 0
    need(paired.any(), "No scene was judged by two people in one cell.")
    units, totals = units[paired], totals[paired]
    cell, scene = codes_of(units, factors), codes_of(units, ["stimulus"])
    cells = cell.max() + 1
    total = sums(cell, totals, cells)
    alphas = alpha(total) if counts is None else np.array(_nominal_alphas(counts[paired], cell))
    pairs, pair = np.unique(scene * cells + cell, return_inverse=True)
    scene_of, cell_of = np.divmod(pairs, cells)
    without = alpha(total[cell_of] - sums(pair, totals, len(pairs)))
    shifts, used = without - alphas[cell_of], np.bincount(cell_of)
    spans = np.array(
        [jackknife_interval(alphas[own], shifts[cell_of == own]) for own in range(cells)]
    )
    table = units[factors].iloc[np.unique(cell, return_index=True)[1]]
    table = table.assign(scenes=used, alpha=alphas, low=spans[:, 0], high=spans[:, 1])
    table = data.in_order(table.assign(raw_agreement=1 - total[:, 0] / total[:, 1:].sum(axis=1)))
    if len(table) > 1:
        mean = table[["alpha", "raw_agreement"]].mean().to_dict()
        # A cell whose alpha needs this scene is taken not to move.
        of_mean = np.bincount(scene_of, np.nan_to_num(shifts)) / max(table["alpha"].count(), 1)
        low, high = jackknife_interval(mean["alpha"], of_mean)
        if table["low"].isna().all():
            low = high = np.nan
        overall = dict.fromkeys(factors, "(all)") | {
            "scenes": len(of_mean),
            "low": low,
            "high": high,
        }
        table = pd.concat([table, pd.DataFrame([overall | mean])], ignore_index=True)
    return table


def jackknife_interval(alpha: float, shifts: Floats) -> tuple[float, float]:
    """The 95% interval, from how far alpha moves without each scene. Undefined if it never does."""
    error = np.sqrt((len(shifts) - 1) * shifts.var())
    half = stdtrit(len(shifts) - 1, 0.975) * error if error > 1e-12 else np.nan
    return float(np.maximum(alpha - half, -1)), float(np.minimum(alpha + half, 1))
