"""Segment and event scores, as sed_eval defines them, and the intersection-based F."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from earmark.analysis.dataset import Dataset
from earmark.analysis.intervals import Runs, covered_share, depths, expand, nearby_pairs, runs_of
from earmark.analysis.offers import Offers
from earmark.analysis.segments import SEGMENT, f_score, segment_counts
from earmark.analysis.stats import Floats, Ints, need, positions, ratio

COLLAR = 0.2
OFFSET_SHARE = 0.2
INTERSECTION = 0.5
NO_EVENT, MISSED = "(no event)", "(missed)"
KINDS = ("segment", "event")
COUNTS = [f"{kind}_{n}" for kind in KINDS for n in ("hits", "true", "given", "substituted")]
COUNTS += ["intersection_hits", "intersection_false"]
RATES = [f"{kind}_{n}" for kind in KINDS for n in ("precision", "recall", "f", "error_rate")]


def with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Add precision, recall, F and error rate; each is NaN where it would divide by nothing."""
    rates = {}
    for kind in KINDS:
        hits, true, given, swapped = (counts[c] for c in COUNTS if c.startswith(kind))
        rates[f"{kind}_precision"] = ratio(hits, given)
        rates[f"{kind}_recall"] = ratio(hits, true)
        rates[f"{kind}_f"] = f_score(hits, true, given)
        rates[f"{kind}_error_rate"] = ratio(true + given - 2 * hits - swapped, true)
    found, stray = counts["intersection_hits"], counts["intersection_false"]
    return counts.assign(
        **rates, intersection_f=f_score(found, counts["event_true"], found + stray)
    )


@dataclass
class Scoring:
    """A dataset's analysed trials against their truth. Each table is computed on first use."""

    data: Dataset
    segment: float = SEGMENT
    collar: float = COLLAR
    offset_share: float = OFFSET_SHARE
    of: pd.DataFrame | None = None
    """Other trials to score, in place of the analysed ones."""

    @cached_property
    def _trials(self) -> pd.DataFrame:
        trials = self.data.analysed if self.of is None else self.of
        need(len(trials), "No completed participant has an annotation trial.")
        trials = trials[trials["stimulus"].isin(self.data.with_truth)].reset_index(drop=True)
        need(len(trials), "The recordings have no truth to score against.")
        return trials

    @cached_property
    def given(self) -> pd.DataFrame:
        """The scored regions, with `trial` (a row of `trials`) and `code` (a place in labels)."""
        whole = self.of is None and len(self._trials) == len(self.data.analysed)
        regions = self.data.regions if whole else self.data.regions_of(self._trials)
        return regions.assign(code=positions(regions["label"], self.data.labels))

    @cached_property
    def truth(self) -> pd.DataFrame:
        """Each trial's copy of the true events that it asked for; `row` is a row of `events`."""
        events, names = self.data.events, pd.Index(self.data.stimuli["stimulus"])
        scene, met = (positions(table["stimulus"], names) for table in (events, self._trials))
        counts = np.bincount(scene, minlength=len(names))
        trial, place = expand((np.cumsum(counts) - counts)[met], counts[met])
        row = np.argsort(scene, kind="stable")[place]
        code = positions(events["label"], self.data.labels)
        asked = Offers(self._trials, self.data.labels).asked(trial, code[row])
        trial, row = trial[asked], row[asked]
        times = {column: events[column].to_numpy()[row] for column in ("onset", "offset")}
        return pd.DataFrame({"trial": trial, "row": row, "code": code[row], **times})

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row a trial: its factors, counts and scores, and false alarms if it had no event."""
        trials = with_rates(self._trials.assign(**self._counts[0]))
        marked = (trials["segment_given"] * self.segment).where(trials["segment_true"] == 0)
        return trials.assign(false_alarm_share=ratio(marked, trials["duration"]).clip(upper=1))

    def by(self, columns: str | Sequence[str] = ()) -> pd.DataFrame:
        """Counts pooled over all trials, or by columns of `trials`, and the scores from them."""
        keys = [columns] if isinstance(columns, str) else list(columns)
        grouped = self.trials.groupby(keys or np.zeros(len(self.trials)))
        pooled = grouped[COUNTS].sum()
        pooled.insert(0, "trials", grouped.size())
        pooled.insert(0, "people", grouped["participant"].nunique())
        pooled = with_rates(pooled).assign(median_seconds=grouped["seconds"].median())
        return self.data.in_order(pooled.reset_index(drop=not keys))

    def by_class(self) -> pd.DataFrame:
        """Scores within each class, where nothing counts as a substitution."""
        table = with_rates(pd.DataFrame({"label": self.data.labels, **self._counts[1]}))
        return table[table["event_true"] + table["event_given"] > 0].reset_index(drop=True)

    def confusion(self) -> pd.DataFrame:
        """Regions by true class (rows) and given class (columns), with misses and false alarms."""
        pairs, labels = self.confusions(), self.data.labels
        table = pairs.pivot_table("regions", "truth", "answer", "sum", fill_value=0)
        table = table.reindex([*labels, NO_EVENT], columns=[*labels, MISSED], fill_value=0)
        return table.rename_axis(index=None, columns=None).astype(int)

    def confusions(self) -> pd.DataFrame:
        """The cells of `confusion` that are not 0, a row each."""
        size, (event, region) = len(self.data.labels), self._overlaps
        true, given = self.truth["code"].to_numpy(), self.given["code"].to_numpy()
        meant = np.full(len(given), size)
        meant[region] = true[event]
        missed, labels = np.delete(true, event), self.data.labels
        answers = np.r_[given, np.full(len(missed), size)]
        pairs = {
            "truth": np.array([*labels, NO_EVENT], dtype=object)[np.r_[meant, missed]],
            "answer": np.array([*labels, MISSED], dtype=object)[answers],
        }
        return pd.DataFrame(pairs).value_counts().reset_index(name="regions")

    def deviations(self) -> pd.DataFrame:
        """Truth minus answer, in seconds, for each event's best region of the right class."""
        event, region = self._overlaps
        right = self.truth["code"].to_numpy()[event] == self.given["code"].to_numpy()[region]
        _, best = np.unique(event[right], return_index=True)
        truth, given = self.truth.iloc[event[right][best]], self.given.iloc[region[right][best]]
        late = {f"{c}_deviation": truth[c].to_numpy() - given[c] for c in ("onset", "offset")}
        return pd.DataFrame(given[["participant", "stimulus", "label"]].assign(**late))

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        return nearby_pairs(self.truth, self.given, self.collar)

    def _paired(self, column: str) -> tuple[Floats, Floats]:
        event, region = self._pairs
        return self.truth[column].to_numpy()[event], self.given[column].to_numpy()[region]

    @cached_property
    def _overlaps(self) -> tuple[Ints, Ints]:
        """Each region's event, best fit first: one of its class, else the one that it fits best."""
        onsets, offsets = self._paired("onset"), self._paired("offset")
        shared = np.minimum(*offsets) - np.maximum(*onsets)
        fit = ratio(shared, np.maximum(*offsets) - np.minimum(*onsets))
        order = np.argsort(-(fit + np.equal(*self._paired("code"))), kind="stable")
        order = order[shared[order] > 0]
        order = order[np.sort(np.unique(self._pairs[1][order], return_index=True)[1])]
        return self._pairs[0][order], self._pairs[1][order]

    def _match_events(self) -> tuple[Ints, Ints]:
        """The true events that were hit, and those that were hit under another label."""
        event, region = self._pairs
        (onset, start), (offset, end) = self._paired("onset"), self._paired("offset")
        allowed = np.maximum(self.collar, self.offset_share * (offset - onset))
        timely = (np.abs(onset - start) <= self.collar) & (np.abs(offset - end) <= allowed)
        hit = timely & np.equal(*self._paired("code"))
        edges = (event[hit].astype(np.int32), region[hit].astype(np.int32))
        graph = csr_array((np.ones(hit.sum()), edges), shape=(len(self.truth), len(self.given)))
        partner = maximum_bipartite_matching(graph, perm_type="column")
        spare = timely & (partner[event] < 0) & ~np.isin(region, partner)
        swapped, used = set(), set()
        for true, given in sorted(zip(event[spare].tolist(), region[spare].tolist(), strict=True)):
            if true not in swapped and given not in used:
                swapped.add(true)
                used.add(given)
        return np.flatnonzero(partner >= 0), np.array(sorted(swapped), dtype=np.int64)

    @cached_property
    def _counts(self) -> tuple[dict[str, Ints], dict[str, Ints]]:
        """COUNTS for each trial, and for each class."""
        size = max(len(self.data.labels), 1)
        true, given = ((t["trial"] * size + t["code"]).to_numpy() for t in (self.truth, self.given))
        runs = runs_of(self.truth, true, self.segment), runs_of(self.given, given, self.segment)
        hits, trues, givens = (
            (np.fromiter(counts, np.int64), list(counts.values()))
            for counts in segment_counts(runs[0].rows(), runs[1].rows())
        )
        pieces, (is_true, is_given) = depths(*runs)
        in_trial = Runs(pieces.key // size, pieces.first, pieces.stop)
        errors, both = depths(in_trial.take(is_given == 0), in_trial.take(is_true == 0))
        hit, swapped = self._match_events()
        # A region is right if the truth covers enough of it; an event is found if right regions do.
        right = covered_share(self.given, given, self.truth, true) >= INTERSECTION
        found = covered_share(self.truth, true, self.given[right], given[right]) >= INTERSECTION
        tallies: dict[str, tuple[Any, Any]] = {
            "segment_hits": hits,
            "segment_true": trues,
            "segment_given": givens,
            "segment_substituted": (errors.key * size, errors.length * both.min(axis=0)),
            "event_hits": (true[hit], None),
            "event_true": (true, None),
            "event_given": (given, None),
            "event_substituted": (true[swapped], None),
            "intersection_hits": (true[found], None),
            "intersection_false": (given[~right], None),
        }
        by_trial, by_class, classes = {}, {}, len(self.data.labels)
        for name, (key, weight) in tallies.items():
            by_trial[name] = np.bincount(key // size, weight, len(self._trials)).astype(np.int64)
            counted = np.bincount(key % size, weight, classes).astype(np.int64)
            by_class[name] = 0 * counted if name.endswith("substituted") else counted
        return by_trial, by_class
