"""How an outcome changes from one trial to the next."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import lsqr
from scipy.special import stdtr, stdtrit

from earmark.analysis.info import StudyInfo
from earmark.analysis.outcomes import modelled
from earmark.analysis.regression import crossed_errors
from earmark.analysis.stats import Floats, codes_of, need

MIN_CLUSTERS = 4


def trend(trials: pd.DataFrame, outcome: str, info: StudyInfo) -> dict[str, float]:
    """The slope on `position` within people, scenes and conditions, with a jackknife over both."""
    need(info.order != "unknown", "The data does not give the order of trials.")
    trials = modelled(trials, outcome, info.factors)
    people = trials["participant"].nunique()
    need(people >= MIN_CLUSTERS, f"It takes {MIN_CLUSTERS} people with this measure.")
    groups = [codes_of(trials, by) for by in (["participant"], ["stimulus"], list(info.within))]
    rows = np.arange(len(trials))
    design = hstack([csr_array((np.ones(len(rows)), (rows, group))) for group in groups]).tocsr()

    def within(column: str) -> Floats:
        values = trials[column].to_numpy(float)
        left: Floats = values - design @ lsqr(design, values, atol=1e-12, btol=1e-12)[0]
        return left

    x, y = within("position"), within(outcome)
    need(
        x @ x > 1e-6 * len(x),
        "The order of trials does not vary apart from their scenes and conditions.",
    )
    slope = float(x @ y / (x @ x))
    residual = y - slope * x
    clusters = [group for group in groups[:2] if group.max() + 1 >= MIN_CLUSTERS]
    plain = np.array([(x * residual) @ (x * residual) / (x @ x) ** 2])
    (error,) = crossed_errors(x[:, None], residual, x**0, plain, *clusters)
    # The jackknife does not know what the terms used up, so least squares sets a floor.
    spare = len(rows) - sum(group.max() for group in groups) - 2
    need(spare > 0, "There are too few trials to tell learning from people and scenes.")
    error = max(error, np.sqrt(residual @ residual / spare / (x @ x)))
    error = error if error > 1e-9 else np.nan
    df = min(spare, *(group.max() for group in clusters))
    half, p = stdtrit(df, 0.975) * error, 2 * stdtr(df, -abs(slope) / error)
    return {"people": people, "slope": slope, "low": slope - half, "high": slope + half, "p": p}
