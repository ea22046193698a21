"""People who stand out from those who did the same work. Nobody is excluded for it."""

from dataclasses import replace

import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import need
from earmark.analysis.votes import consensus

OUTLYING = 3.5
MIN_PEOPLE = 5


def against_consensus(data: Dataset) -> Scoring:
    """Scores with the majority's regions standing in for the truth."""
    return Scoring(data.replace(replace(data.info, has_truth=True), events=consensus(data)))


def standouts(scoring: Scoring) -> pd.DataFrame:
    """A row a person, worst first, with the `flags` that their work raises."""
    trials, keys = scoring.trials, ["stimulus", *scoring.data.info.factors]
    measures = trials[["segment_f", "log_seconds"]]
    # A thin cell gives no fair comparison, so there the whole scene is the yardstick.
    peers, everyone = (measures.groupby([trials[k] for k in by]) for by in (keys, keys[:1]))
    typical = peers.transform("median").where(peers.transform("count") >= 3)
    typical = typical.fillna(everyone.transform("median").where(everyone.transform("count") >= 3))
    gaps = (measures - typical).groupby(trials["participant"]).mean()
    need(
        gaps["segment_f"].count() >= MIN_PEOPLE,
        f"It takes {MIN_PEOPLE} people, and three on a scene, to say who stands out.",
    )
    # The floor keeps a crowd of near-perfect people from making a small slip look extreme.
    z = (gaps - gaps.median()) / (1.4826 * (gaps - gaps.median()).abs().median()).clip(lower=0.03)
    person = trials.assign(
        empty=(trials["event_given"] == 0) & (trials["event_true"] > 0),
        rushed=trials["seconds"] < trials["duration"].where(trials["duration"] <= 60),
        unheard=trials["heard"] < 0.5,
    ).groupby("participant")
    flags = pd.DataFrame(
        {
            "far below peers": z["segment_f"] < -OUTLYING,
            "much faster than peers": z["log_seconds"] < -OUTLYING,
            "mostly empty answers": person["empty"].mean() > 0.5,
            "mostly quicker than the audio": person["rushed"].mean() > 0.5,
            "mostly unheard": person["unheard"].mean() > 0.5,
        }
    )
    table = pd.DataFrame(
        {
            "trials": person.size(),
            "mean_f": person["segment_f"].mean(),
            "f_against_peers": gaps["segment_f"],
            "z": z["segment_f"],
            "median_seconds": person["seconds"].median(),
            "flags": ["; ".join(flags.columns[row]) for row in flags.to_numpy()],
        }
    )
    return table.reset_index().sort_values("z", kind="stable", ignore_index=True)
