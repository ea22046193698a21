"""What the people who heard one scene say together: agreement's raw material, and consensus."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from earmark.analysis.dataset import Dataset
from earmark.analysis.intervals import Runs, depths, nearby_pairs, runs_of
from earmark.analysis.offers import Offers
from earmark.analysis.segments import SEGMENT, f_score
from earmark.analysis.stats import Ints, codes_of, need, positions, ratio


class Votes:
    """Votes for each class along each pool: one scene under one combination of `by`.

    `pools` has a row a pool, in which `asked[row[pool], code]` people were asked about a class.
    `pieces` are keyed by pool and class: `people` were asked about each, `active` of them marked
    it, and `true` says whether the truth did. Of a person's answers in a pool, the first that asked
    for a class counts.
    """

    def __init__(self, data: Dataset, by: Sequence[str] = ()) -> None:
        key = ["stimulus", *by]
        trials = data.analysed.sort_values("position", kind="stable")
        need(len(trials), "No completed participant has an annotation trial.")
        pool, labels = codes_of(trials, key), data.labels
        self.classes = size = max(len(labels), 1)
        self.pools = trials.drop_duplicates(key)[[*key, "duration"]].reset_index(drop=True)
        self.pools["people"] = trials["participant"].groupby(pool).nunique().to_numpy()
        offers = Offers(trials, labels)
        offers.drop_repeats(codes_of(trials, ["participant", *key]))
        row, asked = offers.counts(pool)
        self.asked, self.row = asked, row

        regions = data.regions_of(trials)
        trial, code = regions["trial"].to_numpy(), positions(regions["label"], labels)
        marked = depths(runs_of(regions, trial * size + code).take(offers.asked(trial, code)))[0]
        pooled = pool[marked.key // size] * size + marked.key % size
        events = self.pools[["stimulus"]].reset_index(names="pool")
        events = events.merge(data.events[["stimulus", "onset", "offset", "label"]])
        where, code = events["pool"].to_numpy(), positions(events["label"], labels)
        true = runs_of(events, where * size + code).take(asked[row[where], code] > 0)
        self.pieces, depth = depths(marked._replace(key=pooled), true)
        self.active, self.true = depth[0], depth[1] > 0
        self.pool = self.pieces.key // size
        self.people = asked[row[self.pool], self.pieces.key % size]


def consensus(data: Dataset, share: float = 0.5) -> pd.DataFrame:
    """The regions that `share` or more of those asked about them marked, less the disputed ones."""
    regions = voted(data, share)
    return regions.drop(index=regions.index[regions.pop("disputed")]).reset_index(drop=True)


def voted(data: Dataset, share: float = 0.5) -> pd.DataFrame:
    """The regions that won a vote, where a tie is active, and whether each is `disputed`."""
    votes = Votes(data)
    won = votes.active >= np.maximum(share * votes.people - 1e-9, 1)
    runs: Runs = votes.pieces.take(won)
    starts = np.ones(len(runs.key), dtype=bool)
    starts[1:] = (runs.key[1:] != runs.key[:-1]) | (runs.first[1:] != runs.stop[:-1])
    region, first = np.cumsum(starts) - 1, runs.take(starts)
    length = np.bincount(region, runs.length)
    support = np.bincount(region, runs.length * (votes.active / votes.people)[won]) / length
    pools = votes.pools.iloc[first.key // votes.classes]
    onset, offset = (np.round(at * SEGMENT, 6) for at in (first.first, first.first + length))
    table = {
        "stimulus": pools["stimulus"].to_numpy(),
        "onset": onset,
        "offset": np.maximum(onset, np.fmin(offset, pools["duration"].to_numpy())),
        "label": np.array(data.labels, dtype=object)[first.key % votes.classes],
        "support": support,
        "annotators": votes.people[won][starts],
    }
    regions = pd.DataFrame(table).sort_values(["stimulus", "onset"], ignore_index=True)
    return regions.assign(disputed=regions.index.isin(_disputed(data, regions)))


def _disputed(data: Dataset, regions: pd.DataFrame) -> Ints:
    """Rows with no majority that share most of their span with another, which nobody heard as two.

    That is one sound on whose label people split evenly.
    """
    tied = regions[regions["support"] <= 0.5 + 1e-9]
    tied = tied.assign(trial=positions(tied["stimulus"], data.stimuli["stimulus"]))
    a, b = (tied.iloc[rows].reset_index() for rows in nearby_pairs(tied, tied, 0))
    start, end = np.maximum(a["onset"], b["onset"]), np.minimum(a["offset"], b["offset"])
    whole = np.maximum(a["offset"], b["offset"]) - np.minimum(a["onset"], b["onset"])
    pairs = a[["index", "stimulus", "label"]].assign(other=b["label"], start=start, end=end)
    pairs = pairs[(end - start >= whole / 2) & (a["label"] != b["label"])].reset_index(names="pair")

    def markers(label: str) -> pd.DataFrame:
        answers = data.regions[["participant", "stimulus", "onset", "offset", "label"]]
        marks = pairs.merge(answers.rename(columns={"label": label}))
        inside = (marks["onset"] < marks["end"]) & (marks["offset"] > marks["start"])
        return pd.DataFrame(marks.loc[inside, ["pair", "participant"]])

    heard_as_two = pairs["pair"].isin(markers("label").merge(markers("other"))["pair"])
    return np.array(pairs["index"][~heard_as_two], dtype=np.int64)


def vote_curve(data: Dataset) -> pd.DataFrame:
    """Segment scores of a vote among k people of one cell, and what that costs.

    Counts are exact expectations over every way to choose the k people, so nothing is sampled.
    Where fewer than k heard a scene, they all vote, so every k is scored on the same scenes.
    """
    votes = Votes(data, list(data.info.factors))
    known = votes.pools["stimulus"].isin(data.with_truth).to_numpy()
    need(known.any(), "The recordings have no truth to score a vote against.")
    most = int(votes.pools["people"][known].median())
    need(most > 1, "Most scenes have one annotator in a cell.")
    pieces = pd.DataFrame(
        {"people": votes.people, "active": votes.active, "true": votes.true}
    ).assign(length=votes.pieces.length)[known[votes.pool]]
    kinds = pieces.groupby(["people", "active", "true"], as_index=False)[["length"]].sum()
    people, active, true, length = (kinds[column].to_numpy() for column in kinds.columns)
    sizes = np.unique(np.r_[np.arange(1, min(most, 30) + 1), np.linspace(1, most, 4).astype(int)])
    voters = np.minimum(sizes[:, None], people)
    wins = scipy.stats.hypergeom.sf((voters - 1) // 2, people, active, voters)
    hits, given, actual = wins @ (length * true), wins @ length, (length * true).sum()
    trials = data.analysed
    pay = np.nan if data.info.reward is None else data.info.reward
    return pd.DataFrame(
        {
            "annotators": sizes,
            "precision": ratio(hits, given),
            "recall": ratio(hits, actual),
            "f": f_score(pd.Series(hits), actual, given),
            "minutes_per_scene": sizes * trials["seconds"].mean() / 60,
            "cost_per_scene": sizes * pay * trials["participant"].nunique() / len(trials),
        }
    )
