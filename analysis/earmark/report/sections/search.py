"""Searches: how fast targets were found, what the interface cost, and what the oracle predicts."""

import math
from functools import partial

import pandas as pd

from earmark.analysis import questionnaires, searches
from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import need
from earmark.report import search_charts
from earmark.report.parts import Section, Study
from earmark.report.wording import listed, number, p_value

HEADINGS = {
    "reached_80": "Reached 80%",
    "time_to_80": "To 80% (s)",
    "time_to_80_q25": "Lower quartile",
    "time_to_80_q75": "Upper quartile",
    "time_to_all": "To all (s)",
    "found_share": "Found",
    "correct_share": "Marks correct",
    "verified": "Audio verified (s)",
    "overhead": "Overhead (s/s)",
    "ratio": "Ratio to manual",
    "oracle_to_80": "Oracle to 80% (s)",
    "oracle_share": "Track heard for all",
    "predicted": "Predicted (s)",
    "predicted_by_ratio": "By the ratio (s)",
    "observed": "Observed (s)",
    "effect": "r",
    "rounds": "Mean rounds",
    "median_rounds": "Median",
    "rounds_to_all": "Mean rounds to the last find",
}
MEASURES = {"time_to_80": "Time to 80%", "recall": "Share found"}
MOST_PANELS = 6


def build(study: Study) -> Section:
    data = study.data
    section = Section("search", "Sound search")
    with section.part():
        need(len(data.main_trials("search")), "No completed participant has a search.")
        scores = searches.score_searches(data)
        used = scores["interface"].unique()
        levels = [name for name in data.info.factors.get("interface", used) if name in used]
        with section.part("Targets found over time"):
            _found(section, scores, levels)
        with section.part("Differences between interfaces"):
            _tests(section, scores, levels, paired="interface" in data.info.within)
        with section.part("Ratings"):
            _ratings(section, data, levels)
        with section.part("Experience"):
            _experience(section, data, scores, levels)
        with section.part("Rounds a person"):
            _rounds(section, scores, levels)
        with section.part("Interaction overhead"):
            _overhead(section, data, scores, levels)
        with section.part("The oracle, and the time that it predicts"):
            _oracle(section, scores, levels)
        section.file("searches", scores.drop(columns=["times", "oracle"]), "Each search’s figures")
    return section


def _in_order(table: pd.DataFrame, levels: list[str], first: str = "") -> pd.DataFrame:
    ordered = table.sort_values(
        "interface", key=lambda names: names.map(levels.index), kind="stable"
    )
    return ordered.sort_values(first, kind="stable") if first else ordered


def _found(section: Section, scores: pd.DataFrame, levels: list[str]) -> None:
    need(scores["targets"].any(), "These tracks have no known targets to score the searches by.")
    panels = {"All targets": scores}
    if 1 < scores["target"].nunique() < MOST_PANELS:
        panels |= {f"Target: {name}": rows for name, rows in scores.groupby("target")}
    curves = search_charts.curves_of(panels, levels, searches.clock(scores))
    section.figure(
        "search_found",
        "The share of targets found by each moment: the median over searches, with a band from "
        "the lower to the upper quartile. The dotted line is 80%.",
        partial(search_charts.draw_curves, curves=curves, levels=levels),
        search_charts.size_for(len(panels)),
    )
    times = _in_order(searches.summarise(scores, ["interface"]), levels)
    caption = "Medians over searches. A dash means that too few searches got that far."
    section.table("search_times", times, caption, HEADINGS)
    by_target = _in_order(searches.summarise(scores, ["target", "interface"]), levels, "target")
    section.table("search_times_by_target", by_target, "The same by target.", HEADINGS, folded=True)
    section.file("search_curves", curves, "The curves")
    section.results["curves"] = curves
    section.finding(_speed(dict(zip(times["interface"], times["time_to_80"], strict=True))))
    section.method(
        f"In a search, a region found a target if its onset and offset were each within "
        f"{searches.TOLERANCE:g} s of the target’s, matched one to one. The find was timed when "
        "the region was marked, and judged by its final edges."
    )


def _speed(medians: dict[str, float]) -> str:
    reached = {name: time for name, time in medians.items() if math.isfinite(time)}
    sentences = []
    if reached:
        each = listed(f"{number(time, 0)} s with “{name}”" for name, time in reached.items())
        sentences.append(f"The median time to find 80% of the targets was {each}.")
    if len(reached) > 1 and 0 < min(reached.values()) < max(reached.values()):
        quickest, *_, slowest = sorted(reached, key=reached.__getitem__)
        ratio = number(reached[slowest] / reached[quickest], 1)
        sentences.append(f"So “{slowest}” took {ratio} times as long as “{quickest}”.")
    if never := [f"“{name}”" for name in medians if name not in reached]:
        sentences.append(f"With {listed(never)}, half the searches or more never found 80%.")
    return " ".join(sentences)


def _tests(section: Section, scores: pd.DataFrame, levels: list[str], paired: bool) -> None:
    need(scores["targets"].any(), "There are no scores to compare.")
    tests = searches.compare(scores, levels, paired)
    crossed = (tests["test"] == "Crossover").any()
    shown = ["p_paper", "p", "p_holm"] if crossed else ["p", "p_holm"]
    section.table(
        "search_tests",
        tests.assign(text=tests["measure"].map(MEASURES)),
        "Rank tests on each person’s mean. A positive r means that A is higher.",
        HEADINGS | {"text": "Measure", "p_paper": "p (tasks ignored)"},
        columns=["text", "a", "b", "test", "n", "effect", "low", "high", *shown],
    )
    for test in tests.dropna(subset="p").to_dict("records"):
        p = f"{test['test']} test, adjusted {p_value(test['p_holm'])}"
        higher, lower = (test[side] for side in ("ab" if test["effect"] > 0 else "ba"))
        if test["measure"] == "recall":
            if test["p_holm"] < 0.05:
                section.finding(f"People found more targets with “{higher}” than “{lower}” ({p}).")
        elif test["p_holm"] < 0.05:
            section.finding(f"People reached 80% sooner with “{lower}” than “{higher}” ({p}).")
        else:
            section.finding(
                f"Time to 80% did not clearly differ for “{lower}” and “{higher}” ({p})."
            )
    section.method(
        "For the tests, a search that never reached 80% was given the length of the longest "
        "search, and Holm’s adjustment was over both measures."
    )
    if crossed:
        section.method(
            "Each person met each interface with a different task, so the crossover test compares "
            "people’s differences between tasks (of log time) by Mann-Whitney. The Wilcoxon test "
            "of Kim and Pardo (2018), which ignores the tasks, is beside it."
        )


def _rated(data: Dataset) -> pd.DataFrame:
    """Slider and Likert answers that were given after a search."""
    asked = {
        question["id"]: question["text"]
        for question in data.info.questions
        if question.get("per_block") and question["type"] in ("slider", "likert")
    }
    answers = questionnaires.ratings(data)
    answers = answers[answers["question"].isin(asked)]
    return answers.assign(text=answers["question"].map(asked))


def _ratings(section: Section, data: Dataset, levels: list[str]) -> None:
    rated = _rated(data)
    need(len(rated) and "interface" in rated, "No rating was asked after each interface.")
    section.figure(
        "search_ratings",
        "Ratings after each search: the median, the quartiles and the range. Their tests are "
        "under Comparisons.",
        partial(search_charts.draw_ratings, rated=rated, levels=levels),
        (7, 0.7 + 0.24 * len(levels) * rated["question"].nunique()),
    )


def _experience(section: Section, data: Dataset, scores: pd.DataFrame, levels: list[str]) -> None:
    found = searches.experience(data)
    need(found, "No single-choice question has “experience” in its id.")
    assert found
    question, answers = found
    scores = scores.assign(answer=scores["participant"].map(answers))
    scores = scores[scores["answer"].notna() & (scores["targets"] > 0)]
    need(len(scores), "Nobody whose searches were scored answered the question on experience.")
    options = [*question.get("options", ()), *scores["answer"]]
    groups = {name: scores[scores["answer"] == name] for name in dict.fromkeys(options)}
    groups = {name: rows for name, rows in groups.items() if len(rows)}
    panels = {
        f"{name} (n = {rows['participant'].nunique()})": rows
        for name, rows in list(groups.items())[:MOST_PANELS]
    }
    curves = search_charts.curves_of(panels, levels, searches.clock(scores))
    section.figure(
        "search_by_experience",
        f"Targets found, by the answer to “{question['text']}”",
        partial(search_charts.draw_curves, curves=curves, levels=levels),
        search_charts.size_for(len(panels)),
    )
    parts = (searches.summarise(rows, ["answer", "interface"]) for rows in groups.values())
    table = pd.concat([_in_order(part, levels) for part in parts], ignore_index=True)
    shown = ["answer", "interface", "searches", "reached_80", "time_to_80", "found_share"]
    section.table("search_experience", table, "Medians by experience.", HEADINGS, columns=shown)
    rated = _rated(data)
    if len(rated) and "interface" in rated:
        rated = rated.assign(answer=rated["participant"].map(answers))
        sizes = {name: rows["participant"].nunique() for name, rows in groups.items()}
        names = {name: f"{name} (n = {n})" for name, n in list(sizes.items())[:MOST_PANELS]}
        rows = math.ceil(len(levels) / search_charts.COLUMNS) * rated["question"].nunique()
        section.figure(
            "search_experience_ratings",
            f"Ratings of each interface, by the answer to “{question['text']}”: the median, the "
            "quartiles and the range. Compare Figure 9 of Kim and Pardo (2018).",
            partial(search_charts.draw_ratings_by_group, rated=rated, levels=levels, groups=names),
            (7, 1 + 0.26 * max(2, len(names)) * rows),
        )
        means = rated.groupby(["text", "answer", "interface"])["value"].agg(n="size", mean="mean")
        section.table(
            "search_ratings_by_experience",
            means.reset_index(),
            "Mean ratings by experience.",
            {"text": "Question"},
            folded=True,
        )


def _rounds(section: Section, scores: pd.DataFrame, levels: list[str]) -> None:
    table = _in_order(searches.rounds_a_person(scores), levels)
    caption = "Rounds of suggestions in a search. The last column is of those who found all."
    section.table("search_rounds", table, caption, HEADINGS)
    means = zip(table["rounds"], table["interface"], strict=True)
    each = listed(f"{number(mean, 1)} with “{name}”" for mean, name in means)
    section.finding(f"The mean number of rounds in a search was {each}.")
    section.method("A round counted once one of its suggestions had been answered.")


def _overhead(section: Section, data: Dataset, scores: pd.DataFrame, levels: list[str]) -> None:
    logged = scores.dropna(subset="overhead")
    need(len(logged), "The log has no playback or answers to fit the overhead to.")
    ratios = searches.overhead_ratios(logged)
    table = logged.groupby("interface", as_index=False).agg(
        searches=("overhead", "size"),
        verified=("verified", "median"),
        overhead=("overhead", "median"),
    )
    table["ratio"] = table["interface"].map(ratios.groupby("interface")["ratio"].median())
    table["mean_ratio"] = table["interface"].map(ratios.groupby("interface")["ratio"].mean())
    section.text(
        "Overhead is the seconds that a person took to verify one second of audio. Suggestions "
        "save time when they cut the audio by more than they raise the overhead."
    )
    section.figure(
        "search_overheads",
        "Each search’s overhead, and the audio verified in it.",
        partial(search_charts.draw_overhead, scores=logged, levels=levels),
        (7, 2.4),
    )
    curves = searches.typical_person(data, logged)
    whose = "the person with the median ratio" if len(ratios) else "each interface’s median search"
    section.figure(
        "search_time_taken",
        f"Time against audio verified, for {whose}. The slope of each dotted line is an overhead. "
        "Compare Figure 10 of Kim and Pardo (2018).",
        partial(search_charts.draw_time_taken, curves=curves, levels=levels),
    )
    section.file("search_time_taken", curves, "Those curves")
    if len(ratios):
        _ratios(section, ratios, levels)
    caption = "Medians over searches. The ratio is taken within each person."
    section.table("search_overhead", _in_order(table, levels), caption, HEADINGS)
    section.method(
        "Overhead was the least-squares slope of time against audio verified, at 100 evenly spaced "
        "amounts. Audio was verified when first played by hand or when a suggestion of it was "
        "answered; context and replays added none."
    )


def _ratios(section: Section, ratios: pd.DataFrame, levels: list[str]) -> None:
    section.figure(
        "search_ratios",
        "Each person’s overhead ratio, with the median and the quartiles. Compare Figure 11 of "
        "Kim and Pardo (2018).",
        partial(search_charts.draw_ratios, ratios=ratios, levels=levels),
        (7, 0.8 + 0.6 * ratios["interface"].nunique()),
    )
    section.file("search_overhead_ratios", ratios, "Each person’s ratio")


def _oracle(section: Section, scores: pd.DataFrame, levels: list[str]) -> None:
    table = _in_order(searches.predictions(scores), levels)
    groups = scores[scores["oracle_to_80"].notna()].groupby(["interface", "target"])
    curves = search_charts.oracle_curves(groups, searches.clock(scores))
    section.text(
        "The oracle answers the same method’s suggestions with no error and no overhead. Its "
        "listening, times the overhead above, predicts how long people take."
    )
    section.figure(
        "search_oracle",
        "Left: targets found against the audio that the oracle heard. Right: that curve stretched "
        "by the median overhead (dashed), and the people’s median (solid).",
        partial(search_charts.draw_oracle, curves=curves),
        (7, 3),
    )
    shown = ["interface", "target", "oracle_share", "oracle_to_80", "overhead", "predicted"]
    section.table(
        "search_prediction",
        table,
        "Time to 80%, predicted and observed. Kim and Pardo (2018) multiply by the ratio of the "
        "overheads, which agrees only if listening by ear takes a second a second.",
        HEADINGS,
        columns=[*shown, "predicted_by_ratio", "observed"],
    )
    section.file("search_oracle_curves", curves, "The oracle’s curves")
    section.results["oracle_curves"] = curves
    section.method(
        "The oracle answered five suggestions a round. Each cost at least 1 s of listening, plus "
        "the rest of any target in it."
    )
