from functools import partial

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis.box_scores import RATES, BoxScoring, has_boxes
from earmark.analysis.boxes import LEAST_IOU
from earmark.analysis.stats import need
from earmark.report.charts import COLOURS, MUTED, panels
from earmark.report.parts import Section, Study
from earmark.report.wording import number

MAX_SHOWN_CLASSES = 20
_HEADINGS = {
    "box_true": "Events",
    "box_given": "Boxes",
    "box_overlap": "Box overlap",
    "box_f": "Box F",
    "box_precision": "Precision",
    "box_recall": "Recall",
    "mean_iou": "Mean IoU",
}
_EDGES = {"low_error_hz": "Lower edge", "high_error_hz": "Upper edge"}
_SHOWN = ["trials", "box_true", "box_given", *RATES]


def build(study: Study) -> Section | None:
    if not has_boxes(study.data):
        return None
    section, scoring = Section("boxes", "Boxes"), study.box_scoring
    with section.part():
        need(len(scoring.trials), "No trial with boxes has a truth to score against.")
        _overall(section, scoring)
        if scoring.data.info.factors:
            with section.part("By condition"):
                _by_condition(section, scoring)
        with section.part("How well they fit"):
            _fit(section, scoring)
        section.file("boxes_by_trial", _of_trials(scoring), "Each trial’s boxes and their scores")
    return section


def _overall(section: Section, scoring: BoxScoring) -> None:
    overall = scoring.by()
    total = overall.iloc[0]
    basis, sentence = _basis(int(total["box_banded"]), int(total["box_true"]))
    section.results["scored_on"] = basis
    section.headline = {key: total[key] for key in ("box_overlap", "box_f")}
    section.text(sentence)
    caption = (
        "Boxes against the truth. Box overlap is an F score in which each matched pair counts for "
        "its intersection over union (IoU). Box F, precision and recall count the pairs with an "
        f"IoU of {LEAST_IOU} or more."
    )
    section.table("boxes_overall", overall, caption, _HEADINGS, columns=_SHOWN)
    if total["box_true"] and total["box_given"]:
        section.finding(
            f"Scored on {basis}, box overlap was {number(total['box_overlap'])} and box F was "
            f"{number(total['box_f'])}."
        )
    section.method(
        "Boxes were matched to events of their class one to one, for the greatest total "
        "intersection over union (IoU), with areas in seconds times hertz. Box overlap is twice "
        "that total over the number of events and boxes. Box F counts the most pairs that can be "
        f"matched with an IoU of at least {LEAST_IOU}. Bands were cut to the range that the "
        f"picture showed, and a region with no band was taken to fill it. {sentence}"
    )


def _basis(banded: int, true: int) -> tuple[str, str]:
    """What the scores rest on, in a few words and in a sentence."""
    if banded == true:
        return "time and frequency", "Boxes were scored on both time and frequency."
    if not banded:
        return "time alone", (
            "The truth has no bands within the picture’s range, so boxes were scored on their "
            "times alone, and their frequencies were not judged."
        )
    return "time and frequency where the truth has a band", (
        f"Of {true:,} events over all trials, {banded:,} had a band and were scored on time and "
        f"frequency. The other {true - banded:,} had none within the picture’s range, and were "
        "scored on time alone."
    )


def _by_condition(section: Section, scoring: BoxScoring) -> None:
    levels = pd.concat(
        scoring.by(name).rename(columns={name: "level"}).assign(factor=name)
        for name in scoring.data.info.factors
    )
    levels = levels[["factor", *levels.columns[:-1]]]
    shown = ["factor", "level", "trials", *RATES]
    caption = "Boxes at each level of each factor. The tests are under Comparisons."
    section.table("boxes_by_level", levels, caption, _HEADINGS, columns=shown)
    if len(scoring.trials) < len(scoring.scoring.trials):
        section.text(
            "Trials without boxes have no box scores. Compare them with the others on the segment "
            "and event scores, which use times alone."
        )


def _fit(section: Section, scoring: BoxScoring) -> None:
    pairs = scoring.pairs
    need(len(pairs), "No box overlaps an event of its class.")
    edges = pairs[list(_EDGES)].dropna(axis=1, how="all")
    caption = f"Matched boxes by their IoU. Those from {LEAST_IOU} up count toward box F."
    if not edges.empty:
        caption += (
            " An edge’s error is positive where it was drawn too high, and is cut off at 50%."
        )
    percents = 100 * edges.div(pairs["bandwidth_hz"], axis=0)
    draw = partial(_draw_fit, ious=pairs["iou"], edges=percents)
    section.figure("box_fit", caption, draw, (7, 2.4))
    rows = [
        {"label": label, "boxes": len(own), "mean_iou": own["iou"].mean()}
        | {column: own[column].dropna().median() for column in edges}
        for label, own in [("(all)", pairs), *pairs.groupby("label")]
    ]
    headings = {column: f"{name} (Hz)" for column, name in _EDGES.items()}
    caption = "Matched boxes by class."
    if not edges.empty:
        caption += " An edge’s median error is positive where people drew it too high."
    many = len(rows) > MAX_SHOWN_CLASSES
    section.table("boxes_by_class", pd.DataFrame(rows), caption, _HEADINGS | headings, folded=many)


def _draw_fit(figure: Figure, ious: pd.Series[float], edges: pd.DataFrame) -> None:
    left, *right = panels(figure, 1 if edges.empty else 2)
    left.stairs(*np.histogram(ious, np.linspace(0, 1, 21)), fill=True, color=COLOURS[0])
    left.axvline(LEAST_IOU, color=MUTED, lw=0.8, ls="--")
    left.set(xlabel="Intersection over union", ylabel="Boxes")
    left.locator_params(axis="y", integer=True, nbins=5)
    for axes in right:
        for column, ink in zip(edges, COLOURS, strict=False):
            counted = np.histogram(edges[column].dropna().clip(-50, 50), np.linspace(-52, 52, 27))
            axes.stairs(*counted, color=ink, lw=1.4, label=_EDGES[str(column)])
        axes.set(xlabel="Error (% of the event’s bandwidth)", ylabel="Boxes")
        axes.locator_params(axis="y", integer=True, nbins=5)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)


def _of_trials(scoring: BoxScoring) -> pd.DataFrame:
    named = ["participant", "position", "stimulus", *scoring.data.info.factors]
    return scoring.trials[[*named, "box_true", "box_banded", "box_given", "box_hits", *RATES]]
