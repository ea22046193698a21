from dataclasses import replace

import numpy as np
import pandas as pd

from earmark.analysis import comparisons, learning, outcomes, questionnaires, searches
from earmark.analysis.box_scores import has_boxes
from earmark.analysis.conditions import one_task_a_condition, tasks_of
from earmark.analysis.info import StudyInfo
from earmark.analysis.stats import holm, need
from earmark.base.wording import words
from earmark.report.measures import (
    TIME,
    Measure,
    analysts_own,
    for_each,
    joined,
    present,
    show_each,
    title_of,
)
from earmark.report.parts import Section, Study
from earmark.report.sections import factorial
from earmark.report.wording import interval, listed, number, p_value

SCORES = (
    "segment_f", "segment_precision", "segment_recall", "event_f", "intersection_f",
    "false_alarm_share",
)  # fmt: skip
BOX_SCORES = ("box_overlap", "box_f")
_RANK_COLUMNS = ["a", "b", "test", "n", "zeros", "ties", "effect", "low", "high", "p", "p_holm"]


def build(study: Study) -> Section | None:
    """For a task with no comparisons of its own: on the score that it gave, and on time."""
    if "comparisons" in study.sections:
        return None
    trials, tasks = one_task_a_condition(study.data), tasks_of(study.data)
    # A task with outcomes of its own is compared on those.
    others = [name for name, task in tasks.items() if "score" not in task.outcomes()]
    scored = one_task_a_condition(study.data, among=set(study.data.trials["task_type"]) - {*others})
    measures = analysts_own(study, trials) + _of_tasks(study) + present(scored, ["score"])
    return _section(study, measures + present(trials, [TIME]))


def _of_tasks(study: Study) -> list[Measure]:
    return [own for task in tasks_of(study.data).values() for own in task.report_measures(study)]


def of_regions(study: Study) -> Section:
    trials = study.data.analysed
    times = present(one_task_a_condition(study.data, "annotate"), [TIME])
    if not trials["stimulus"].isin(study.data.with_truth).any():
        return _section(study, analysts_own(study, trials) + _of_tasks(study) + times)
    scored = study.scoring.trials
    boxes = present(study.box_scoring.trials, BOX_SCORES) if has_boxes(study.data) else []
    return _section(
        study,
        analysts_own(study, scored) + _of_tasks(study) + boxes + present(scored, SCORES) + times,
    )


def of_searches(study: Study) -> Section | None:
    """The section on search tests the interface, so the model is needed for other factors."""
    if "comparisons" in study.sections:
        return None
    trials = study.data.main_trials("search")
    measures = analysts_own(study, trials)
    if any(trials[name].nunique() > 1 for name in study.data.info.factors if name != "interface"):
        scores = searches.score_searches(study.data)
        missed = scores["time_to_80"] == np.inf
        times = scores["time_to_80"].mask(missed, scores["seconds"]).clip(lower=1)
        scores = scores.assign(
            log_time_to_80=np.log(times), missed_80=missed, found_share=scores["recall"]
        )
        measures += [
            replace(measure, stated=["interface"])
            for measure in present(scores, ["log_time_to_80", "found_share"])
        ]
    return _section(study, measures or None)


def _section(study: Study, measures: list[Measure] | None) -> Section:
    section, info = Section("comparisons", "Comparisons"), study.data.info
    with section.part():
        need(info.factors, "The study has no factor, so there are no conditions to compare.")
        orders = _fixed_orders(section, study)
        if measures and study.data.trials["task_type"].nunique() > 1:
            measures = _across_tasks(section, info, measures)
        if measures is not None:
            with section.part("Factorial model"):
                factorial.add(section, study.data, measures, orders)
            with section.part("Rank tests"):
                add_ranks(section, info, measures)
        with section.part("Questionnaires"):
            _questionnaires(section, study, orders)
        section.method(
            "Rank tests are two-sided: Wilcoxon’s signed-rank test within people, with zero "
            "differences dropped, and Mann-Whitney between people, aligned on the other between "
            "factors. Ties share a mean rank. The effect size r is the rank-biserial correlation. "
            "Holm’s adjustment is over the rows of one table that share a measure."
        )
    if measures is not None:
        with section.part("Learning over trials"):
            _learning(section, info, [measure for measure in measures if not measure.is_minor])
    return section


def _across_tasks(section: Section, info: StudyInfo, measures: list[Measure]) -> list[Measure]:
    """Say whose time is compared, and leave out the measures that only one condition has."""
    for measure in measures:
        if measure.name == TIME:
            tasks = listed(f"“{name}”" for name in measure.trials["task_type"].unique())
            for say in (section.text, section.method):
                say(f"Time on task is that of the {tasks} trials.")
    factors = list(info.factors)
    kept = [measure for measure in measures if measure.trials[factors].nunique().max() > 1]
    if kept and len(kept) < len(measures):
        section.text("A measure that only one condition’s task has cannot be compared.")
    return kept or measures


def _fixed_orders(section: Section, study: Study) -> list[str]:
    """Say which factors cannot be told from practice or fatigue, and give their names."""
    data = study.data
    main = data.trials[data.trials["role"] == "main"].merge(data.people[["participant"]])
    known = data.info.order != "unknown"
    orders = outcomes.fixed_orders(main, data.info.within) if known else {}
    for name, levels in orders.items():
        sentence = (
            f"Everyone met the levels of {words(name)} in one order ({', '.join(levels)}), so its "
            "effect cannot be told from learning or fatigue."
        )
        for say in (section.text, section.finding, section.method):
            say(sentence)
    return list(orders)


def add_ranks(section: Section, info: StudyInfo, measures: list[Measure], prefix: str = "") -> None:
    tests = for_each(measures, lambda m: comparisons.rank_tests(m.trials, m.name, info), section)
    section.text(
        "Each person gives one mean a level. Where levels have scenes of their own, the factorial "
        "model is fitted to the trials’ ranks instead (crossed ranks). A positive r means that A "
        "is higher."
    )
    show_each(section, "ranks", tests, "rank tests.", ["factor", *_RANK_COLUMNS], effect="r")
    if any(len(v) > 2 and name not in info.stimulus_factors for name, v in info.factors.items()):
        tests = for_each(
            measures, lambda m: comparisons.omnibus_rank_tests(m.trials, m.name, info), section
        )
        caption = "Rank tests over all of a factor’s levels."
        section.table(f"{prefix}omnibus_ranks", joined(tests), caption, folded=True)


def _learning(section: Section, info: StudyInfo, measures: list[Measure]) -> None:
    trends = for_each(measures, lambda m: learning.trend(m.trials, m.name, info), section)
    table = pd.DataFrame([{"outcome": name} | trend for name, trend in trends.items()])
    table = table.assign(p_holm=holm(table["p"]), text=table["outcome"].map(title_of))
    section.table(
        "learning",
        table,
        "The change from one trial to the next, for the same person, scene and condition.",
        {"text": "Measure", "slope": "Change a trial"},
        columns=["text", "people", "slope", "low", "high", "p", "p_holm"],
    )
    subjects = {measure.name: measure.subject for measure in measures}
    for row in table[table["p_holm"] < 0.05].to_dict("records"):
        change = np.array([row["slope"], row["low"], row["high"]])
        digits, unit = (1, "%") if row["outcome"] in outcomes.LOG_TIMES else (4, "")
        size, *ends = np.abs(100 * np.expm1(change) if unit else change)
        section.finding(
            f"{subjects[row['outcome']]} {'rose' if row['slope'] > 0 else 'fell'} by "
            f"{number(size, digits)}{unit} a trial ({interval(min(ends), max(ends), digits)}, "
            f"adjusted {p_value(row['p_holm'])})."
        )
    section.method(
        "Learning is the least-squares slope on a trial’s position, with a term for each "
        "participant, scene and condition, and a jackknife over participants and over scenes."
    )


def _questionnaires(section: Section, study: Study, orders: list[str]) -> None:
    tests, asked = comparisons.questionnaire_tests(study.data), questionnaires.questions(study.data)
    tests.insert(1, "text", [words(asked[question]["text"]) for question in tests["question"]])
    section.table(
        "questionnaire_tests",
        tests,
        "Ratings and numbers between levels. A positive r means that A is higher.",
        {"text": "Question", "effect": "r"},
        columns=["text", *_RANK_COLUMNS],
        folded=len(tests) > 16,
    )
    clear = tests[tests["p_holm"] < 0.05]
    section.text(f"After adjustment, {len(clear)} of {len(tests)} comparisons have p below 0.05.")
    for row in clear.nsmallest(4, "p").to_dict("records"):
        higher, lower = (row["a"], row["b"]) if row["effect"] > 0 else (row["b"], row["a"])
        caveat = f"; {factorial.CONFOUNDED}" if row["factor"] in orders else ""
        section.finding(
            f"Answers to “{row['text']}” were higher with “{higher}” than with “{lower}” "
            f"(r = {number(abs(row['effect']), 2)}, adjusted {p_value(row['p_holm'])}{caveat})."
        )
