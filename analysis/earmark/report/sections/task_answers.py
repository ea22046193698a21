"""The sections on a task's own questions: about each clip, and about each region."""

import re
from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from earmark.analysis import answer_summaries, outcomes
from earmark.analysis.stats import need
from earmark.analysis.task_answers import (
    LEAST_OVERLAP,
    Answers,
    Asked,
    about_clips,
    about_regions,
    is_ranked,
    level_of,
    options_of,
)
from earmark.base.wording import words
from earmark.report import answer_charts
from earmark.report.measures import Measure
from earmark.report.parts import Section, Study
from earmark.report.sections import comparisons, factorial
from earmark.report.wording import count, interval, listed, number

MOST_COMPARED_OPTIONS = 6
MOST_BARS = 60
MOST_STATED_ALPHAS = 5
_HEADINGS = {"text": "Question", "value": "Answer"}


def of_clips(study: Study) -> Section:
    section, answers = Section("ratings", "Ratings"), about_clips(study.data)
    with section.part():
        need(len(answers.rows), "No analysed participant answered a question about a clip.")
        _describe(section, answers, "clip", "ratings.csv")
        if ranked := _answered(answers, is_ranked):
            means = _stacked(answers, ranked, answer_summaries.by_stimulus)
            section.file("ratings_by_clip", means.drop(columns="text"), "Each clip’s mean ratings")
        with section.part("Conditions compared"):
            _compare(section, answers, "clip", _ratings(answers))
        with section.part("Agreement"):
            _agreement(section, answers, "clip", "clips")
    return section


def of_regions(study: Study) -> Section | None:
    answers = about_regions(study.data)
    if not answers.questions:
        return None
    section = Section("region_questions", "Questions about regions")
    with section.part():
        need(len(answers.rows), "No analysed participant answered a question about a region.")
        _describe(section, answers, "region", "annotations.csv")
        with section.part("Conditions compared"):
            note = (
                "For a question about regions, a trial’s measure is its regions’ mean answer, or "
                "the share of them that have an option."
            )
            section.text(note)
            section.method(note)
            _compare(section, answers, "region", [*_ratings(answers), *_shares(answers)])
        with section.part("Agreement"):
            _agreement(section, answers, "region", "events")
            section.method(
                "A region was matched to the event of its class that it overlapped best, by at "
                f"least {LEAST_OVERLAP:.0%} of their union. In a scene with no truth, the events "
                "were the regions that at least half of its annotators marked."
            )
    return section


def _answered(answers: Answers, is_wanted: Callable[[Asked], object]) -> list[Asked]:
    return [q for q in answers.questions if is_wanted(q) and len(answers.to(q))]


def _stacked(
    answers: Answers, questions: Iterable[Asked], table_of: Callable[[Answers, Asked], pd.DataFrame]
) -> pd.DataFrame:
    tables = {(q["id"], q["text"]): table_of(answers, q) for q in questions}
    table = pd.concat(tables, names=["question", "text", None]).reset_index(["question", "text"])
    return table.reset_index(drop=True)


def _show(section: Section, name: str, table: pd.DataFrame, caption: str, folded: bool) -> None:
    blank = [c for c in ("condition", "value") if c in table and not table[c].any()]
    shown = [column for column in table.columns if column not in ("question", *blank)]
    section.table(name, table, caption, _HEADINGS, columns=shown, folded=folded or len(table) > 24)


def _describe(section: Section, answers: Answers, subject: str, file: str) -> None:
    factors = list(map(words, answers.data.info.factors))
    where = f" Conditions are named by their levels of {listed(factors)}." if factors else ""
    items = count(answers.rows["item"].nunique(), "region" if subject == "region" else "trial")
    section.text(f"There are answers for {items}.{where}")
    if ordinal := _answered(answers, lambda question: level_of(question) == "ordinal"):
        table = _stacked(answers, ordinal, answer_summaries.counts)
        if len(table.drop_duplicates(["question", "condition"])) <= MOST_BARS:
            section.figure(
                f"{subject}_scales",
                "How the answers to each ordered question spread over its scale.",
                partial(answer_charts.draw_shares, counts=table),
                answer_charts.size_of_shares(table),
            )
        _show(section, f"{subject}_scales", table, "Counts on each ordered scale.", True)
    if ranked := _answered(answers, is_ranked):
        table = _stacked(answers, ranked, answer_summaries.summary)
        ordered = " Ordered options count from 1." if any(map(options_of, ranked)) else ""
        _show(section, f"{subject}_ratings", table, f"Ratings and numbers.{ordered}", False)
    if nominal := _answered(answers, lambda question: level_of(question) == "nominal"):
        table = _stacked(answers, nominal, answer_summaries.counts)
        _show(section, f"{subject}_choices", table, "Choices.", False)
    if written := _answered(answers, lambda question: not level_of(question)):
        total = count(sum(len(answers.to(question)) for question in written), "answer")
        section.text(
            f"Free text ({total}) can identify people, so it is only in the export’s {file}."
        )


def _ratings(answers: Answers) -> list[Measure]:
    return [
        _measure(answers, f"{question['id']} rating", answers.to(question))
        for question in _answered(answers, is_ranked)
    ]


def _shares(answers: Answers) -> list[Measure]:
    """Of a choice between two, one option says it all."""
    measures = []
    for question in _answered(answers, lambda question: level_of(question) == "nominal"):
        options = options_of(question)
        if question["type"] == "single" and len(options) == 2:
            options = options[:1]
        for place, option in enumerate(options if len(options) <= MOST_COMPARED_OPTIONS else (), 1):
            is_clear = ["", *map(_plain, options)].count(_plain(option)) == 1
            name = f"{question['id']} {_plain(option) if is_clear else place} share"
            measures.append(_measure(answers, name, answers.choosing(question, option)))
    return measures


def _plain(text: str) -> str:
    """Fit for a file's name."""
    return re.sub(r"\W+", "_", text.lower())[:40].strip("_")


def _measure(answers: Answers, name: str, rows: pd.DataFrame) -> Measure:
    column = re.sub(r"\W+", "_", name.lower()).replace("rating_rating", "ratings")
    return Measure(column, answers.by_trial(rows, column))


def _compare(section: Section, answers: Answers, subject: str, measures: list[Measure]) -> None:
    info = answers.data.info
    need(info.factors, "The study has no factor, so there are no conditions to compare.")
    need(measures, "No question has numbers or ordered options for its answers.")
    orders = outcomes.fixed_orders(answers.trials, info.within) if info.order != "unknown" else {}
    note = (
        "Each question has a model and a Holm adjustment of its own. The points of an ordered "
        "scale are taken as evenly spaced, except in the rank tests."
    )
    section.text(note)
    section.method(note)
    with section.part():
        factorial.add(section, answers.data, measures, orders, prefix=f"{subject}_")
    with section.part("Rank tests"):
        comparisons.add_ranks(section, info, measures, prefix=f"{subject}_")


def _agreement(section: Section, answers: Answers, subject: str, units: str) -> None:
    table = answer_summaries.agreement(answers)
    texts = {question["id"]: question["text"] for question in answers.questions}
    table.insert(1, "text", table["question"].map(texts))
    section.text(
        "Krippendorff’s alpha is 1 for perfect agreement and 0 for chance. It is undefined where "
        "every answer is the same."
    )
    caption = f"Agreement among those who answered about the same {units} in one condition."
    _show(section, f"{subject}_answer_agreement", table, caption, False)
    whole = table[table["value"] == ""].dropna(subset="alpha").sort_values("alpha")
    clauses = [
        f"{number(row['alpha'], 2)} on “{row['question']}” "
        f"({row['level']}; {interval(row['low'], row['high'], 2)})"
        for row in whole.to_dict("records")
    ]
    subject = f"Agreement (Krippendorff’s alpha) about {units}"
    if len(clauses) > MOST_STATED_ALPHAS:
        section.finding(f"{subject} ran from {clauses[0]} to {clauses[-1]}.")
    elif clauses:
        section.finding(f"{subject} was {listed(clauses)}.")
    section.method(
        f"Agreement on questions about {units} is Krippendorff’s alpha: ordinal for ordered "
        "scales, interval for sliders and numbers, and nominal for other choices. Answers are "
        "paired within a condition, and conditions are pooled. Intervals are from a jackknife "
        "over clips."
    )
