"""Who came, who left and who is analysed."""

from itertools import product

import numpy as np
import pandas as pd
import scipy

from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import holm, need

EXITS = {
    "turned_away": "Turned away: no place was free",
    "declined": "Declined consent",
    "screened_out": "Failed a screening",
    "lapsed": "Left before the end",
    "active": "Still taking part",
    "withdrawn": "Withdrew; their data was erased",
    "surplus": "Finished after their place was refilled",
    "excluded": "Excluded",
}
_DROPPED = ["lapsed", "withdrawn"]


def flow(data: Dataset) -> pd.DataFrame:
    """From arrivals to analysed: each way out, its rule, and how many people remain."""
    people = data.participants
    rows = [("Arrived", "", len(people), len(people))]
    for status in dict.fromkeys([*EXITS, *people["status"]]):
        gone = people[people["status"] == status] if status != "completed" else people[:0]
        rules = gone["reason"]
        if status == "lapsed":
            rules = rules.where(gone["step"] == "", "at " + gone["step"])
        for rule, count in sorted(rules.value_counts().items()):
            rows.append((EXITS.get(status, status), str(rule), count, rows[-1][3] - count))
    rows.append(("Analysed", "", len(data.people), len(data.people)))
    return pd.DataFrame(rows, columns=["stage", "rule", "people", "remaining"])


def balance(data: Dataset) -> pd.DataFrame:
    """For each between-subjects cell, how many were placed in it and what became of them."""
    factors = data.info.between
    need(factors, "The study has no between-subjects factor.")
    counts = _outcomes(data.participants).groupby(list(factors)).sum(numeric_only=True)
    cells = pd.DataFrame(list(product(*factors.values())), columns=list(factors))
    table = cells.merge(counts.reset_index(), how="left").fillna(0)
    table = table.astype(dict.fromkeys(counts.columns, int))
    planned = data.info.participants_per_cell
    return table.assign(planned=planned) if planned else table


def _outcomes(people: pd.DataFrame) -> pd.DataFrame:
    status = people["status"]
    return people.select_dtypes(object).assign(
        placed=1,
        dropped_out=status.isin(_DROPPED).astype(int),
        excluded=status.isin(["excluded", "screened_out"]).astype(int),
        analysed=(status == "completed").astype(int),
    )


def dropout(data: Dataset, seed: int = 0) -> pd.DataFrame:
    """Drop-out at each level among people no longer active, with Fisher's test of each factor."""
    people = _outcomes(data.participants[data.participants["status"] != "active"])
    tables, tests = [], []
    for name, levels in data.info.between.items():
        counts = people.groupby(name)[["placed", "dropped_out"]].sum()
        counts = counts.loc[[level for level in levels if level in counts.index]]
        if counts["dropped_out"].sum():
            left = counts["dropped_out"].to_numpy()
            method = scipy.stats.MonteCarloMethod(n_resamples=4999, rng=np.random.default_rng(seed))
            both = np.column_stack([left, counts["placed"] - left])
            testable = len(both) > 1 and both[:, 1].any()
            exact = len(both) == 2
            tests.append(
                scipy.stats.fisher_exact(both, method=None if exact else method).pvalue
                if testable
                else np.nan
            )
            rows = counts.reset_index(names="level").assign(
                share=left / counts["placed"].to_numpy()
            )
            rows.insert(0, "factor", name)
            tables.append(rows)
    need(data.info.between, "The study has no between-subjects factor.")
    need(tables, "The data holds nobody who dropped out after being given a cell.")
    for rows, p, adjusted in zip(tables, tests, holm(tests), strict=True):
        rows["p"], rows["p_holm"] = p, adjusted
    return pd.concat(tables, ignore_index=True)
