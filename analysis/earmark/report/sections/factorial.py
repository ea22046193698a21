"""The part of Comparisons that has the default tests."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis import comparisons, outcomes
from earmark.analysis.dataset import Dataset
from earmark.analysis.info import StudyInfo
from earmark.analysis.stats import need
from earmark.base.wording import words
from earmark.report import comparison_charts
from earmark.report.measures import TIME, Measure, for_each, joined, show_each, title_of
from earmark.report.parts import Section
from earmark.report.wording import count, interval, listed, number, p_value

CONFOUNDED = "confounded with order"
METHOD = (
    "Conditions were compared on each trial’s measures in a linear mixed model, fitted by REML, "
    "with type III F tests and Satterthwaite’s degrees of freedom. People and scenes each had a "
    "random intercept, and a random effect of every term that varies within them, where the data "
    "can tell it from the residual. A trial whose measure is undefined is left out of it."
)
_TERM_COLUMNS = [
    "term",
    "people",
    "scenes",
    "F",
    "df1",
    "df2",
    "effect",
    "low",
    "high",
    "p",
    "p_holm",
]
_PAIR_COLUMNS = ["factor", "a", "b", "people", "estimate", "low", "high", "d", "p", "p_holm"]


def add(
    section: Section,
    data: Dataset,
    measures: list[Measure],
    orders: Collection[str],
    prefix: str = "",
) -> None:
    """`orders` names the factors that are confounded with the order of trials.

    A second section that calls this needs a `prefix`, so that its files have names of their own.
    """
    info = data.info
    fits = for_each(measures, partial(_fit, info), section)
    measures = [measure for measure in measures if measure.name in fits]
    terms, means, pairs = (
        {m.name: analysis(m.trials, m.name, info, fits[m.name]) for m in measures}
        for analysis in (comparisons.factorial, comparisons.marginal_means, comparisons.contrasts)
    )
    for measure in measures:
        twins, own = outcomes.twins(measure.trials, info.factors), fits[measure.name]
        table = terms[measure.name]
        table["alone"] = len(twins) > 1 and all(len(model.levels) == 1 for model in own.values())
        table["same_as"] = [listed(twins.get(term, ())) for term in table["term"]]
        if not measure.is_minor:
            _untested(section, measure, own, [name for name in twins if name not in own])
        for place, model in enumerate(dict.fromkeys(own.values()), 1):
            section.models[f"{measure.name}-{place}" if place > 1 else measure.name] = model
    section.method(METHOD)
    random = (term for model in fits[measures[0].name].values() for term in model.random)
    if names := dict.fromkeys(words(" × ".join(term)) for term in random):
        section.method(f"For {title_of(measures[0].name)}, the random terms were {listed(names)}.")
    _explain(section, measures, joined(terms))
    is_timed = any(measure.name in outcomes.LOG_TIMES for measure in measures)
    of_time = " Time is the geometric mean." if is_timed else ""
    section.figure(
        f"{prefix}conditions",
        f"The model’s mean at each level, with its 95% interval over people and scenes.{of_time} "
        "Levels that share scenes can differ even where intervals overlap.",
        partial(comparison_charts.draw_means, means=joined(means)),
        comparison_charts.size_of_means(joined(means)),
    )
    caption, headings = "main effects and interactions.", {"effect": "Cohen’s f", "low": "90% CI"}
    show_each(section, "factorial", terms, caption, _TERM_COLUMNS, **headings)
    caption = "differences between levels."
    show_each(section, "contrasts", pairs, caption, _PAIR_COLUMNS, estimate="A − B")
    caption = f"The means in the figure{'; time is in log seconds' if is_timed else ''}."
    section.table(f"{prefix}marginal_means", joined(means), caption, folded=True)
    for measure in measures:
        announced = findings(section, measure, terms[measure.name], pairs[measure.name], orders)
        for place, term in enumerate(announced, 1):
            _interaction(section, data, measure, term.split(" × "), place)


def _fit(info: StudyInfo, measure: Measure) -> comparisons.Fits:
    fits = comparisons.models(measure.trials, measure.name, info)
    need(all(model.converged for model in fits.values()), "The mixed model did not converge.")
    return fits


def _untested(
    section: Section, measure: Measure, fits: comparisons.Fits, factors: list[str]
) -> None:
    if not any(model.fit for model in fits.values()):
        section.finding(f"{measure.subject} did not vary within any cell, so it has no test.")
    elif factors:
        names = listed(map(words, factors), "or")
        section.finding(f"{measure.subject} has too little data for a test of {names}.")


def _explain(section: Section, measures: list[Measure], terms: pd.DataFrame) -> None:
    trials = {measure.name: measure.trials for measure in measures}
    pooled = ", so the means differ a little from the pooled scores under Quality"
    section.text(
        "These are the default tests. They treat both people and scenes as samples, so a result "
        "should hold for new people hearing new scenes. Each trial counts equally"
        f"{pooled if 'segment_f' in trials else ''}."
    )
    if any(model.fit for model in section.models.values()):
        section.text("The script tables/models.R, beside this page, repeats them in R with lme4.")
    notes = []
    if not terms["scenes_vary"].all():
        notes.append(
            "Each cell has only one scene, so here the results hold for these scenes only."
        )
    if terms["alone"].any():
        notes.append(
            "Some cell has too little data, so each factor is tested alone, with no interactions "
            "and no allowance for the other factors."
        )
    if "false_alarm_share" in terms["outcome"].to_numpy():
        notes.append(
            "Trials with no event to find are left out of F, precision and recall. They are "
            "compared on false alarms: the share of the scene that was marked."
        )
    if TIME in trials and (cut := trials[TIME]["timed_out"].sum()):
        notes.append(
            f"{count(cut, 'trial')} timed out, and would have taken longer. In a cell with such "
            "trials, log time is fitted as a censored normal."
        )
    for note in notes:
        section.text(note)
        section.method(note)


def findings(
    section: Section,
    measure: Measure,
    terms: pd.DataFrame,
    pairs: pd.DataFrame,
    orders: Collection[str],
) -> list[str]:
    """State every main effect and each clear interaction, and give those interactions."""
    clear, mixed, interactions, unclear = {}, {}, {}, []
    for term in terms[~terms["term"].isin(measure.stated)].dropna(subset="p").to_dict("records"):
        caveats = {
            "for these scenes only": not term["scenes_vary"],
            "tested alone": term["alone"],
            f"cannot be told from {words(term['same_as'])}": term["same_as"],
            CONFOUNDED: set(term["term"].split(" × ")) & set(orders),
        }
        notes = [f"adjusted {p_value(term['p_holm'])}", *filter(caveats.get, caveats)]
        name = f"{words(term['term'])} ({'; '.join(notes)})"
        own = pairs[pairs["factor"] == term["term"]].sort_values("estimate", key=abs)
        apart = own[own["p_holm"] < 0.05]
        if term["p_holm"] < 0.05 and len(own):
            clear[name] = _gap(measure.name, (apart if len(apart) else own).iloc[-1])
        elif term["p_holm"] < 0.05:
            interactions[name] = term["term"]
        elif len(apart) and len(own) > 1:  # With two levels, the pair's test is the term's own.
            pair = apart.iloc[-1]
            mixed[name] = f"{_gap(measure.name, pair)}, adjusted {p_value(pair['p_holm'])}"
        elif len(own):
            unclear.append(name)
    subject = measure.subject
    if measure.is_minor:
        if clear:
            section.finding(f"{subject} depended on {listed(clear)}.")
        return []
    for name, gap in clear.items():
        section.finding(f"{subject} depended on {name}: {gap}.")
    for name, gap in mixed.items():
        section.finding(f"{subject} gave mixed evidence on {name}. Among pairs of levels, {gap}.")
    if interactions:
        section.finding(f"{subject} showed an interaction for {listed(interactions)}.")
    if unclear:
        section.finding(f"{subject} showed no clear effect of {listed(unclear, 'or')}.")
    return list(interactions.values())


def _gap(outcome: str, pair: pd.Series[Any]) -> str:
    a, b, gap, low, high = pair[["a", "b", "estimate", "low", "high"]]
    if gap < 0:
        a, b, gap, low, high = b, a, -gap, -high, -low
    if outcome not in outcomes.LOG_TIMES:
        return f"“{a}” scored {number(gap)} above “{b}” ({interval(low, high)})"
    times, least, most = np.exp([gap, low, high])
    return f"“{a}” took {number(times, 2)} times as long as “{b}” ({interval(least, most, 2)})"


def _interaction(
    section: Section, data: Dataset, measure: Measure, term: list[str], place: int
) -> None:
    name, about = (
        f"interaction_{measure.name}_{place}",
        f"{measure.subject} by {listed(map(words, term))}",
    )
    with section.part():
        means = comparisons.simple_means(measure.trials, measure.name, data.info, term)
        means = data.in_order(means)
        section.figure(
            name,
            f"{about}: means with 95% intervals over people and scenes.",
            partial(
                comparison_charts.draw_interaction, means=means, term=term, outcome=measure.name
            ),
            comparison_charts.size_of_interaction(means, term),
        )
        scale = ", in log seconds" if measure.name in outcomes.LOG_TIMES else ""
        section.table(name, means, f"{about}{scale}.", folded=True)
