"""The confirmatory part of a report: what the study file planned, and how it came out."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis import outcomes
from earmark.analysis.dataset import Dataset
from earmark.analysis.plan import AnalysisPlan
from earmark.analysis.plan_exclusions import people_meeting
from earmark.analysis.plan_model import ALPHA, PlannedModel, fit_plan
from earmark.analysis.stats import Unsupported
from earmark.base.wording import words
from earmark.report import charts, plan_wording
from earmark.report.parts import Section, Study
from earmark.report.sections.factorial import CONFOUNDED
from earmark.report.wording import count, interval, listed, number, p_value

_ON_SCALE = ["estimate", "low", "high", "low_90", "high_90"]


def with_exclusions(data: Dataset) -> Dataset:
    """Someone who meets several of the plan's rules is put down to the first."""
    kept = data
    for rule in data.info.plan.exclude if data.info.plan else ():
        if people := people_meeting(data, rule) & set(kept.people["participant"]):
            kept = kept.exclude(people, f"planned: {plan_wording.rule(rule, data.info)}")
    return kept


def build(study: Study) -> Section | None:
    info, section = study.data.info, Section("plan", "Planned analysis", is_exploratory=False)
    if not (plan := info.plan):
        return None
    section.results |= {"outcome": plan.outcome, "fingerprint": plan.fingerprint}
    source = f"The study file sets out this analysis (fingerprint {plan.fingerprint})"
    section.text(f"{source}. A study file cannot change once its study has opened.")
    if plan.hypothesis:
        section.text(f"Hypothesis: {plan.hypothesis}")
    section.text(plan_wording.outcome(plan))
    contrasts = "; ".join(map(plan_wording.contrast, plan.contrasts))
    section.methods += [
        f"{source}.",
        plan_wording.outcome(plan),
        f"The planned contrasts are: {contrasts}.",
        *plan_wording.model(plan, info),
        *plan_wording.tests(plan),
    ]
    fit = None
    with section.part("Confirmatory tests"):
        try:
            fit = fit_plan(study.data, plan)
        except Unsupported as reason:
            section.finding(f"The planned tests cannot be run on this data. {reason}")
            raise
        _tests(section, study.data, fit)
    if fit and plan.covariates:
        with section.part("Covariates"):
            _covariates(section, fit)
    if plan.exclude and study.before_exclusions and len(study.before_exclusions.people):
        with section.part("Planned exclusions"):
            if _exclusions(section, study.before_exclusions, plan) and fit:
                table = _table(fit_plan(study.before_exclusions, plan))
                caption = "Exploratory: the same tests with nobody excluded by these rules."
                _show(section, "plan_without_exclusions", table, caption, plan, folded=True)
    return section


def _table(fit: PlannedModel) -> pd.DataFrame:
    table = fit.tests()
    table.insert(0, "contrast", np.arange(len(table)) + 1)
    table.insert(1, "text", [_upper(plan_wording.contrast(c)) for c in fit.plan.contrasts])
    return table


def _upper(text: str) -> str:
    return text[:1].upper() + text[1:]


def _title(plan: AnalysisPlan) -> str:
    return _upper(plan.outcome_text)


def _as_shown(table: pd.DataFrame, plan: AnalysisPlan) -> pd.DataFrame:
    """Times as ratios. `se` stays that of the logarithm."""
    ratios = {name: np.exp(table[name]) for name in _ON_SCALE if name in table and plan.is_time}
    return table.assign(**ratios)


def _show(
    section: Section, name: str, table: pd.DataFrame, caption: str, plan: AnalysisPlan, folded: bool
) -> None:
    headings = {"contrast": "No.", "text": "Contrast", "p_equivalence": "p (TOST)"}
    headings |= {"estimate": "Ratio" if plan.is_time else "Difference"}
    headings |= {"p_equivalence_holm": "p (TOST, Holm)"}
    columns = ["contrast", "text", "estimate", "low", "high", "df", "p"]
    columns += ["p_holm", "p_equivalence_holm"] if len(table) > 1 else ["p_equivalence"]
    shown = [column for column in columns if column in table]
    section.table(name, _as_shown(table, plan), caption, headings, columns=shown, folded=folded)


def _tests(section: Section, data: Dataset, fit: PlannedModel) -> None:
    plan, model, table = fit.plan, fit.model, _table(fit)
    title, known = _title(plan), data.info.order != "unknown"
    orders = outcomes.fixed_orders(data.main_trials(None), data.info.within) if known else {}
    for given, row in zip(plan.contrasts, _as_shown(table, plan).to_dict("records"), strict=True):
        caveats = {
            "for these scenes only": not model.scenes_vary,
            CONFOUNDED: given.compare.keys() & orders.keys(),
        }
        section.finding(_verdict(row, plan, [name for name in caveats if caveats[name]]))
    section.text(" ".join(plan_wording.tests(plan)))
    sizes = f"{count(model.people, 'person', 'people')} and {count(model.scenes, 'scene')}"
    caption = f"{title}: the planned contrasts, over {sizes}. Intervals are not adjusted."
    _show(section, "plan_contrasts", table, caption, plan, folded=False)
    band = " The thick part is the 90% interval, and effects in the band are too small to matter."
    section.figure(
        "plan_contrasts",
        f"Each contrast with its 95% interval.{band if plan.margin else ''}",
        partial(_draw, table=_as_shown(table, plan), plan=plan),
        (7, 0.9 + 0.3 * len(table)),
    )
    notes = []
    if model.random:
        terms = listed(words(" × ".join(term)) for term in model.random)
        notes.append(f"The model had random effects of {terms}.")
    if not model.scenes_vary:
        notes.append("Each cell had only one scene, so the results hold for these scenes only.")
    if fit.censored:
        notes.append(f"The time was censored in {fit.censored:,} of {len(model.trials):,} trials.")
    section.text(" ".join(notes))
    section.methods += notes
    section.results["random"] = model.random
    section.models["planned-contrasts"] = model
    section.contrasts["planned-contrasts"] = fit.weights


def _verdict(row: dict[Any, Any], plan: AnalysisPlan, caveats: list[str]) -> str:
    digits, adjusted = 2 if plan.is_time else 3, "adjusted " if len(plan.contrasts) > 1 else ""
    notes = [f"{interval(row['low'], row['high'], digits)}, {adjusted}{p_value(row['p_holm'])}"]
    size = f"{'ratio' if plan.is_time else 'difference'} of {number(row['estimate'], digits)}"
    differs, subject = row["p_holm"] < ALPHA, _title(plan)
    result = f"differed, by a {size}" if differs else f"did not clearly differ, with a {size}"
    title = f"Contrast {row['contrast']}. {row['text']}"
    sentence = f"{title}. {subject} {result} ({'; '.join(notes + caveats)})."
    if not plan.margin:
        return sentence
    test = f"equivalence {adjusted}{p_value(row['p_equivalence_holm'])}"
    if row["p_equivalence_holm"] < ALPHA:
        return f"{sentence} The effect is too small to matter ({test})."
    return sentence if differs else f"{sentence} An effect that matters is not ruled out ({test})."


def _draw(figure: Figure, table: pd.DataFrame, plan: AnalysisPlan) -> None:
    axes, length = figure.subplots(), 16 if charts.is_narrow(figure) else 32
    names = [
        charts.short(c.name or f"Contrast {n}", length) for n, c in enumerate(plan.contrasts, 1)
    ]
    scale = np.exp if plan.is_time else float
    if plan.margin:
        axes.axvspan(scale(-plan.margin), scale(plan.margin), color=charts.RULE, alpha=0.6, lw=0)
        axes.hlines(
            range(len(table)), table["low_90"], table["high_90"], color=charts.colour(0), lw=3.2
        )
    axes.axvline(scale(0), color=charts.MUTED, lw=0.8)
    charts.forest(axes, names, table, "estimate")
    axes.set_xlabel("Ratio of times" if plan.is_time else f"Difference in {plan.outcome_text}")


def _covariates(section: Section, fit: PlannedModel) -> None:
    for covariate in fit.plan.covariates:
        name, note = words(covariate.name), ""
        if all(used != covariate.name for used, _ in fit.terms):
            note = (
                f"The covariate {name} was left out: it adds nothing to the cells and the others."
            )
        elif skipped := fit.unanswered[covariate.name]:
            note = f"{count(skipped, 'person', 'people')} gave no answer for {name}."
        if note:
            section.text(note)
            section.method(note)
    if fit.terms:
        names = pd.DataFrame(fit.terms, columns=["covariate", "value"])
        table = pd.concat([names, pd.DataFrame(fit.model.slopes())], axis=1)
        scale = ", in log seconds" if fit.plan.is_time else ""
        section.table(
            "plan_covariates",
            table,
            f"The change with one unit, or between categories{scale}. These are not planned tests.",
            {"value": "Categories", "estimate": "Change"},
            columns=[name for name in table.columns if name != "value" or table["value"].any()],
        )


def _exclusions(section: Section, everyone: Dataset, plan: AnalysisPlan) -> bool:
    """Whether anyone was excluded."""
    rows, first_rule = [], dict[str, str]()
    for rule in plan.exclude:
        met, text = people_meeting(everyone, rule), plan_wording.rule(rule, everyone.info)
        new = met - first_rule.keys()
        rows.append({"rule": text, "met": len(met), "excluded": len(new)})
        first_rule |= dict.fromkeys(new, text)
    total = count(len(everyone.people), "person", "people")
    each = "; ".join(f"{row['excluded']:,} because {row['rule']}" for row in rows)
    sentence = f"The planned rules excluded {len(first_rule):,} of {total} who completed: {each}."
    section.finding(sentence)
    section.text("Those excluded are left out of the whole report.")
    section.results["excluded"] = sentence
    section.table(
        "plan_exclusions",
        pd.DataFrame(rows),
        "Someone who meets several rules is put down to the first.",
        {"rule": "A person is excluded if", "met": "Met the rule"},
    )
    if first_rule:
        people = pd.DataFrame(sorted(first_rule.items()), columns=["participant", "rule"])
        section.file("plan_excluded", people, "Who was excluded")
    return bool(first_rule)
