"""How quickly people found the targets of a search, as in Kim and Pardo (2018)."""

import json
import math
from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy.optimize import linear_sum_assignment

from earmark.analysis.dataset import Dataset
from earmark.analysis.overhead import overhead_of, time_taken
from earmark.analysis.ranks import rank_sum, signed_rank
from earmark.analysis.stats import Floats, codes_of, holm, need

TOLERANCE = 1.0
STEP_SECONDS = 5
MOST_STEPS = 720
GOAL = 0.8
MANUAL = "none"


def times_found(truth: ArrayLike, regions: ArrayLike, at: ArrayLike) -> Floats:
    """When each target that was found was marked, in ascending order.

    A region finds a target if its onset and its offset are each within `TOLERANCE` of the
    target's. They pair off one to one, so that at every moment the most targets count as found.
    """
    events, marked = (np.asarray(spans, float).reshape(-1, 2) for spans in (truth, regions))
    times = np.asarray(at, float)
    fits = np.ones((len(events), len(marked)), bool)
    for edge in (0, 1):
        fits &= np.abs(events[:, None, edge] - marked[:, edge]) <= TOLERANCE + 1e-9
    # Every pair is worth having, and an earlier region is worth more.
    worth = fits * (times.max(initial=0) + 1 - times)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    return np.sort(np.asarray(times[columns[fits[rows, columns]]], dtype=float))


def time_to(share: float, times: Floats, targets: int) -> float:
    """When this share of the targets had been found: infinite if never, NaN with no targets."""
    needed = math.ceil(share * targets - 1e-9)
    if not needed:
        return math.nan
    return float(times[needed - 1]) if needed <= len(times) else math.inf


def quantile(values: ArrayLike, share: float = 0.5) -> float:
    """A quantile of times in which "never" is infinite. It ignores NaN."""
    known = np.sort(np.asarray(values, float))
    known = known[~np.isnan(known)]
    if not len(known):
        return math.nan
    place = share * (len(known) - 1)
    low, high = known[math.floor(place)], known[math.ceil(place)]
    return float(high if math.isinf(high) else low + (high - low) * (place % 1))


def score_searches(dataset: Dataset) -> pd.DataFrame:
    """A row for each main search of the people who completed.

    `times` has the seconds at which its targets were found, and `oracle` the seconds of audio
    that a perfect listener had heard at each find, given the same suggestions' method.
    """
    trials = dataset.main_trials("search")
    if "suggestions" not in trials:
        trials["suggestions"] = ""
    if "interface" not in trials:
        trials["interface"] = trials["suggestions"].replace({MANUAL: "manual", "": "search"})
    regions = dict(list(dataset.regions_of(trials).groupby("trial")))
    events = dict(list(dataset.events.groupby(["stimulus", "label"])))
    logs = _logs(dataset)
    rows = []
    for number, trial in enumerate(trials.to_dict("records")):
        truth = events.get((trial["stimulus"], trial["target"]), dataset.events[:0])
        marked = regions.get(number, dataset.annotations[:0])
        at = marked["at"].fillna(trial["seconds"]).fillna(0)
        times = times_found(truth[["onset", "offset"]], marked[["onset", "offset"]], at)
        oracle = _oracle(truth, trial["suggestions"], trial.get("remedies", "").split())
        log = logs.get((trial["participant"], trial["position"]), dataset.interactions[:0])
        verified, overhead = overhead_of(log)
        to_all = time_to(1, times, len(truth))
        rows.append(
            {
                "targets": len(truth),
                "marked": len(marked),
                "found": len(times),
                "recall": len(times) / len(truth) if len(truth) else math.nan,
                "precision": len(times) / len(marked) if len(marked) and len(truth) else math.nan,
                "time_to_80": time_to(GOAL, times, len(truth)),
                "time_to_all": to_all,
                "rounds": _rounds(log, math.inf),
                "rounds_to_all": _rounds(log, to_all) if math.isfinite(to_all) else math.nan,
                "verified": verified,
                "overhead": overhead,
                "oracle_to_80": math.nan if oracle is None else time_to(GOAL, oracle, len(truth)),
                "oracle_to_all": math.nan if oracle is None else time_to(1, oracle, len(truth)),
                "times": times,
                "oracle": oracle,
            }
        )
    return pd.concat([trials, pd.DataFrame(rows)], axis=1)


def _logs(dataset: Dataset) -> dict[Any, pd.DataFrame]:
    log = dataset.interactions
    return dict(list(log[log["role"] == "main"].groupby(["participant", "position"])))


def _rounds(log: pd.DataFrame, until: float) -> float:
    """Those of which a suggestion had been answered by then. NaN if none was ever answered."""
    answers = log[log["type"].isin(["accept", "reject"])]
    ids = answers["detail"].map(lambda text: json.loads(text or "{}").get("suggestion")).dropna()
    # The log's clock is read a moment after that of the label.
    in_time = ids[answers["t"] <= until + 0.05]
    return len({name.partition(".")[0] for name in in_time}) if len(ids) else math.nan


def oracle_column(method: str, remedies: Collection[str]) -> str:
    """Of `events`. Only with Earmark's method do fitted edges change what the oracle hears."""
    is_unfitted = method == "earmark" and "fitted_edges" not in remedies
    return f"oracle_{method}_unfitted" if is_unfitted else f"oracle_{method}"


def _oracle(truth: pd.DataFrame, method: str, remedies: Collection[str]) -> Floats | None:
    # A study from before the switches lists no remedies, and has only the second column.
    named = (oracle_column(method, remedies), f"oracle_{method}")
    if truth.empty or not (column := next((name for name in named if name in truth), None)):
        return None
    heard = pd.to_numeric(truth[column], errors="coerce").dropna()
    return np.sort(heard.to_numpy(float))


def clock(scores: pd.DataFrame) -> Floats:
    """Moments 5 s apart, or more in a very long task, up to the end of the longest search."""
    last = max(
        [np.nan_to_num(scores["seconds"].max()), *(t[-1] for t in scores["times"] if len(t))]
    )
    step = STEP_SECONDS * max(1, math.ceil(last / STEP_SECONDS / MOST_STEPS))
    return np.arange(math.ceil(last / step) + 1.0) * step


def curve(scores: pd.DataFrame, moments: Floats, column: str = "times") -> pd.DataFrame:
    """The quartiles, over searches, of the share of targets found by each moment."""
    shares = [
        np.searchsorted(times, moments, "right") / targets
        for times, targets in zip(scores[column], scores["targets"], strict=True)
        if targets and times is not None
    ]
    if not shares:
        return pd.DataFrame(columns=["seconds", "q25", "median", "q75"], dtype=float)
    low, median, high = np.quantile(shares, [0.25, 0.5, 0.75], axis=0)
    return pd.DataFrame({"seconds": moments, "q25": low, "median": median, "q75": high})


def compare(scores: pd.DataFrame, levels: list[str], paired: bool) -> pd.DataFrame:
    """Rank tests between interfaces, `a` less `b`, on one mean for each person.

    A search that never reached 80% is given the length of the longest search. `p_paper` is Kim
    and Pardo's test. Where a person's interfaces came with different tasks, `p` is the crossover
    test's, in which a harder task is not noise.
    """
    capped = scores.assign(time_to_80=scores["time_to_80"].clip(upper=clock(scores)[-1]))
    test, rows = signed_rank if paired else rank_sum, []
    for measure in ("time_to_80", "recall"):
        wide = capped.pivot_table(measure, "participant", "interface")
        pairs = combinations([level for level in levels if level in wide], 2)
        for a, b in pairs:
            plain = test(wide[a], wide[b])
            row = {"measure": measure, "a": a, "b": b, **plain, "p_paper": plain["p"]}
            rows.append(row | (_crossover(capped, measure, a, b) if paired else {}))
    need(rows, "Fewer than two interfaces were used, so there is nothing to compare.")
    tests = pd.DataFrame(rows)
    return tests.assign(p_holm=holm(tests["p"]))


def _crossover(scores: pd.DataFrame, measure: str, a: str, b: str) -> dict[str, Any]:
    """Koch's test: is one task less the other higher for those who had `a` on the first?"""
    values = np.log(scores[measure].clip(lower=1)) if measure == "time_to_80" else scores[measure]
    tasks = scores.assign(value=values, task=codes_of(scores, ["stimulus", "target"]))
    tasks = tasks.dropna(subset="value").drop_duplicates(["participant", "interface"], keep=False)
    of_a, of_b = (tasks[tasks["interface"] == name].set_index("participant") for name in (a, b))
    of_a, of_b = of_a.align(of_b, "inner", axis=0)
    side = np.sign(of_b["task"] - of_a["task"])
    gaps = side * (of_a["value"] - of_b["value"])
    pair = [np.minimum(of_a["task"], of_b["task"]), np.maximum(of_a["task"], of_b["task"])]
    if len(side) < 4 or (side.groupby(pair).nunique() < 2).any() or min(side.value_counts()) < 2:
        return {}
    gaps -= gaps.groupby(pair).transform("mean")
    test = rank_sum(gaps[side > 0], gaps[side < 0])
    del test["difference"]
    return test | {"test": "Crossover"}


def summarise(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Medians over searches, and the quartiles of the time to 80%."""
    scored = scores[scores["targets"] > 0]
    return scored.groupby(by, as_index=False).agg(
        searches=("targets", "size"),
        reached_80=("time_to_80", lambda times: int(np.isfinite(times).sum())),
        time_to_80=("time_to_80", quantile),
        time_to_80_q25=("time_to_80", lambda times: quantile(times, 0.25)),
        time_to_80_q75=("time_to_80", lambda times: quantile(times, 0.75)),
        time_to_all=("time_to_all", quantile),
        found_share=("recall", "median"),
        correct_share=("precision", "median"),
    )


def predictions(scores: pd.DataFrame) -> pd.DataFrame:
    """For each interface and target, the time to 80% that the oracle and the overhead predict."""
    known = scores[scores["oracle_to_80"].notna()]
    need(len(known), "The data hold no oracle, which is run for interfaces that make suggestions.")
    table = known.groupby(["interface", "target"], as_index=False).agg(
        duration=("duration", "median"),
        oracle_to_80=("oracle_to_80", quantile),
        oracle_to_all=("oracle_to_all", quantile),
        overhead=("overhead", "median"),
        observed=("time_to_80", quantile),
    )
    ratios = overhead_ratios(scores).groupby("interface")["ratio"].median()
    return table.assign(
        oracle_share=table["oracle_to_all"] / table["duration"],
        predicted=table["oracle_to_80"] * table["overhead"],
        predicted_by_ratio=table["oracle_to_80"] * table["interface"].map(ratios),
    )


def overhead_ratios(scores: pd.DataFrame) -> pd.DataFrame:
    """Each person's overhead with each interface that suggests, over their overhead by ear."""
    manual = scores["suggestions"] == MANUAL
    by_ear = scores[manual].groupby("participant")["overhead"].mean()
    helped = scores[~manual].groupby(["participant", "interface"], as_index=False)[["overhead"]]
    table = helped.mean()
    ratio = table["overhead"] / table["participant"].map(by_ear[by_ear > 0])
    return table.assign(ratio=ratio).dropna(subset="ratio")


def typical_person(dataset: Dataset, scores: pd.DataFrame) -> pd.DataFrame:
    """For each interface, one person's `seconds` against audio `verified`, and the `fitted` line.

    It is the person with the median overhead ratio. Without ratios, each interface has the search
    with its median overhead.
    """

    def middle(table: pd.DataFrame, column: str) -> pd.DataFrame:
        return table.sort_values(column, kind="stable").iloc[[(len(table) - 1) // 2]]

    if len(ratios := overhead_ratios(scores)):
        scores = scores.merge(middle(ratios, "ratio")[["participant"]])
    logs, curves = _logs(dataset), []
    for interface, rows in scores.groupby("interface"):
        search = middle(rows, "overhead").iloc[0]
        _, verified, seconds = time_taken(logs[search["participant"], search["position"]])
        line = np.polyval(np.polyfit(verified, seconds, 1), verified)
        names = {"interface": interface} | dict(search[["participant", "overhead"]])
        curves.append(
            pd.DataFrame(names | {"verified": verified, "seconds": seconds, "fitted": line})
        )
    return pd.concat(curves, ignore_index=True)


def rounds_a_person(scores: pd.DataFrame) -> pd.DataFrame:
    """For each interface that suggests: the rounds in a search, and those until the last find."""
    counted = scores.dropna(subset="rounds")
    need(len(counted), "The log has no answer to a suggestion, so there are no rounds to count.")
    return counted.groupby("interface", as_index=False).agg(
        searches=("rounds", "size"),
        rounds=("rounds", "mean"),
        median_rounds=("rounds", "median"),
        fewest=("rounds", "min"),
        most=("rounds", "max"),
        found_all=("rounds_to_all", "count"),
        rounds_to_all=("rounds_to_all", "mean"),
    )


def experience(dataset: Dataset) -> tuple[dict[str, Any], pd.Series[str]] | None:
    """The first single-choice question with "experience" in its id, and each person's answer."""
    for question in dataset.info.questions:
        once = question["type"] == "single" and not question.get("per_block")
        if once and "experience" in question["id"].lower():
            answers = dataset.answers[dataset.answers["question"] == question["id"]]
            return question, answers.groupby("participant")["value"].last()
    return None
