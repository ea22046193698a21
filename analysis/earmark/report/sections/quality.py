from functools import partial

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis.scores import MISSED, NO_EVENT, RATES, Scoring
from earmark.analysis.stats import need, ratio
from earmark.base.wording import words
from earmark.report.charts import COLOURS, INK, is_narrow, panels, short
from earmark.report.parts import Section, Study
from earmark.report.wording import count, number

MAX_DRAWN_CLASSES = 20
MAX_MATRIX_CLASSES = 200
MOST_CONFUSIONS = 10


def build(study: Study) -> Section:
    section, scoring = Section("quality", "Quality"), study.scoring
    with section.part():
        _overall(section, scoring)
        with section.part("By condition"):
            _by_condition(section, scoring)
        with section.part("By class"):
            _by_class(section, scoring)
        with section.part("By person and trial position"):
            _by_person(section, scoring)
        with section.part("Timing"):
            _timing(section, scoring)
    with section.part("Time on task"):
        _time_on_task(section, study)
    return section


def _overall(section: Section, scoring: Scoring) -> None:
    overall = scoring.by()
    total = overall.iloc[0]
    section.headline = {key: total[key] for key in [*RATES[:3], "event_f", "intersection_f"]}
    section.table(
        "overall", overall, "Scores over all trials.", columns=["trials", *RATES, "intersection_f"]
    )
    if unscored := len(scoring.data.analysed) - len(scoring.trials):
        section.text(f"{count(unscored, 'trial')} on recordings with no truth could not be scored.")
    if total["segment_given"] and total["segment_true"]:
        section.finding(
            f"Against the truth, segment F was {number(total['segment_f'])} (precision "
            f"{number(total['segment_precision'])}, recall {number(total['segment_recall'])}) and "
            f"event F was {number(total['event_f'])}."
        )
    section.method(
        "Segment scores cut each recording into 100 ms segments, active for a class where a region "
        "overlaps them. Event scores match regions to events one to one, with onsets within 200 ms "
        "and offsets within 200 ms or 20% of the event’s length. Error rate is substitutions, "
        "deletions and insertions over the true count. Intersection F (Bilen et al., 2020) takes a "
        "region as right if half of it lies in events of its class, and an event as found if right "
        "regions cover half of it. Tables pool counts over trials."
    )


def _by_condition(section: Section, scoring: Scoring) -> None:
    factors = list(scoring.data.info.factors)
    need(factors, "The study has no factor.")
    levels = pd.concat(
        [scoring.by(name).rename(columns={name: "level"}).assign(factor=name) for name in factors]
    )
    levels = levels[["factor", *levels.columns[:-1]]]
    shown = ["factor", "level", "people", *RATES[:4], "event_f", "event_error_rate"]
    section.table("by_level", levels, "Scores at each level of each factor.", columns=shown)
    if len(factors) > 1:
        shown = [*factors, *shown[2:]]
        section.table(
            "by_cell", scoring.by(factors), "Scores in each cell.", columns=shown, folded=True
        )


def _by_class(section: Section, scoring: Scoring) -> None:
    classes = scoring.by_class()
    need(len(classes), "Neither the truth nor any answer has a region.")
    shown = ["label", "event_true", *RATES[:4], "event_f", "event_error_rate"]
    headings, many = {"event_true": "Events"}, len(classes) > MAX_DRAWN_CLASSES
    section.table("by_class", classes, "Scores by class.", headings, columns=shown, folded=many)
    present = classes[classes["segment_true"] > 0].sort_values("segment_recall")
    if present["segment_recall"].nunique() > 1:
        worst, best = present.iloc[0], present.iloc[-1]
        section.finding(
            f"Recall ran from {number(worst['segment_recall'], 2)} for {words(worst['label'])} to "
            f"{number(best['segment_recall'], 2)} for {words(best['label'])}."
        )
    if many:
        _commonest_confusions(section, scoring.confusions())
    if len(scoring.data.labels) > MAX_MATRIX_CLASSES:
        pairs = scoring.confusions()
        section.file("confusion", pairs, "Each pair of a true and a given class, with its regions")
        return
    matrix = scoring.confusion()
    used = [*classes["label"]]
    matrix = matrix.loc[[*used, matrix.index[-1]], [*used, matrix.columns[-1]]]
    if len(used) <= MAX_DRAWN_CLASSES:
        section.figure(
            "confusion",
            "Confusion between classes. Each region counts for the event that it overlaps best, "
            "one of its own class first. Shading is the share of the row.",
            partial(_draw_confusion, matrix=matrix),
            (7, 1.6 + 0.26 * len(matrix)),
        )
    rows = matrix.reset_index(names="(true class)")
    section.results["confusion"] = rows
    section.file("confusion", rows, "The confusion matrix")


def _commonest_confusions(section: Section, pairs: pd.DataFrame) -> None:
    """In place of a matrix that is too large to read."""
    truth, answer = pairs["truth"], pairs["answer"]
    wrong = pairs[(truth != answer) & (truth != NO_EVENT) & (answer != MISSED)]
    if len(wrong):
        table = wrong.head(MOST_CONFUSIONS).rename(columns={"answer": "taken_for"})
        section.table("commonest_confusions", table, "The commonest confusions between classes.")


def _draw_confusion(figure: Figure, matrix: pd.DataFrame) -> None:
    axes, counts = figure.subplots(), matrix.to_numpy()
    shares = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))
    edges = np.arange(len(counts) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, ec="white", lw=1)
    narrow = is_narrow(figure)
    size, length = (min(6, 42 / len(counts)), 16) if narrow else (7.5, 22)
    for row, column in np.argwhere(counts) if size >= 4 else ():
        ink = "white" if shares[row, column] > 0.55 else INK
        text = f"{counts[row, column]:,}"
        axes.text(column, row, text, ha="center", va="center", c=ink, size=size, in_layout=False)
    names = [short(name, length) for name in matrix.columns]
    axes.set_xticks(
        edges[1:] - 0.5, names, rotation=60 if narrow else 30, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(edges[1:] - 0.5, [short(name, length) for name in matrix.index])
    axes.set(xlabel="Answer", ylabel="Truth", ylim=(edges[-1], edges[0]), frame_on=False)
    axes.tick_params(length=0)


def _by_person(section: Section, scoring: Scoring) -> None:
    people, positions = scoring.by("participant").drop(columns="people"), scoring.by("position")
    ordered = scoring.data.info.order != "unknown"

    caption = "Scores by person" + (", and over the course of a session." if ordered else ".")
    draw = partial(_draw_people, people=people, positions=positions, ordered=ordered)
    section.figure("people_and_position", caption, draw, (7, 2.4))
    if ordered:
        shown = ["position", "trials", *RATES[:4], "event_f", "median_seconds"]
        section.table("by_position", positions, "Scores by position.", columns=shown, folded=True)
    else:
        section.text("The data does not give the order of trials.")
    section.file("by_person", people, "Each person’s scores")
    section.file("by_trial", scoring.trials, "Each trial’s counts and scores")


def _draw_people(
    figure: Figure, people: pd.DataFrame, positions: pd.DataFrame, ordered: bool
) -> None:
    left, *right = panels(figure, 1 + ordered)
    counts, edges = np.histogram(people["segment_f"].dropna(), np.linspace(0, 1, 41))
    left.stairs(counts, edges, fill=True, color=COLOURS[0])
    left.set(xlabel="A person’s segment F", ylabel="People")
    left.locator_params(axis="y", integer=True, nbins=5)
    for axes in right:
        for name, ink in zip(("precision", "recall"), COLOURS, strict=False):
            values = positions[f"segment_{name}"]
            axes.plot(positions["position"], values, "o-", c=ink, ms=3, label=name.title())
        axes.set(xlabel="Trial position", ylabel="Segment score")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.locator_params(nbins=5)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
        axes.grid(axis="y")


def _timing(section: Section, scoring: Scoring) -> None:
    gaps = scoring.deviations()
    need(len(gaps), "No region overlaps an event of its class.")
    rows = []
    for label, group in [("(all)", gaps), *gaps.groupby("label")]:
        row = {"label": label, "regions": len(group)}
        for end in ("onset", "offset"):
            milliseconds = 1000 * group[f"{end}_deviation"]
            row[f"{end}_median_ms"] = milliseconds.median()
            row[f"{end}_absolute_ms"] = milliseconds.abs().median()
        rows.append(row)
    headings = {f"{e}_median_ms": f"{e.title()} (ms)" for e in ("onset", "offset")}
    headings |= {f"{e}_absolute_ms": f"{e.title()}, absolute (ms)" for e in ("onset", "offset")}
    many = len(rows) > MAX_DRAWN_CLASSES
    caption = "Median deviation, truth minus answer: a positive value means that people were early."
    section.table("deviation", pd.DataFrame(rows), caption, headings, folded=many)


def _time_on_task(section: Section, study: Study) -> None:
    trials = study.data.analysed.dropna(subset="seconds")
    need(len(trials), "No trial has a recorded time.")
    groups = [("(all)", "", trials)]
    for name, levels in study.data.info.factors.items():
        met = [level for level in levels if (trials[name] == level).any()]
        groups += [(name, level, trials[trials[name] == level]) for level in met]
    rows = [
        (name, level, len(group), *group["seconds"].quantile([0.25, 0.5, 0.75]))
        for name, level, group in groups
    ]
    columns = ["factor", "level", "trials", "lower_quartile", "median", "upper_quartile"]
    table, caption = pd.DataFrame(rows, columns=columns), "Seconds spent on a trial."
    if trials["timed_out"].any():
        table["timed_out"] = [group["timed_out"].sum() for _, _, group in groups]
        caption += " A trial that timed out would have taken longer."
    section.table("time_on_task", table, caption)
