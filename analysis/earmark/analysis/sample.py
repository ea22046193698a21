"""Who came, who left and who is analysed."""

from itertools import product
from math import prod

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
_WAYS = {"dropped_out": "dropped out", "excluded": "was excluded"}
MAX_LISTED_CELLS = 1000


def flow(data: Dataset) -> pd.DataFrame:
    """From arrivals to analysed: each way out, its rule, and how many people remain."""
    people = data.participants
    rows = [("Arrived", "", len(people), len(people))]
    for status in dict.fromkeys([*EXITS, *people["status"]]):
        gone = people[people["status"] == status] if status != "completed" else people[:0]
        rules = gone["reason"]
        if status == "lapsed":
            at = ("at " + gone["step"]).where(gone["step"] != "", "")
            rules = (at + ": " + rules).str.strip(": ")
        for rule, count in sorted(rules.value_counts().items()):
            # A surplus person with a reason lost their place in some other way.
            stage = "Left without a place" if status == "surplus" and rule else EXITS.get(status)
            rows.append((stage or status, str(rule), count, rows[-1][3] - count))
    rows.append(("Analysed", "", len(data.people), len(data.people)))
    return pd.DataFrame(rows, columns=["stage", "rule", "people", "remaining"])


def balance(data: Dataset) -> pd.DataFrame:
    """For each between-subjects cell, how many were placed in it and what became of them all.

    Empty cells are listed too, unless there are more cells than any design has.
    """
    factors = data.info.between
    need(factors, "The study has no between-subjects factor.")
    people, keys = data.participants, list(factors)
    placed = (people[keys] != "").any(axis=1) | people["status"].isin(["completed", "surplus"])
    table = _outcomes(people[placed]).groupby([people[key] for key in keys]).sum()
    if prod(map(len, factors.values())) <= MAX_LISTED_CELLS:
        cells = pd.DataFrame(product(*factors.values()), columns=keys).set_index(keys)
        table = table.reindex(cells.index.union(table.index), fill_value=0)
    table = data.in_order(table.reset_index())
    planned = data.info.participants_per_cell
    return table.assign(planned=planned * (table[keys] != "").all(axis=1)) if planned else table


def _outcomes(people: pd.DataFrame) -> pd.DataFrame:
    """`placed` is the sum of the other columns."""
    status = people["status"]
    outcomes = {
        "active": status == "active",
        "dropped_out": status.isin(["lapsed", "withdrawn", "declined"]),
        "excluded": status.isin(["excluded", "screened_out"]),
        "analysed": status == "completed",
    }
    table = pd.DataFrame(outcomes).astype(int)
    table.insert(3, "surplus", 1 - table.sum(axis=1))
    table.insert(0, "placed", 1)
    return table


def dropout(data: Dataset, seed: int = 0, way: str = "dropped_out") -> pd.DataFrame:
    """Drop-out at each level among people no longer active, with Fisher's test of each factor.

    `way` may also be "excluded".
    """
    people = data.participants[data.participants["status"] != "active"]
    outcomes = _outcomes(people)[["placed", way]]
    tables, tests = [], []
    for name, levels in data.info.between.items():
        counts = outcomes.groupby(people[name]).sum()
        counts = counts.loc[[level for level in levels if level in counts.index]]
        if counts[way].sum():
            left = counts[way].to_numpy()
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
    need(tables, f"The data holds nobody who {_WAYS[way]} after being given a cell.")
    for rows, p, adjusted in zip(tables, tests, holm(tests), strict=True):
        rows["p"], rows["p_holm"] = p, adjusted
    return pd.concat(tables, ignore_index=True)
