"""The section on labels for whole clips, and its measures for the comparisons."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from earmark.analysis import tag_answers, tag_votes
from earmark.analysis.conditions import one_task_a_condition
from earmark.analysis.stats import Unsupported, need
from earmark.analysis.tags import NOT_SURE, RATES, UNANSWERED, UNASKED, Flags, Tags
from earmark.base.wording import words
from earmark.report import tag_charts
from earmark.report.measures import Measure, present
from earmark.report.parts import Section, Study
from earmark.report.wording import count, interval, listed, number, percent

MOST_UNFOLDED = 20
_HEADINGS = {
    "clip_precision": "Precision",
    "clip_recall": "Recall",
    "clip_f": "F",
    "clip_accuracy": "Accuracy",
    "clip_false_share": "False tags",
    "clip_true": "Times present",
    "yes_share": "Said yes",
}


def measures(study: Study) -> list[Measure]:
    try:
        tags = Tags(study.data)
    except Unsupported:
        return []
    names = ["clip_f", "clip_precision", "clip_recall", "clip_false_share"]
    found = present(tags.scored, names) if tags.known.any() else []
    # Otherwise the time on task, which is always compared, says the same.
    usual = one_task_a_condition(study.data, "annotate")
    is_usual = usual["task_type"].equals(tags.trials["task_type"])
    if not is_usual or (tags.timed["set_share"] < 1).any():
        found += present(tags.timed, ["log_set_seconds"])
    return found


def build(study: Study) -> Section:
    section = Section("tags", "Clip labels")
    with section.part():
        tags = Tags(study.data)
        if tags.from_regions.any():
            _explain_regions(section, tags)
        with section.part("Against the truth"):
            _overall(section, tags)
            _by_class(section, tags)
        with section.part("Time for a complete set of labels"):
            _time(section, tags)
        with section.part("Agreement on labels"):
            _agreement(section, tags)
        if (tags.said == NOT_SURE).any():
            with section.part("Not sure"):
                _not_sure(section, tags)
        if tags.rows["confidence"].notna().any():
            with section.part("Confidence"):
                _confidence(section, tags)
        with section.part("Consensus"):
            _consensus(section, tags)
    return section


def _levels(tags: Tags) -> Iterator[tuple[str, str, Flags]]:
    """Each level of each factor that has trials here, with which trials those are."""
    for name, levels in tags.data.info.factors.items():
        for level in levels:
            if (own := (tags.trials[name] == level).to_numpy()).any():
                yield name, level, own


def _with_all(tags: Tags) -> list[tuple[str, str, Flags]]:
    return [("(all)", "", np.ones(len(tags.trials), dtype=bool)), *_levels(tags)]


def _explain_regions(section: Section, tags: Tags) -> None:
    marked = [
        f"{words(name)} “{level}”"
        for name, level, own in _levels(tags)
        if tags.from_regions[own].all()
    ]
    where = f"With {listed(marked, 'or')}" if marked else "In some conditions"
    sentence = (
        f"{where}, people marked regions. To compare the tasks on one measure, a label with any "
        "region in a clip counts as a tag of that clip."
    )
    section.text(f"{sentence} The sections on regions cover only those conditions.")
    section.method(sentence)


def _overall(section: Section, tags: Tags) -> None:
    overall, factors = tags.by(), list(tags.data.info.factors)
    total = overall.iloc[0]
    section.headline |= {name: total[name] for name in RATES[:3]}
    if unscored := int((~tags.known).sum()):
        section.text(f"{count(unscored, 'trial')} on recordings with no truth could not be scored.")
    if total["clip_given"] and total["clip_true"]:
        section.finding(
            f"Against the truth, clip-level F was {number(total['clip_f'])} (precision "
            f"{number(total['clip_precision'])}, recall {number(total['clip_recall'])})."
        )
    section.method(
        "Clip-level scores compare the labels given to a clip with those in its truth, among the "
        "labels that the trial offered. Accuracy is the share of those labels that were rightly "
        "given or withheld, and false tags are the share of absent labels that were given. "
        "Tables pool counts over trials."
    )
    if (tags.said == UNANSWERED).any():
        section.method("A label that had no answer when time ran out counts as not given.")
    levels = [
        tags.by([name]).rename(columns={name: "level"}).assign(factor=name) for name in factors
    ]
    table = pd.concat([overall.assign(factor="(all)", level=""), *levels], ignore_index=True)
    table = table[["factor", "level", *overall.columns]]
    shown, caption = ["people", "trials", *RATES], "Clip-level scores, with counts pooled."
    section.table("clip_scores", table, caption, _HEADINGS, columns=["factor", "level", *shown])
    if len(factors) > 1:
        cells, caption = tags.by(factors), "Clip-level scores in each cell."
        shown = [*factors, *shown]
        section.table("clip_by_cell", cells, caption, _HEADINGS, columns=shown, folded=True)
    section.file("clip_by_person", tags.by(["participant"]), "Each person’s clip-level scores")
    section.file("clip_by_trial", tags.scored, "Each trial’s clip-level counts and scores")


def _by_class(section: Section, tags: Tags) -> None:
    classes = tags.by_class()
    need(len(classes), "Neither the truth nor any answer has a label.")
    section.results["macro_f"] = macro = classes["clip_f"].mean()
    section.table(
        "clip_by_class",
        classes,
        f"Clip-level scores by class. The mean of their F is {number(macro)}.",
        _HEADINGS,
        columns=["label", "clip_true", *RATES],
        folded=len(classes) > MOST_UNFOLDED,
    )
    found = classes[classes["clip_true"] > 0].sort_values("clip_recall", kind="stable")
    if found["clip_recall"].nunique() > 1:
        worst, best = (
            f"{number(found['clip_recall'].iloc[i], 2)} for {words(found['label'].iloc[i])}"
            for i in (0, -1)
        )
        section.finding(f"Clip-level recall ran from {worst} to {best}.")
    by_level = [
        tags.by_class(own).assign(factor=name, level=level)
        for name, level, own in _levels(tags)
        if (own & tags.known).any()
    ]
    if by_level:
        table = pd.concat(by_level, ignore_index=True)[["factor", "level", *classes.columns]]
        section.file("clip_by_class_and_level", table, "Scores by class at each level")
    if len(found) > 1:
        _draw_classes(section, found, by_level)
    pairs = tags.confusions()
    if 2 * pairs["trials"].sum() > tags.known.sum():
        caption = "Confusions, in trials with one true label and one given."
        wrong = pairs[pairs["truth"] != pairs["answer"]]
        if len(wrong):
            section.table("clip_confusions", wrong, caption, folded=len(wrong) > MOST_UNFOLDED)
        section.file("clip_confusion", pairs, "Each pair of a true and a given label")


def _draw_classes(section: Section, classes: pd.DataFrame, by_level: list[pd.DataFrame]) -> None:
    """With a mark for each level of the first factor, if it has few."""
    labels = list(classes.nlargest(tag_charts.MOST_CLASSES, "clip_true")["label"])
    by_level = [table for table in by_level if len(table)]
    factor = by_level[0]["factor"][0] if by_level else ""
    series = {table["level"][0]: table for table in by_level if table["factor"][0] == factor}
    if not 1 < len(series) <= tag_charts.MOST_LEVELS:
        factor, series = "", {"": classes}
    most = f"the {len(labels)} commonest classes" if len(labels) < len(classes) else "each class"
    ordered = [label for label in classes["label"][::-1] if label in labels]
    section.figure(
        "clip_classes",
        f"Clip-level recall and precision for {most}.",
        partial(tag_charts.draw_classes, labels=ordered, series=series, factor=factor),
        (7, 1.1 + 0.2 * len(labels)),
    )


def _time(section: Section, tags: Tags) -> None:
    timed = tags.timed
    need(timed["seconds"].notna().any(), "No trial has a recorded time.")
    size = int((tags.said != UNASKED).any(axis=0).sum())
    rows = []
    for name, level, own in _with_all(tags):
        trials = timed[own].dropna(subset="seconds")
        quartiles = trials["set_seconds"].quantile([0.25, 0.5, 0.75])
        rows.append(
            {"factor": name, "level": level, "trials": len(trials)}
            | {"labels_asked": (size * trials["set_share"]).round().median()}
            | {"trial_seconds": trials["seconds"].median()}
            | dict(zip(("lower_quartile", "median", "upper_quartile"), quartiles, strict=True))
            | {"timed_out": int(trials["timed_out"].sum())}
        )
    table = pd.DataFrame(rows)
    is_scaled, is_cut = (timed["set_share"] < 1).any(), table["timed_out"].any()
    hidden = [] if is_scaled else ["labels_asked", "trial_seconds"]
    hidden += [] if is_cut else ["timed_out"]
    caption = f"Seconds to label one clip for all {count(size, 'class', 'classes')}."
    if is_cut:
        caption += " A trial that timed out would have taken longer."
    headings = {"labels_asked": "Labels a trial", "trial_seconds": "Median trial (s)"}
    shown = [column for column in table.columns if column not in hidden]
    section.table("set_time", table, caption, headings, columns=shown)
    section.headline["set_seconds"] = median = table["median"][0]
    is_bound = (timed["timed_out"] & (timed["set_seconds"] <= median)).any()
    bound = "at least " if is_bound else ""
    section.finding(
        f"A complete set of {count(size, 'label')} took a median of {bound}{number(median, 1)} s "
        "a clip."
    )
    if is_scaled:
        sentence = (
            "The time for a complete set of labels is a trial’s time, divided by the share of the "
            "labels in use that it asked about."
        )
        section.text(sentence)
        section.method(sentence)


def _agreement(section: Section, tags: Tags) -> None:
    cells, classes = tag_votes.tag_agreement(tags), tag_votes.class_agreement(tags)
    overall = cells.iloc[-1]
    section.headline["tag_alpha"] = overall["alpha"]
    need(not math.isnan(overall["alpha"]), "Every answer is the same, so alpha is undefined.")
    alpha = f"{number(overall['alpha'], 2)} ({interval(overall['low'], overall['high'], 2)})"
    section.text(
        f"Krippendorff’s alpha is {alpha}, where 1 is perfect agreement and 0 is chance. Raw "
        f"agreement, {percent(overall['raw_agreement'])}, is high wherever most labels are absent."
    )
    caption = "Agreement on labels in each cell, and the mean over cells."
    section.table("tag_agreement", cells, caption, folded=len(cells) > 7)
    many = len(classes) > MOST_UNFOLDED
    section.table("tag_class_agreement", classes, "Agreement by class.", _HEADINGS, folded=many)
    sentence = f"Agreement on a clip’s labels (Krippendorff’s alpha) was {alpha}."
    if classes["alpha"].round(2).nunique() > 1:
        low, high = (
            f"{number(classes['alpha'].iloc[i], 2)} for {words(classes['label'].iloc[i])}"
            for i in (0, -1)
        )
        sentence += f" By class, it ran from {low} to {high}."
    section.finding(sentence)
    section.method(
        "Agreement on a label is Krippendorff’s nominal alpha on yes or no, among the people of "
        "one cell who tagged one clip. Over all labels, observed and expected disagreement are "
        "summed over labels, and alpha is averaged over cells. Intervals are from a jackknife "
        "over clips."
    )


def _not_sure(section: Section, tags: Tags) -> None:
    unsure, asked = tags.said == NOT_SURE, tags.said != UNASKED
    rows = []
    for name, level, own in _with_all(tags):
        judged = unsure[own & tags.known]
        true = (judged & tags.true[own & tags.known]).sum() / judged.sum() if judged.any() else None
        share = unsure[own].sum() / asked[own].sum()
        rows.append((name, level, unsure[own].sum(), share, true))
    columns = ["factor", "level", "answers", "not_sure_share", "present_share"]
    table = pd.DataFrame(rows, columns=columns).astype({"present_share": float})
    headings = {"not_sure_share": "Of labels asked", "present_share": "Truly present"}
    shown = columns if tags.known.any() else columns[:-1]
    section.table("tag_not_sure", table, "Answers of “not sure”.", headings, columns=shown)
    section.method(
        "“Not sure” is no tag, so it misses a label that is present. It is never counted as "
        "accurate, and is left out of agreement and votes."
    )


def _confidence(section: Section, tags: Tags) -> None:
    rows = (tags.judged() if tags.known.any() else tags.rows).dropna(subset="confidence")
    need(len(rows), "No clip with a truth has a confidence.")
    key = ["answer", "confidence"]
    table = rows.groupby(key).size().reset_index(name="answers")
    if "true" in rows:
        right = rows["true"] == (rows["answer"] == tag_answers.YES)
        table["right_share"] = right.groupby([rows[name] for name in key]).mean().to_numpy()
    table = table.sort_values(key, ascending=False, ignore_index=True)
    caption, many = "Answers at each level of confidence.", len(table) > MOST_UNFOLDED
    section.table("tag_confidence", table, caption, {"right_share": "Right"}, folded=many)


def _consensus(section: Section, tags: Tags) -> None:
    need(tags.trials["participant"].nunique() > 1, "A vote takes two people.")
    agreed = tag_votes.consensus(tags)
    section.text(
        f"Over {count(agreed['stimulus'].nunique(), 'clip')}, {count(len(agreed), 'label')} got "
        "a yes from at least half of those who answered."
    )
    section.file("tag_consensus", agreed, "The consensus labels of each clip")
