"""How many people a cell needs, from resampling a pilot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark.analysis.crossed import CrossedModel, design_cells
from earmark.analysis.info import StudyInfo
from earmark.analysis.intervals import expand
from earmark.analysis.stats import Unsupported, codes_of, need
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

    Each run draws people from their own cell of the pilot, with their trials and scenes. The
    effect is the pilot's, or is rescaled so that the extreme levels are `difference` apart.
    """
    need(info.factors, "The study has no factor, so there is no effect to plan for.")
    table, cell, levels = design_cells(trials, outcome, info.factors)
    person, scene = (codes_of(table, [key]) for key in ("participant", "stimulus"))
    y = table[outcome].to_numpy(float)
    pilot = CrossedModel(y, person, scene, cell, levels)
    group = codes_of(table.drop_duplicates("participant"), list(info.between))
    members = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
    need(min(map(len, members)) >= MIN_PILOT, f"A pilot needs {MIN_PILOT} people in each cell.")

    # Resampling m people gives (m - 1) / m of their variance, which would flatter a small pilot.
    usual = pd.Series(y).groupby([group[person], cell, scene]).transform("mean").to_numpy()
    peers = pd.Series(y).groupby([group[person], cell, scene]).transform("size").to_numpy()
    y = usual + (y - usual) * np.sqrt(peers / np.maximum(peers - 1, 1))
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
            drawn = np.concatenate([rng.choice(people, size) for people in members])
            who, place = expand(starts[drawn], counts[drawn])
            at = order[place]
            try:
                model = CrossedModel(y[at], who, scene[at], cell[at], levels)
            except Unsupported:
                continue
            found += [model.test(name)["p"] < alpha for name in levels]
            if progress:
                progress(step * runs + run + 1, len(sizes) * runs)
        rows += [(n, gaps[n], size, hits / runs) for n, hits in zip(levels, found, strict=True)]
    return pd.DataFrame(rows, columns=["factor", "difference", "per_cell", "power"])


def people_needed(curve: pd.DataFrame, power: float = 0.8) -> dict[str, int | None]:
    """For each factor, the smallest size tried from which on the power is reached."""
    needed = {}
    for name, rows in curve.sort_values("per_cell", kind="stable").groupby("factor", sort=False):
        enough = rows["per_cell"][rows["power"][::-1].cummin()[::-1] >= power]
        needed[str(name)] = int(enough.iloc[0]) if len(enough) else None
    return needed
