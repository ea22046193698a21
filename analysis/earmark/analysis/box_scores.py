"""The scores of a dataset's time-frequency boxes, by the rule that scores one trial."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from earmark.analysis.boxes import Comparison, Region
from earmark.analysis.dataset import Dataset
from earmark.analysis.scores import Scoring
from earmark.analysis.segments import f_score
from earmark.analysis.stats import codes_of, ratio
from earmark.formats.regions import BAND, REGION

SHOWN = ["shown_low_hz", "shown_high_hz"]
COUNTS = ["box_true", "box_banded", "box_given", "box_matched", "box_hits", "box_total_iou"]
RATES = ["box_overlap", "box_f", "box_precision", "box_recall", "mean_iou"]
_NO_BAND = (np.nan, np.nan)
_OF_A_PAIR = ["trial", "label", "iou", "bandwidth_hz", "low_error_hz", "high_error_hz"]


def has_boxes(data: Dataset) -> bool:
    """Whether any analysed trial asked for boxes, or was answered with one."""
    asked = data.analysed.filter(SHOWN).notna().to_numpy().any()
    return bool(asked or data.regions["low_hz"].notna().any())


def with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    true, given, hits = counts["box_true"], counts["box_given"], counts["box_hits"]
    return counts.assign(
        box_overlap=f_score(counts["box_total_iou"], true, given),
        box_f=f_score(hits, true, given),
        box_precision=ratio(hits, given),
        box_recall=ratio(hits, true),
        mean_iou=ratio(counts["box_total_iou"], counts["box_matched"]),
    )


class BoxScoring:
    """Those of a `Scoring`'s trials that asked for boxes."""

    def __init__(self, scoring: Scoring) -> None:
        self.scoring, self.data = scoring, scoring.data

    @cached_property
    def _shown(self) -> pd.DataFrame:
        """The picture's range, for each trial that asked for boxes."""
        trials, given = self.scoring.trials, self.scoring.given
        shown = trials.reindex(columns=SHOWN).dropna()
        if shown.empty:
            # An import does not say. Its conditions in which anyone drew a box asked for them.
            cell = codes_of(trials, list(self.data.info.factors))
            asked = np.isin(cell, cell[given["trial"][given["low_hz"].notna()]])
            highest = pd.concat([given["high_hz"], self.data.events["high_hz"]]).max()
            shown = pd.DataFrame({SHOWN[0]: 0.0, SHOWN[1]: highest}, trials.index[asked])
        return shown

    @cached_property
    def _comparisons(self) -> dict[int, Comparison]:
        truth = self.scoring.truth
        events = self.data.events.iloc[truth["row"]].assign(trial=truth["trial"].to_numpy())
        true, given = _by_trial(events), _by_trial(self.scoring.given)
        return {
            trial: Comparison(true[trial], given[trial], (low, high))
            for trial, low, high in self._shown.itertuples()
        }

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The rows of `Scoring.trials`, with COUNTS and RATES."""
        rows = [
            (
                len(one.truth),
                sum(event.band is not None for event in one.truth),
                len(one.answer),
                len(one.pairs),
                one.hits,
                one.total_iou,
            )
            for one in self._comparisons.values()
        ]
        counts = pd.DataFrame(rows, self._shown.index, COUNTS).apply(pd.to_numeric)
        return with_rates(self.scoring.trials.join(counts, how="inner"))

    def by(self, columns: str | Sequence[str] = ()) -> pd.DataFrame:
        """Counts pooled over all trials, or by columns of `trials`, and the scores from them."""
        keys = [columns] if isinstance(columns, str) else list(columns)
        grouped = self.trials.groupby(keys or np.zeros(len(self.trials)))
        pooled = grouped[COUNTS].sum()
        pooled.insert(0, "trials", grouped.size())
        return self.data.in_order(with_rates(pooled).reset_index(drop=not keys))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each matched box's IoU, and how far its edges lie above those of its event's band."""
        rows = []
        for trial, one in self._comparisons.items():
            for event, region in one.pairs:
                true, given = one.truth[event], one.answer[region]
                low, high = true.band or _NO_BAND
                drawn = given.band or _NO_BAND
                hertz = high - low, drawn[0] - low, drawn[1] - high
                rows.append((trial, true.label, one.ious[event, region], *hertz))
        return pd.DataFrame(rows, columns=_OF_A_PAIR)


def _by_trial(regions: pd.DataFrame) -> dict[int, list[Region]]:
    found: dict[int, list[Region]] = defaultdict(list)
    for region in regions[["trial", *REGION, *BAND]].to_dict("records"):
        found[region["trial"]].append(region)
    return found
