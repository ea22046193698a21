"""The loudness paper's filter, which ties a region to the one event that it is about."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import need, positions

TOLERANCE = 1.0
_KNOWN: WeakKeyDictionary[Dataset, pd.DataFrame] = WeakKeyDictionary()


def sole_events(data: Dataset) -> pd.DataFrame:
    """The true events that are the only one of their class in their scene."""
    return data.events.drop_duplicates(["stimulus", "label"], keep=False)


def matched_regions(data: Dataset) -> pd.DataFrame:
    """The analysed regions with their factors, their event's columns, and whether they `matched`.

    A region matches if its class comes once in the truth and once in the answer, and one of its
    ends is within 1 s of the event's. In a scene with no truth, only the answer's rule applies.
    """
    if data not in _KNOWN:
        columns = ["trial", "participant", "stimulus", "onset", "offset", "label", "proximity"]
        regions = data.regions[columns]
        factors = {f: data.analysed[f].to_numpy()[regions["trial"]] for f in data.info.factors}
        events = sole_events(data)[["stimulus", "label", "onset", "offset", "eslr_f", "eslr_l"]]
        table = regions.assign(**factors).merge(
            events, on=["stimulus", "label"], how="left", suffixes=("", "_true")
        )
        gaps = [(table[f"{end}_true"] - table[end]).abs() for end in ("onset", "offset")]
        aligned = (np.fmin(gaps[0], gaps[1]) <= TOLERANCE) | ~table["stimulus"].isin(
            data.with_truth
        )
        alone = ~table.duplicated(["trial", "label"], keep=False)
        asked = data.offers.asked(table["trial"].to_numpy(), positions(table["label"], data.labels))
        _KNOWN[data] = table.assign(asked=asked, matched=aligned & alone & asked)
    return _KNOWN[data].copy()


def judgements(data: Dataset) -> pd.DataFrame:
    """The matched regions that were called near or far, with `near` as 1 or 0."""
    regions = matched_regions(data)
    regions = regions[regions["matched"] & regions["proximity"].isin(["near", "far"])]
    need(len(regions), "Nobody labelled an identifiable event as near or far.")
    return regions.assign(near=(regions["proximity"] == "near").astype(float))
