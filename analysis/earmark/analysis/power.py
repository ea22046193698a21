"""How many people a cell needs, forecast from the model that the report fits to a pilot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import fdtrc

from earmark.analysis.crossed import CrossedDesign, CrossedModel, design_cells, f_test
from earmark.analysis.info import StudyInfo
from earmark.analysis.intervals import expand
from earmark.analysis.mixed import Precision
from earmark.analysis.outcomes import modelled
from earmark.analysis.plan_model import PlannedModel, equivalence_p
from earmark.analysis.stats import Floats, Ints, codes_of, need
from earmark.base import Progress

SIZES = (5, 10, 15, 20, 30, 50, 80, 120)
MIN_PILOT = 3
RUNS = 4000
COLUMNS = ["factor", "difference", "per_cell", "power", "twice_the_people", "twice_the_scenes"]


def power_curve(
    trials: pd.DataFrame,
    outcome: str,
    info: StudyInfo,
    *,
    sizes: Sequence[int] = SIZES,
    difference: float | None = None,
    runs: int = RUNS,
    alpha: float = 0.05,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """For each factor and number of people a cell, how often the report finds its effect.

    That is the default test after Holm's adjustment, with people and scenes that vary as the
    pilot's do. The effects are the pilot's. With a `difference`, each factor in turn has its
    extreme levels that far apart, and no other term has an effect.
    """
    need(info.factors, "The study has no factor, so there is no effect to plan for.")
    trials = modelled(trials, outcome, info.factors)
    members = _members(design_cells(trials, outcome, info.factors)[0], info)
    pilot = CrossedModel.of(trials, outcome, info.factors)
    need(pilot.fit, "This measure does not vary in the pilot.")
    need(pilot.converged, "The pilot's model did not converge, so it forecasts nothing.")
    effects = {name: _effect(pilot, name, difference) for name in pilot.levels}
    family = [pilot.contrast(term) for term in pilot.terms()]
    return _Forecast(pilot, members, family, runs, alpha, seed).curve(effects, sizes, progress)


def plan_power_curve(
    fit: PlannedModel,
    info: StudyInfo,
    *,
    sizes: Sequence[int] = SIZES,
    difference: float | None = None,
    runs: int = RUNS,
    alpha: float = 0.05,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """`power_curve` for the planned contrasts, which `factor` numbers from 1.

    With a `difference`, each in turn is that large, by the least change to the cells. Where the
    plan has a smallest effect, `equivalence` is how often that test passes with no effect at all.
    """
    pilot, effects = fit.model, {}
    for number, row in enumerate(fit.weights, 1):
        means = pilot.means if difference is None else difference * row / (row @ row)
        effects[str(number)] = (abs(float(row @ means)), means)
    members = _members(pilot.trials, info)
    forecast = _Forecast(pilot, members, list(fit.weights[:, None]), runs, alpha, seed)
    sizes = [size for size in sizes if not forecast.enlarged(size, 1).too_few]
    need(sizes, "These sizes have too few people for the covariates.")
    curve = forecast.curve(effects, sizes, progress)
    if margin := fit.plan.margin:
        curve["equivalence"] = np.ravel([forecast.equivalence(size, margin) for size in sizes])
    return curve


def _members(trials: pd.DataFrame, info: StudyInfo) -> list[Ints]:
    """The people of each between cell, by their codes in the model."""
    group = codes_of(trials.drop_duplicates("participant"), list(info.between))
    members = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
    need(min(map(len, members)) >= MIN_PILOT, f"A pilot needs {MIN_PILOT} people in each cell.")
    return members


def _effect(pilot: CrossedModel, factor: str, difference: float | None) -> tuple[float, Floats]:
    """The gap between the factor's extreme levels, and the cell means that have it."""
    level = np.unravel_index(np.arange(prod(pilot.shape)), pilot.shape)
    own = level[list(pilot.levels).index(factor)]
    means = np.bincount(own, pilot.means) / np.bincount(own)
    gap = float(np.ptp(means))
    if difference is None:
        return gap, pilot.means
    pattern = means / gap if gap else np.linspace(0, 1, len(means))
    return difference, difference * pattern[own]


@dataclass
class _Forecast:
    """Draws the estimates that a design would give, which is quicker than fitting its trials."""

    pilot: CrossedModel
    members: list[Ints]
    family: list[Floats]
    """The tests that Holm's adjustment is over, each as rows over the cells."""
    runs: int
    alpha: float
    seed: int
    _known: dict[tuple[int, int], Precision] = field(default_factory=dict)

    def curve(
        self,
        effects: Mapping[str, tuple[float, Floats]],
        sizes: Sequence[int],
        progress: Progress | None,
    ) -> pd.DataFrame:
        """The effects, each a gap and its cell means, belong to the family's first tests."""
        rows, means = [], [means for _, means in effects.values()]
        for done, size in enumerate(sizes, 1):
            powers = [self._power(means, *plan) for plan in ((size, 1), (2 * size, 1), (size, 2))]
            rows += [
                (name, gap, size, *own)
                for (name, (gap, _)), *own in zip(effects.items(), *powers, strict=True)
            ]
            if progress:
                progress(done, len(sizes))
        return pd.DataFrame(rows, columns=COLUMNS)

    def equivalence(self, size: int, margin: float) -> list[float]:
        errors, tests = self._draws(size, 1)
        p = []
        for (row,), (_, df, scale) in zip(self.family, tests, strict=True):
            error = self._precision(size, 1).error(row)[0] * np.sqrt(scale)
            p.append(equivalence_p(errors @ row, error, df, margin))
        return [float(_pass_holm(np.array(p), n, self.alpha).mean()) for n in range(len(p))]

    def _power(self, means: list[Floats], size: int, copies: int) -> list[float]:
        errors, tests = self._draws(size, copies)
        powers = []
        for index, true in enumerate(means):
            p = [
                fdtrc(len(rows), df, (((true + errors) @ rows.T) ** 2).mean(axis=1) / scale)
                for rows, df, scale in tests
            ]
            powers.append(float(_pass_holm(np.array(p), index, self.alpha).mean()))
        return powers

    def _draws(self, size: int, copies: int) -> tuple[Floats, list[tuple[Floats, float, Floats]]]:
        """Each run's errors in the cell means; each test's rows, freedom and variances drawn."""
        precision, rng = self._precision(size, copies), np.random.default_rng(self.seed)
        centre = np.zeros(len(self.pilot.means))
        errors = rng.multivariate_normal(centre, precision.covariance, self.runs)
        tests = [f_test(contrast, precision) for contrast in self.family]
        return errors, [(rows, df, rng.chisquare(df, self.runs) / df) for rows, df in tests]

    def _precision(self, size: int, copies: int) -> Precision:
        if (size, copies) not in self._known:
            pilot, design = self.pilot, self.enlarged(size, copies)
            assert pilot.fit
            whole = design.mixed(pilot.random).precision(pilot.fit.ratios, pilot.fit.residual)
            self._known[size, copies] = whole.of(slice(len(pilot.means)))
        return self._known[size, copies]

    def enlarged(self, size: int, copies: int) -> CrossedDesign:
        """`size` people a cell take the pilot's turns, with `copies` scenes for each one there."""
        pilot = self.pilot
        order, counts = np.argsort(pilot.person, kind="stable"), np.bincount(pilot.person)
        drawn = np.concatenate([np.resize(people, size) for people in self.members])
        person, row = expand((np.cumsum(counts) - counts)[drawn], counts[drawn])
        row, copy = np.tile(order[row], copies), np.repeat(np.arange(copies), len(row))
        scene, cell = pilot.scene[row] + copy * pilot.scenes, pilot.cell[row]
        return CrossedDesign(
            np.tile(person, copies), scene, cell, pilot.levels, pilot.covariates[row]
        )


def _pass_holm(p: Floats, term: int, alpha: float) -> Floats:
    """In each run, a column, whether the term and all with a smaller p meet Holm's levels."""
    ordered = np.sort(p, axis=0)
    levels = alpha / np.arange(len(p), 0, -1)[:, None]
    return np.asarray(((ordered < levels) | (ordered > p[term])).all(axis=0))


def people_needed(curve: pd.DataFrame, power: float = 0.8) -> dict[str, int | None]:
    """For each factor, the smallest size tried that reaches the power."""
    needed = {}
    for name, rows in curve.sort_values("per_cell", kind="stable").groupby("factor", sort=False):
        # Power does not fall as people are added; a dip in the curve is the draws' noise.
        enough = rows["per_cell"][isotonic_regression(rows["power"]).x >= power]
        needed[str(name)] = int(enough.iloc[0]) if len(enough) else None
    return needed
