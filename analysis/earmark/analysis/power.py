"""How many people a cell needs, from resampling a pilot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from earmark.analysis.crossed import CrossedModel, design_cells
from earmark.analysis.info import StudyInfo
from earmark.analysis.intervals import expand
from earmark.analysis.stats import Floats, Ints, Unsupported, codes_of, need
from earmark.base import Progress

SIZES = (5, 10, 15, 20, 30, 50, 80, 120)
MIN_PILOT = 3


def power_curve(
    trials: pd.DataFrame,
    outcome: str,
    info: StudyInfo,
    *,
    sizes: Sequence[int] = SIZES,
    difference: float | None = None,
    runs: int = 200,
    alpha: float = 0.05,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """For each factor and number of people a cell, how often the default test finds its effect.

    Each run draws people from their own cell of the pilot, with their trials, and stands in
    for as many new scenes by flipping each scene's departure from its cell at random. The effect
    is the pilot's, or is rescaled so that the extreme levels are `difference` apart.
    """
    need(info.factors, "The study has no factor, so there is no effect to plan for.")
    table, cell, levels = design_cells(trials, outcome, info.factors)
    person, scene = (codes_of(table, [key]) for key in ("participant", "stimulus"))
    y = table[outcome].to_numpy(float)
    group = codes_of(table.drop_duplicates("participant"), list(info.between))
    members = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
    need(min(map(len, members)) >= MIN_PILOT, f"A pilot needs {MIN_PILOT} people in each cell.")
    pilot = CrossedModel(y, person, scene, cell, levels)

    own, of_scene = _parts(y - pilot.means[cell], person, scene, cell)
    y = pilot.means[cell] + own
    gaps, shape = {}, [len(names) for names in levels.values()]
    for axis, name in enumerate(levels):
        means = (
            np.moveaxis(pilot.means.reshape(shape), axis, 0).reshape(shape[axis], -1).mean(axis=1)
        )
        gaps[name] = float(np.ptp(means))
        if difference is not None:
            pattern = means / gaps[name] if gaps[name] else np.linspace(0, 1, len(means))
            y = y + (difference * pattern - means)[np.unravel_index(cell, shape)[axis]]
            gaps[name] = difference

    order, counts = np.argsort(person, kind="stable"), np.bincount(person)
    starts, rng, rows = np.cumsum(counts) - counts, np.random.default_rng(seed), []
    for step, size in enumerate(sizes):
        found = np.zeros(len(levels))
        for run in range(runs):
            drawn = np.concatenate([ids[rng.integers(len(ids), size=size)] for ids in members])
            who, place = expand(starts[drawn], counts[drawn])
            at = order[place]
            flipped = y + rng.choice([-1, 1], scene.max() + 1)[scene] * of_scene
            try:
                model = CrossedModel(flipped[at], who, scene[at], cell[at], levels)
            except Unsupported:
                continue
            found += [model.test(name)["p"] < alpha for name in levels]
            if progress:
                progress(step * runs + run + 1, len(sizes) * runs)
        rows += [(n, gaps[n], size, hits / runs) for n, hits in zip(levels, found, strict=True)]
    return pd.DataFrame(rows, columns=["factor", "difference", "per_cell", "power"])


def _parts(residual: Floats, person: Ints, scene: Ints, cell: Ints) -> tuple[Floats, Floats]:
    """Split each trial's departure from its cell into the person's part and the scene's.

    A small pilot understates how people vary, and its noise passes for variation among scenes.
    Each part is rescaled to undo that.
    """

    def mean(values: Floats, *keys: Ints) -> tuple[Floats, Floats]:
        groups = pd.Series(values).groupby(list(keys))
        return groups.transform("mean").to_numpy(), groups.transform("size").to_numpy()

    usual, peers = mean(residual, cell, scene)
    need(np.median(peers) > 1, "A pilot needs two people on most of its scenes.")
    own = (residual - usual) * np.sqrt(peers / np.maximum(peers - 1, 1))
    habit, scenes = mean(own, cell, person)
    noise = (own - habit) ** 2 / peers
    shared, heard = mean(usual, scene)
    of_scene = np.zeros(len(residual))
    for part, share in ((shared, peers / heard), (usual - shared, 1 - peers / heard)):
        if (seen := part @ part) > 1e-20:
            of_scene += part * np.sqrt(max(0.0, float(1 - noise @ share / seen)))
    return own, of_scene * np.sqrt(scenes / np.maximum(scenes - 1, 1))


def people_needed(curve: pd.DataFrame, power: float = 0.8) -> dict[str, int | None]:
    """For each factor, the smallest size tried that reaches the power."""
    needed = {}
    for name, rows in curve.sort_values("per_cell", kind="stable").groupby("factor", sort=False):
        # Power does not fall as people are added; a dip in the curve is resampling noise.
        enough = rows["per_cell"][isotonic_regression(rows["power"]).x >= power]
        needed[str(name)] = int(enough.iloc[0]) if len(enough) else None
    return needed
