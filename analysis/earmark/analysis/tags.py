"""Labels for whole clips: what was said of each, against the truth, and how long it took."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.analysis.conditions import one_task_a_condition
from earmark.analysis.dataset import TRIAL_KEY, Dataset
from earmark.analysis.offers import Offers
from earmark.analysis.schema import conform
from earmark.analysis.segments import f_score
from earmark.analysis.stats import need, positions, ratio
from earmark.analysis.tag_answers import ANSWERS, TRUE_LABELS, read_labels
from earmark.base import EarmarkError

YES, NO, NOT_SURE, UNANSWERED, UNASKED = range(5)
"""What `Tags.said` holds: a place in `ANSWERS`, or that the trial did not offer the label."""
COUNTS = ["clip_hits", "clip_true", "clip_given", "clip_right", "clip_asked"]
RATES = ["clip_precision", "clip_recall", "clip_f", "clip_accuracy", "clip_false_share"]
_COLUMNS = [*TRIAL_KEY, "label", "answer", "confidence", "seconds"]

Flags = NDArray[np.bool_]


def with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Each rate is NaN where it would divide by nothing."""
    hits, true, given, right, asked = (counts[name] for name in COUNTS)
    return counts.assign(
        clip_precision=ratio(hits, given),
        clip_recall=ratio(hits, true),
        clip_f=f_score(hits, true, given),
        clip_accuracy=ratio(right, asked),
        clip_false_share=ratio(given - hits, asked - true),
    )


def true_labels(data: Dataset) -> dict[str, set[str]]:
    """The labels of each stimulus whose truth is known, be it strong or weak."""
    known: dict[str, set[str]] = {stimulus: set() for stimulus in data.with_truth}
    for stimulus, label in data.events[["stimulus", "label"]].drop_duplicates().to_numpy():
        known[stimulus].add(label)
    if TRUE_LABELS in data.stimuli:
        weak = data.stimuli[["stimulus", TRUE_LABELS]].dropna().to_numpy()
        known = {stimulus: set(read_labels(str(text))) for stimulus, text in weak if text} | known
    return known


class Tags:
    """The analysed `tag` trials. Where a condition marked regions instead, those count as tags.

    `said` and `true` have a row for each of `trials`, and a column for each of `labels`.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.trials = one_task_a_condition(data, "tag", among=("tag", "annotate"))
        need((self.trials["task_type"] == "tag").any(), "No completed participant tagged a clip.")
        self.from_regions: Flags = (self.trials["task_type"] == "annotate").to_numpy()
        self.rows = self._rows()
        """The rows of tags.csv for `trials`, with the `trial` of each."""
        self.truth = true_labels(data)
        seen = set(self.rows["label"]).union(*self.truth.values())
        self.labels = list(dict.fromkeys([*data.labels, *sorted(seen)]))
        self.said = self._said()
        self.known: Flags = self.trials["stimulus"].isin(self.truth).to_numpy()

    def _rows(self) -> pd.DataFrame:
        rows = self.data.extra.get("tags", pd.DataFrame())
        if rows.empty:
            rows = self.trials[TRIAL_KEY].head(0).assign(label="", answer="")
        if lacking := [name for name in _COLUMNS[:-2] if name not in rows]:
            raise EarmarkError(f"The table tags has no column {lacking[0]!r}.")
        # A column with no value in it has lost its kind.
        rows = conform("tags", rows.reindex(columns=_COLUMNS), ["label", "answer"])
        for name in _COLUMNS[-2:]:
            rows[name] = pd.to_numeric(rows[name], errors="coerce")
        if wrong := set(rows["answer"]) - set(ANSWERS):
            raise EarmarkError(
                f"The table tags has the answer {min(wrong)[:40]!r}. Use yes, no or not sure."
            )
        return rows.merge(self.trials[TRIAL_KEY].reset_index(names="trial"))

    def _said(self) -> NDArray[np.int8]:
        # A label that was left alone is a no, unless the time ran out first.
        untouched = np.where(self.trials["timed_out"], UNANSWERED, NO).astype(np.int8)
        said = np.repeat(untouched[:, None], len(self.labels), axis=1)
        regions = self.data.regions_of(self.trials)
        said[regions["trial"], positions(regions["label"], self.labels)] = YES
        code = positions(self.rows["label"], self.labels)
        said[self.rows["trial"], code] = positions(self.rows["answer"], ANSWERS)
        offers = Offers(self.trials, self.labels)
        said[~offers.asks[offers.number]] = UNASKED
        return said

    @cached_property
    def true(self) -> Flags:
        """Only for labels that the trial asked about."""
        trial, stimuli = pd.factorize(self.trials["stimulus"])
        code = {label: number for number, label in enumerate(self.labels)}
        true = np.zeros((len(stimuli), len(self.labels)), dtype=bool)
        for row, stimulus in zip(true, stimuli, strict=True):
            row[[code[label] for label in self.truth.get(stimulus, ())]] = True
        return np.asarray(true[trial] & (self.said != UNASKED))

    def _counts(self, axis: int, chosen: Flags) -> dict[str, NDArray[np.int64]]:
        """COUNTS of these trials: for each of them with axis 1, and for each label with axis 0."""
        need(chosen.any(), "The recordings have no truth to score against.")
        said, true = self.said[chosen], self.true[chosen]
        given = said == YES
        # Regions say no by silence, even when time runs out, and so does a list of tags.
        right = np.where(true, given, np.isin(said, (NO, UNANSWERED)))
        tallies = (given & true, true, given, right, said != UNASKED)
        return {name: tally.sum(axis) for name, tally in zip(COUNTS, tallies, strict=True)}

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The trials that have a truth, with their counts and scores.

        With nothing to find, silence has no F and the least slip scores 0, so neither is counted.
        """
        counted = self.trials[self.known].assign(**self._counts(1, self.known))
        table = with_rates(counted).reset_index(drop=True)
        table.loc[table["clip_true"] == 0, ["clip_f", "clip_precision"]] = np.nan
        return table

    def by(self, columns: Sequence[str] = ()) -> pd.DataFrame:
        """Counts pooled over all scored trials, or by columns of theirs, and the scores."""
        grouped = self.scored.groupby(list(columns) or np.zeros(len(self.scored)))
        pooled = grouped[COUNTS].sum()
        pooled.insert(0, "trials", grouped.size())
        pooled.insert(0, "people", grouped["participant"].nunique())
        return self.data.in_order(with_rates(pooled).reset_index(drop=not columns))

    def by_class(self, chosen: Flags | None = None) -> pd.DataFrame:
        """Scores for each label that was true or given, over all trials or the `chosen` ones."""
        counts = self._counts(0, self.known if chosen is None else self.known & chosen)
        table = with_rates(pd.DataFrame({"label": self.labels, **counts}))
        return table[table["clip_true"] + table["clip_given"] > 0].reset_index(drop=True)

    @cached_property
    def timed(self) -> pd.DataFrame:
        """The trials, with the time that it would take at their pace to ask about every label.

        A trial that asked about 2 of the 10 labels in use gives a fifth of a complete set.
        """
        asked = self.said != UNASKED
        share = asked.sum(axis=1) / asked.any(axis=0).sum()
        return self.trials.assign(
            set_share=share,
            set_seconds=self.trials["seconds"] / share,
            log_set_seconds=self.trials["log_seconds"] - np.log(share),
        )

    def judged(self) -> pd.DataFrame:
        """`rows` for the clips that have a truth, with whether each label was `true`."""
        rows = self.rows[self.known[self.rows["trial"]]]
        return rows.assign(true=self.true[rows["trial"], positions(rows["label"], self.labels)])

    def confusions(self) -> pd.DataFrame:
        """Each pair of a true and a given label, in the trials that have just one of each."""
        given = self.said == YES
        single = (self.true.sum(axis=1) == 1) & (given.sum(axis=1) == 1)
        names = np.array(self.labels, dtype=object)
        pairs = {"truth": self.true[single].argmax(axis=1), "answer": given[single].argmax(axis=1)}
        table = pd.DataFrame({side: names[codes] for side, codes in pairs.items()})
        return table.value_counts().reset_index(name="trials")
