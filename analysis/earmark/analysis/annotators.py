"""People who stand out from those who did the same work. Nobody is excluded for it."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd

from earmark.analysis import flags
from earmark.analysis.dataset import Dataset
from earmark.analysis.flags import Flag
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import codes_of, need
from earmark.analysis.votes import consensus

OUTLYING = 3.5
MIN_PEOPLE = 5
_OF_FLAGS = ["task_type", "role", "seconds", "duration", "heard", "score", "timed_out"]


def against_consensus(data: Dataset) -> Scoring:
    """Scores with the majority's regions standing in for the truth."""
    return Scoring(data.replace(replace(data.info, has_truth=True), events=consensus(data)))


def flagged(data: Dataset) -> pd.Series[Any]:
    """Each analysed person's list of flags, by the rules that the console uses."""
    people, trials = data.people.set_index("participant"), data.trials
    trials = trials[(trials["role"] != "practice") & trials["participant"].isin(people.index)]
    raised = pd.Series(_trial_flags(data, trials), trials["participant"], dtype=int)
    bits = raised.groupby(level=0).agg(lambda own: int(flags.of_person(own.tolist())))
    # An import has no whole time, and its people may have done more trials or fewer.
    seconds = people["seconds"]
    if seconds.isna().all():
        seconds = trials.groupby("participant")["seconds"].mean().reindex(people.index)
    cells = seconds.groupby(codes_of(people, list(data.info.between)))
    fast = seconds < cells.transform(lambda own: flags.fast_below(own.dropna()))
    bits = bits.reindex(people.index, fill_value=0).astype(int) | fast * int(Flag.SPEEDING)
    return bits.map(flags.FLAG_NAMES.__getitem__)


def _trial_flags(data: Dataset, trials: pd.DataFrame) -> list[int]:
    """Those that the task raised. Where the data lacks them, those of marking regions."""
    if "flags" in trials:
        bits = {str(flag.name).lower(): int(flag) for flag in Flag}
        return [sum(bits.get(name, 0) for name in set(text.split())) for text in trials["flags"]]
    trials = trials.drop(columns="duration", errors="ignore")
    trials = trials.merge(data.stimuli[["stimulus", "duration"]], how="left")
    checks = (trials["role"] == "check") & trials["stimulus"].isin(data.with_truth)
    if (checks := checks & (trials["task_type"] == "annotate")).any():
        trials.loc[checks, "score"] = (
            Scoring(data, of=trials[checks]).trials["segment_f"].to_numpy()
        )
    return [
        flags.of_trial(trial["role"], trial["seconds"], trial["duration"], cast(Any, trial))
        if trial["task_type"] == "annotate"
        else 0
        for trial in trials[_OF_FLAGS].to_dict("records")
    ]


def standouts(scoring: Scoring) -> pd.DataFrame:
    """A row a person, worst first, with their flags and how they fall short of their peers."""
    trials, keys = scoring.trials, ["stimulus", "labels", *scoring.data.info.factors]
    score = trials["segment_f"].where(trials["segment_true"] > 0)
    # A thin cell gives no fair comparison, so there all who had the same question are the peers.
    peers, everyone = (score.groupby(codes_of(trials, by)) for by in (keys, keys[:2]))
    typical = peers.transform("median").where(peers.transform("count") >= 3)
    typical = typical.fillna(everyone.transform("median").where(everyone.transform("count") >= 3))
    gaps = (score - typical).groupby(trials["participant"]).mean()
    need(
        gaps.count() >= MIN_PEOPLE,
        f"It takes {MIN_PEOPLE} people, and three on a scene, to say who stands out.",
    )
    # The floor keeps a crowd of near-perfect people from making a small slip look extreme.
    z = (gaps - gaps.median()) / max(1.4826 * (gaps - gaps.median()).abs().median(), 0.03)
    empty = (trials["event_given"] == 0) & (trials["event_true"] > 0)
    person, shared = trials.assign(empty=empty).groupby("participant"), flagged(scoring.data)
    own = {
        "far below peers": z < -OUTLYING,
        "often empty": person["empty"].mean() >= flags.FLAGGED_SHARE,
    }
    table = pd.DataFrame(
        {
            "trials": person.size(),
            "mean_f": person["segment_f"].mean(),
            "f_against_peers": gaps,
            "z": z,
            "median_seconds": person["seconds"].median(),
            "flags": [
                "; ".join([*shared[name], *(flag for flag in own if own[flag][name])])
                for name in z.index
            ],
        }
    )
    return table.reset_index().sort_values("z", kind="stable", ignore_index=True)
