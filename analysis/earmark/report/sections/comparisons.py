from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark.analysis import comparisons, outcomes, questionnaires
from earmark.analysis.info import StudyInfo
from earmark.analysis.stats import Unsupported, need
from earmark.base.wording import words
from earmark.report.charts import RULE, forest, short
from earmark.report.parts import Section, Study
from earmark.report.wording import count, interval, listed, number, p_value

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Measures = dict[str, pd.DataFrame]
"""Each outcome, with the trials that have it as a column."""

SEGMENT_SCORES = ("segment_f", "segment_precision", "segment_recall")
OUTCOMES = {
    "score": "Score",
    "segment_f": "Segment F",
    "segment_precision": "Precision",
    "segment_recall": "Recall",
    "false_alarm_share": "False alarms",
    "log_seconds": "Log time",
}
CONFOUNDED = "confounded with order"
_RANK_COLUMNS = ["a", "b", "test", "n", "zeros", "ties", "effect", "low", "high", "p", "p_holm"]
_TERM_COLUMNS = ["people", "scenes", "F", "df1", "df2", "effect", "low", "high", "p", "p_holm"]
_PAIR_COLUMNS = ["factor", "a", "b", "people", "estimate", "low", "high", "d", "p", "p_holm"]


def build(study: Study) -> Section | None:
    """For a task with no comparisons of its own: on the score that it gave, and on time."""
    kinds = study.data.trials["task_type"].unique()
    trials = pd.concat([study.data.main_trials(kind) for kind in kinds] or [study.data.analysed])
    names = ["score", "log_seconds"] if trials["score"].notna().any() else ["log_seconds"]
    return _section(study, dict.fromkeys(names, trials.reset_index(drop=True)))


def of_regions(study: Study) -> Section | None:
    trials, measures = study.data.analysed, {}
    if trials["stimulus"].isin(study.data.with_truth).any():
        measures = dict.fromkeys(SEGMENT_SCORES, scored := study.scoring.trials)
        if scored["false_alarm_share"].notna().any():
            measures["false_alarm_share"] = scored
    return _section(study, measures | {"log_seconds": trials})


def of_questionnaires(study: Study) -> Section | None:
    return _section(study, {})


def _section(study: Study, measures: Measures) -> Section | None:
    if "comparisons" in study.sections:
        return None
    section, info = Section("comparisons", "Comparisons"), study.data.info
    with section.part():
        need(info.factors, "The study has no factor, so there are no conditions to compare.")
        orders = _fixed_orders(section, study)
        if measures:
            with section.part("Factorial model"):
                _factorial(section, info, measures, orders)
            with section.part("Rank tests"):
                _ranks(section, info, measures)
        with section.part("Questionnaires"):
            _questionnaires(section, study, orders)
        section.method(
            "Rank tests are two-sided: Wilcoxon’s signed-rank test within people, with zero "
            "differences dropped, and Mann-Whitney between people, aligned on the other between "
            "factors. Ties share a mean rank. The effect size r is the rank-biserial correlation. "
            "Holm’s adjustment is over the rows of one table that share a measure."
        )
    return section


def _for_each_outcome(
    info: StudyInfo,
    measures: Measures,
    analysis: Callable[..., pd.DataFrame],
    section: Section | None = None,
) -> pd.DataFrame:
    """`section` is told why an outcome is missing."""
    need(len(measures["log_seconds"]), "No completed participant has a trial.")
    tables, reasons = [], {}
    for outcome, trials in measures.items():
        try:
            tables.append(analysis(trials, outcome, info))
            tables[-1].insert(0, "outcome", outcome)
        except Unsupported as reason:
            reasons[outcome] = str(reason)
    need(tables, next(iter(reasons.values()), ""))
    for outcome, why in reasons.items():
        if section:
            section.reason(OUTCOMES[outcome], f"{OUTCOMES[outcome]}: {why}")
    return pd.concat(tables, ignore_index=True)


def _tables(
    section: Section, name: str, table: pd.DataFrame, caption: str, columns: list[str], **names: str
) -> None:
    """The first measure in view, and the others folded away below it."""
    for index, (outcome, rows) in enumerate(table.groupby("outcome", sort=False)):
        title = f"{OUTCOMES[str(outcome)]}: {caption}"
        section.table(f"{name}_{outcome}", rows, title, names, columns=columns, folded=index > 0)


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


def _factorial(section: Section, info: StudyInfo, measures: Measures, orders: list[str]) -> None:
    terms = _for_each_outcome(info, measures, comparisons.factorial, section)
    means, pairs = (
        _for_each_outcome(info, measures, analysis)
        for analysis in (comparisons.marginal_means, comparisons.contrasts)
    )
    pooled = "segment_f" in measures
    section.text(
        "These are the default tests. They treat both people and scenes as samples, so a result "
        "should hold for new people hearing new scenes. Each trial counts equally"
        + (
            ", so the means differ a little from the pooled scores under Quality."
            if pooled
            else "."
        )
    )
    if not terms["scenes_vary"].all():
        section.text(
            "Some cell has only one scene, so here the results hold for these scenes only."
        )
    varied = sum(measures["log_seconds"][name].nunique() > 1 for name in info.factors)
    alone = ~terms["term"].str.contains(" × ").groupby(terms["outcome"]).transform("any") & (
        varied > 1
    )
    if alone.any():
        section.text(
            "Some cell has too little data, so each factor is tested alone, with no interactions "
            "and no allowance for the other factors."
        )
    notes = []
    if "false_alarm_share" in measures:
        notes.append(
            "Trials with no event to find are left out of F, precision and recall. They are "
            "compared on false alarms: the share of the scene that was marked."
        )
    if cut := int(measures["log_seconds"]["timed_out"].sum()):
        notes.append(
            f"{count(cut, 'trial')} timed out, and would have taken longer. In a cell with such "
            "trials, log time is fitted as a censored normal."
        )
    for note in notes:
        section.text(note)
    section.figure(
        "conditions",
        "The mean over trials at each level, with its 95% interval over people and scenes. Time is "
        "the geometric mean. Levels that share scenes can differ even where intervals overlap.",
        partial(_draw, means=means),
        (7, 0.8 + 0.25 * len(means.drop_duplicates(["factor", "level"]))),
    )
    columns = ["term", *_TERM_COLUMNS]
    _tables(
        section,
        "factorial",
        terms,
        "main effects and interactions.",
        columns,
        effect="Cohen’s f",
        low="90% CI",
    )
    _tables(
        section, "contrasts", pairs, "differences between levels.", _PAIR_COLUMNS, estimate="A − B"
    )
    section.table(
        "marginal_means", means, "The means in the figure; time is in log seconds.", folded=True
    )
    for outcome in measures:
        own = (table[table["outcome"] == outcome] for table in (terms.assign(alone=alone), pairs))
        _findings(section, outcome, *own, orders=orders)
    section.method(
        "Conditions were compared on each trial’s score and log time in a factorial model of cell "
        "means. Its covariance adds a part clustered by participant and a part clustered by scene "
        "(CR2), less their shared residual, with Satterthwaite’s degrees of freedom and a "
        "Huynh-Feldt correction. A trial whose score is undefined is left out of that measure."
    )
    section.methods += notes


def _findings(
    section: Section, outcome: str, terms: pd.DataFrame, pairs: pd.DataFrame, *, orders: list[str]
) -> None:
    """The score and time get every main effect and the clear interactions; others, one sentence."""
    measure = "Time on task" if outcome == "log_seconds" else OUTCOMES[outcome]
    clear, mixed, unclear, interactions = {}, {}, [], []
    for term in terms.dropna(subset="p").to_dict("records"):
        caveats = {
            "for these scenes only": not term["scenes_vary"],
            "tested alone": term["alone"],
            CONFOUNDED: set(term["term"].split(" × ")) & set(orders),
        }
        notes = [f"adjusted {p_value(term['p_holm'])}", *filter(caveats.get, caveats)]
        name = f"{words(term['term'])} ({'; '.join(notes)})"
        own = pairs[pairs["factor"] == term["term"]].sort_values("estimate", key=abs)
        apart = own[own["p_holm"] < 0.05]
        if term["p_holm"] < 0.05 and len(own):
            clear[name] = _gap(outcome, (apart if len(apart) else own).iloc[-1])
        elif term["p_holm"] < 0.05:
            interactions.append(name)
        elif len(apart):
            pair = apart.iloc[-1]
            mixed[name] = f"{_gap(outcome, pair)}, adjusted {p_value(pair['p_holm'])}"
        elif len(own):
            unclear.append(name)
    if outcome not in ("score", "segment_f", "log_seconds"):
        if clear:
            section.finding(f"{measure} depended on {listed(clear)}.")
        return
    for name, gap in clear.items():
        section.finding(f"{measure} depended on {name}: {gap}.")
    for name, gap in mixed.items():
        section.finding(f"{measure} gave mixed evidence on {name}. Among pairs of levels, {gap}.")
    if interactions:
        section.finding(f"{measure} showed an interaction for {listed(interactions)}.")
    if unclear:
        section.finding(f"{measure} showed no clear effect of {listed(unclear, 'or')}.")


def _gap(outcome: str, pair: "pd.Series[Any]") -> str:
    a, b, gap, low, high = pair[["a", "b", "estimate", "low", "high"]]
    if gap < 0:
        a, b, gap, low, high = b, a, -gap, -high, -low
    if outcome != "log_seconds":
        return f"“{a}” scored {number(gap)} above “{b}” ({interval(low, high)})"
    times, least, most = np.exp([gap, low, high])
    return f"“{a}” took {number(times, 2)} times as long as “{b}” ({interval(least, most, 2)})"


def _draw(figure: "Figure", means: pd.DataFrame) -> None:
    rows = means[["factor", "level"]].drop_duplicates()
    names = [f"{short(factor, 18)}: {short(level, 16)}" for factor, level in rows.to_numpy()]
    breaks = np.flatnonzero(~rows["factor"].duplicated())[1:] - 0.5
    drawn = means["outcome"].unique()
    panels = figure.subplots(1, len(drawn), squeeze=False)[0]
    for axes, outcome in zip(panels, drawn, strict=True):
        values = rows.merge(means[means["outcome"] == outcome], how="left")
        values = values[["estimate", "low", "high"]]
        timed = outcome == "log_seconds"
        if values["estimate"].dropna().between(0, 1).all() and not timed:
            values = values.clip(0, 1)
        forest(axes, names, values.apply(np.exp) if timed else values, "estimate")
        axes.set_xlabel("Time (s)" if timed else OUTCOMES[outcome])
        axes.locator_params(axis="x", nbins=3)
        for y in breaks:
            axes.axhline(y, color=RULE, lw=0.8)
        if axes is not panels[0]:
            axes.set_yticks([])


def _ranks(section: Section, info: StudyInfo, measures: Measures) -> None:
    tests = _for_each_outcome(info, measures, comparisons.rank_tests)
    section.text(
        "Each person gives one mean a level. Where levels have scenes of their own, the factorial "
        "model is fitted to the trials’ ranks instead (crossed ranks). A positive r means that A "
        "is higher."
    )
    _tables(section, "ranks", tests, "rank tests.", ["factor", *_RANK_COLUMNS], effect="r")
    if any(len(v) > 2 and name not in info.stimulus_factors for name, v in info.factors.items()):
        omnibus = _for_each_outcome(info, measures, comparisons.omnibus_rank_tests)
        section.table(
            "omnibus_ranks", omnibus, "Rank tests over all of a factor’s levels.", folded=True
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
        caveat = f"; {CONFOUNDED}" if row["factor"] in orders else ""
        section.finding(
            f"Answers to “{row['text']}” were higher with “{higher}” than with “{lower}” "
            f"(r = {number(abs(row['effect']), 2)}, adjusted {p_value(row['p_holm'])}{caveat})."
        )
