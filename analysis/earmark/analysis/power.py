"""How many people a cell needs, forecast from the model that the report fits to a pilot."""

from collections.abc import Sequence
from math import prod

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import fdtrc

from earmark.analysis.crossed import CrossedDesign, CrossedModel, design_cells, f_test
from earmark.analysis.info import StudyInfo
from earmark.analysis.intervals import expand
from earmark.analysis.outcomes import modelled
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
    table = design_cells(trials, outcome, info.factors)[0]
    group = codes_of(table.drop_duplicates("participant"), list(info.between))
    members = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
    need(min(map(len, members)) >= MIN_PILOT, f"A pilot needs {MIN_PILOT} people in each cell.")
    pilot = CrossedModel.of(trials, outcome, info.factors)
    need(pilot.fit, "This measure does not vary in the pilot.")
    need(pilot.converged, "The pilot's model did not converge, so it forecasts nothing.")
    effects = {name: _effect(pilot, name, difference) for name in pilot.levels}
    means = [means for _, means in effects.values()]

    rows, found = [], {}
    for done, size in enumerate(sizes, 1):
        plans = [(size, 1), (2 * size, 1), (size, 2)]
        for plan in plans:
            if plan not in found:
                design = _enlarged(pilot, members, *plan)
                found[plan] = _power(pilot, design, means, runs, alpha, seed)
        rows += [
            (name, gap, size, *(found[plan][index] for plan in plans))
            for index, (name, (gap, _)) in enumerate(effects.items())
        ]
        if progress:
            progress(done, len(sizes))
    return pd.DataFrame(rows, columns=COLUMNS)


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


def _enlarged(pilot: CrossedModel, members: list[Ints], size: int, copies: int) -> CrossedDesign:
    """`size` people a cell take the pilot's turns, and hear `copies` scenes for each one there."""
    order, counts = np.argsort(pilot.person, kind="stable"), np.bincount(pilot.person)
    drawn = np.concatenate([np.resize(people, size) for people in members])
    person, row = expand((np.cumsum(counts) - counts)[drawn], counts[drawn])
    scene, cell = pilot.scene[order[row]], pilot.cell[order[row]]
    scenes = np.concatenate([scene + copy * pilot.scenes for copy in range(copies)])
    return CrossedDesign(np.tile(person, copies), scenes, np.tile(cell, copies), pilot.levels)


def _power(
    pilot: CrossedModel,
    design: CrossedDesign,
    means: list[Floats],
    runs: int,
    alpha: float,
    seed: int,
) -> list[float]:
    """Draws the estimates that the design would give, which is quicker than fitting its trials."""
    assert pilot.fit
    precision = design.mixed(pilot.random).precision(pilot.fit.ratios, pilot.fit.residual)
    rng = np.random.default_rng(seed)
    errors = rng.multivariate_normal(np.zeros(len(pilot.means)), precision.covariance, runs)
    tests = [f_test(design.contrast(term), precision) for term in design.terms()]
    scales = [rng.chisquare(df, runs) / df for _, df in tests]
    powers = []
    for index, true in enumerate(means):
        p = [
            fdtrc(len(rows), df, (((true + errors) @ rows.T) ** 2).mean(axis=1) / scale)
            for (rows, df), scale in zip(tests, scales, strict=True)
        ]
        powers.append(float(_pass_holm(np.array(p), index, alpha).mean()))
    return powers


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
