import math

from earmark.analysis import agreement
from earmark.base.wording import words
from earmark.report.parts import Section, Study
from earmark.report.wording import interval, number, percent


def build(study: Study) -> Section:
    section = Section("agreement", "Agreement")
    section.text(
        "Krippendorff’s alpha is 1 for perfect agreement and 0 for chance. Raw agreement is the "
        "share of pairs of answers that are the same, and is high wherever one answer is common."
    )
    kinds = [
        ("event", "Which class is active when", agreement.event_agreement),
        ("proximity", "Near or far", agreement.proximity_agreement),
    ]
    clauses, by_class = [], ""
    for name, subject, measure in kinds:
        with section.part(subject):
            table = measure(study.data)
            overall = table.iloc[-1]
            section.headline[f"{name}_alpha"] = overall["alpha"]
            alpha, spread = (
                number(overall["alpha"], 2),
                interval(overall["low"], overall["high"], 2),
            )
            if math.isnan(overall["alpha"]):
                section.text("Every answer is the same, so alpha is undefined.")
            else:
                raw = percent(overall["raw_agreement"])
                section.text(f"Alpha is {alpha} ({spread}), and raw agreement is {raw}.")
                clauses.append(f"{alpha} on {subject.lower()} ({spread})")
            caption = f"{subject}: agreement in each cell, and the mean over cells."
            section.table(f"{name}_agreement", table, caption, folded=len(table) > 7)
            if name == "event":
                by_class = _by_class(section, study)
    if clauses:
        section.finding(f"Agreement (Krippendorff’s alpha) was {', and '.join(clauses)}.{by_class}")
        section.method(
            "Agreement is Krippendorff’s nominal alpha among the people of one cell, averaged over "
            "cells. Its units are segments of each class that someone used, or for proximity "
            "matched events, without “not sure”. Intervals are from a jackknife over scenes."
        )
    return section


def _by_class(section: Section, study: Study) -> str:
    """Gives a sentence on the range, which one figure for all classes hides."""
    table = agreement.class_agreement(study.data)
    if table["alpha"].round(2).nunique() < 2:
        return ""
    section.table("class_agreement", table, "Agreement by class.", folded=len(table) > 12)
    low, high = (
        f"{number(table['alpha'].iloc[i], 2)} for {words(table['label'].iloc[i])}" for i in (0, -1)
    )
    return f" By class, agreement on when it is active ran from {low} to {high}."
