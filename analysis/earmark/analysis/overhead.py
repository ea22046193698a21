"""Interaction overhead: the seconds that a person takes to verify a second of audio."""

import json
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np
import pandas as pd

from earmark.analysis.stats import Floats
from earmark.search.listener import SHORTEST_LISTEN

POINTS = 100


class _Coverage:
    """A union of spans. `edges` has each part's start and end, in ascending order."""

    def __init__(self) -> None:
        self.edges: list[float] = []

    def add(self, start: float, end: float) -> list[tuple[float, float]]:
        """Cover a span, and give the parts of it that are new."""
        first, last = bisect_left(self.edges, start), bisect_right(self.edges, end)
        # After an odd number of edges, a time is inside a part already.
        opens = [] if first % 2 else [start]
        closes = [] if last % 2 else [end]
        gaps = [*opens, *self.edges[first:last], *closes]
        self.edges[first:last] = [*opens, *closes]
        return [(a, b) for a, b in zip(gaps[::2], gaps[1::2], strict=True) if a < b]


def _gains(log: pd.DataFrame) -> Iterator[tuple[float, float, float]]:
    """(from, to, seconds of audio newly verified meanwhile), on the trial's clock."""
    covered, before = _Coverage(), 0.0
    events = log[log["type"].isin(["pause", "accept", "reject"]) & (log["end"] > log["start"])]
    for t, kind, start, end, text in events.sort_values("t", kind="stable")[
        ["t", "type", "start", "end", "detail"]
    ].itertuples(index=False):
        detail = json.loads(text or "{}")
        if kind != "pause":
            new = covered.add(start, end)
            # As for the oracle: a suggestion costs a second at least, and then the whole target.
            short = max(0, SHORTEST_LISTEN - (end - start)) if new else 0
            new += covered.add(detail.get("onset", start), detail.get("offset", end))
            yield before, t, short + sum(b - a for a, b in new)
        elif "suggestion" in detail:
            continue
        else:
            rate = detail.get("rate") or 1
            for a, b in covered.add(start, end):
                yield t - (end - a) / rate, t - (end - b) / rate, b - a
        before = t


def time_taken(log: pd.DataFrame) -> tuple[float, Floats, Floats]:
    """The seconds of audio verified, evenly spaced amounts of it, and the time taken for each."""
    gains = np.array([gain for gain in _gains(log) if gain[2] > 0]).reshape(-1, 3)
    if not len(gains):
        return 0.0, np.empty(0), np.empty(0)
    totals = gains[:, 2].cumsum()
    amounts = (np.arange(POINTS) + 0.5) / POINTS * totals[-1]
    during = np.searchsorted(totals, amounts)
    began, ended, gained = gains[during].T
    return float(totals[-1]), amounts, ended - (totals[during] - amounts) / gained * (ended - began)


def overhead_of(log: pd.DataFrame) -> tuple[float, float]:
    """One search's seconds of audio verified, and the slope of time taken against them.

    Audio is verified when it is first played by hand, or when a suggestion of it is answered.
    Context and replays add time but no audio. The slope is fitted to evenly spaced amounts.
    """
    verified, amounts, times = time_taken(log)
    return verified, float(np.polyfit(amounts, times, 1)[0]) if verified else math.nan
