"""Which labels each trial offered. Nobody is scored on a label that they could not give."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.segments import is_asked
from earmark.analysis.stats import Ints
from earmark.analysis.tag_answers import read_labels

BY_CHANCE = 0.01


def offered_labels(text: str) -> frozenset[str]:
    """From a cell of the trials' `labels`."""
    return frozenset(read_labels(text, "trials, column 'labels'"))


class Offers:
    """`asks[number[trial], code]` says whether a row of `trials` asked for `labels[code]`."""

    def __init__(self, trials: pd.DataFrame, labels: Sequence[str]) -> None:
        self.number: Ints
        self.number, texts = pd.factorize(trials["labels"])
        self.asks = np.zeros((len(texts), len(labels)), dtype=bool)
        for row, offered in zip(self.asks, map(offered_labels, texts), strict=True):
            row[:] = [is_asked(label, offered) for label in labels]

    def asked(self, trial: Any, code: Any) -> Any:
        return self.asks[self.number[trial], code]

    def drop_repeats(self, group: Ints) -> None:
        """Make each trial ask only for what the earlier trials of its group did not."""
        repeated = np.flatnonzero(np.bincount(group)[group] > 1)
        rows, earlier = list(self.asks), dict[int, tuple[int, ...]]()
        numbers: dict[tuple[int, ...], int] = {}
        for trial in repeated:
            before = earlier.get(group[trial], ())
            earlier[group[trial]] = history = (*before, self.number[trial])
            if history not in numbers:
                numbers[history] = len(rows)
                rows.append(self.asks[history[-1]] & ~self.asks[list(before)].any(axis=0))
            self.number[trial] = numbers[history]
        self.asks = np.array(rows)

    def counts(self, group: Ints) -> tuple[Ints, Ints]:
        """`table[row[g], code]` of group g's trials asked for a label. Like groups share a row."""
        mixes = pd.Series(self.number).sort_values().groupby(pd.Series(group)).agg(tuple)
        row, distinct = pd.factorize(mixes)
        table = np.zeros((len(distinct), self.asks.shape[1]), dtype=np.int64)
        for counts, mix in zip(table, distinct, strict=True):
            offers, trials = np.unique(mix, return_counts=True)
            counts[:] = trials @ self.asks[offers]
        return row, table


def never_used(trials: pd.DataFrame, regions: pd.DataFrame, events: pd.DataFrame) -> dict[str, Any]:
    """For each level of `task`, the labels that it never gave, where that cannot be chance.

    `regions` has each region's `trial`, a row of `trials`.
    """
    given = regions[["trial", "label"]].drop_duplicates().assign(given=1)
    used = set(zip(trials["task"].to_numpy()[given["trial"]], given["label"], strict=True))
    chances = trials[["stimulus", "task"]].reset_index(names="trial")
    chances = chances.merge(events[["stimulus", "label"]].drop_duplicates()).merge(given, "left")
    found = defaultdict(list)
    for label, of_label in chances.groupby("label"):
        givers = of_label["given"][[(level, label) in used for level in of_label["task"]]]
        missed = 1 - givers.count() / (len(givers) + 1)
        for level, count in of_label["task"].value_counts().items():
            if (level, label) not in used and missed**count < BY_CHANCE:
                found[str(level)].append(str(label))
    return found
