"""Pre-labels: what became of them, the errors that survived, and the time that they saved."""

from functools import partial

import numpy as np
import pandas as pd

from earmark.analysis.outcomes import fixed_orders
from earmark.analysis.prelabel_errors import ERRORS
from earmark.analysis.prelabels import CONDITION, Anchoring
from earmark.analysis.stats import need
from earmark.report import prelabel_charts
from earmark.report.parts import Section, Study
from earmark.report.sections.factorial import CONFOUNDED
from earmark.report.wording import interval, listed, number, p_value, percent

HEADINGS = {
    "condition": "Pre-labels",
    "kept_share": "Kept",
    "changed_share": "Changed",
    "deleted_share": "Deleted",
    "new": "New regions",
    "errors": "Met",
    "survived_percent": "Survived (%)",
    "survived": "Left in",
    "unaided_percent": "Unaided (%)",
    "seconds": "Time (s)",
    "saved_seconds": "Saved (s)",
    "saved_percent": "Saved (%)",
    "segment_f_untouched": "F as shown",
    "segment_f": "Final F",
    "segment_f_gain": "Gain over none",
}
NO_CONTROL = "No condition was without pre-labels, so there is nothing to compare with."


def build(study: Study) -> Section | None:
    if "prelabel_set" not in study.data.trials:
        return None
    section = Section("prelabels", "Pre-labels")
    with section.part():
        need(len(study.data.analysed), "No completed participant has a trial.")
        anchoring = Anchoring(study.data)
        caveat = _caveat(anchoring)
        section.text(
            "People who began from the same pre-labels did not answer independently. That raises "
            "their agreement, and lowers what a vote among them gains."
        )
        with section.part("What became of them"):
            caption = "Pre-labels shown, over all trials, and the regions that people added."
            section.table("prelabel_fates", anchoring.fates(), caption, HEADINGS)
        with section.part("Errors that survived"):
            _survival(section, anchoring)
        with section.part("Time saved"):
            _time(section, anchoring, caveat)
        with section.part("Accuracy"):
            _accuracy(section, study, anchoring, caveat)
    return section


def _caveat(anchoring: Anchoring) -> str:
    return f"; {CONFOUNDED}" if fixed_orders(anchoring.trials, [CONDITION]) else ""


def _survival(section: Section, anchoring: Anchoring) -> None:
    table = anchoring.survival()
    section.text(
        "An error survived if the final answer still has it. Beside each share is how often "
        "people with no pre-labels made the same errors in the same scenes. The gap is anchoring."
        if anchoring.control
        else "An error survived if the final answer still has it."
    )
    section.figure(
        "prelabel_survival",
        "The share of the pre-labels’ errors that survived, with its 95% interval.",
        partial(prelabel_charts.draw_survival, table=table),
        (7, 1.1 + 0.26 * len(table)),
    )
    # The page gives an interval in the units of the column before it.
    in_percent = table.assign(
        survived_percent=100 * table["survived_share"],
        unaided_percent=100 * table["unaided_share"],
        **{end: 100 * table[end] for end in ("low", "high")},
    )
    shown = ["condition", "error", "errors", "survived", "survived_percent", "low", "high"]
    section.table(
        "prelabel_errors",
        in_percent.drop(columns=["survived_share", "unaided_share"]),
        "Each error counts once for each person who met it.",
        HEADINGS,
        columns=[*shown, "unaided_percent", "p", "p_holm"] if anchoring.control else shown,
    )
    for name, own in table.groupby("condition", sort=False):
        section.finding(_survivors(str(name), own))
    section.method(
        "A miss survived if no new or changed region of its class overlapped the event. A false "
        "alarm survived if it, or a region drawn over it, remained and overlapped no event of its "
        "class. A shift survived if the region’s edges ended no nearer to the event’s than to the "
        "shifted ones. Standard errors are jackknifed over participants and over scenes, and a "
        "share’s interval is Wilson’s at the resulting effective sample size."
    )


def _survivors(condition: str, rows: pd.DataFrame) -> str:
    errors, left = rows["errors"].sum(), rows["survived"].sum()
    kinds = zip(rows["survived_share"], rows["error"], strict=True)
    sentence = (
        f"With pre-labels “{condition}”, {left:,} of {errors:,} "
        f"{'planted errors' if rows['planted'].all() else 'errors'} survived: "
        f"{listed(f'{percent(share)} of {ERRORS[kind]}' for share, kind in kinds)}."
    )
    clear = rows[(rows["p_holm"] < 0.05) & (rows["survived_share"] > rows["unaided_share"])]
    if clear.empty:
        return sentence
    unaided = zip(clear["unaided_share"], clear["error"], strict=True)
    return (
        f"{sentence} People with no pre-labels made fewer of the same errors: "
        f"{listed(f'{percent(share)} of {ERRORS[kind]}' for share, kind in unaided)} "
        f"(adjusted p below 0.05)."
    )


def _time(section: Section, anchoring: Anchoring, caveat: str) -> None:
    need(anchoring.control and anchoring.helped, NO_CONTROL)
    fit = anchoring.against_control("log_seconds", anchoring.trials["log_seconds"])
    seconds, is_control = np.exp(fit["mean"]), fit["condition"] == anchoring.control
    table = pd.DataFrame(
        {
            "condition": fit["condition"],
            "seconds": seconds,
            "saved_seconds": (seconds[is_control].iloc[0] - seconds).mask(is_control),
            "saved_percent": -100 * np.expm1(fit["estimate"]),
            "low": -100 * np.expm1(fit["high"]),
            "high": -100 * np.expm1(fit["low"]),
            "p": fit["p"],
            "p_holm": fit["p_holm"],
        }
    )
    section.figure(
        "prelabel_saving",
        "Time saved on a trial against no pre-labels, with its 95% interval.",
        partial(prelabel_charts.draw_saving, table=table[~is_control]),
        (7, 0.75 + 0.26 * (len(table) - 1)),
    )
    caption = "The time of a trial (a geometric mean), and the saving against no pre-labels."
    section.table("prelabel_time", table, caption, HEADINGS)
    for row in table[~is_control].to_dict("records"):
        sign = 1 if row["saved_percent"] >= 0 else -1
        ends = sorted([sign * row["low"], sign * row["high"]])
        section.finding(
            f"With pre-labels “{row['condition']}”, a trial took "
            f"{number(abs(row['saved_seconds']), 1)} s {'less' if sign > 0 else 'more'} than with "
            f"none, or {number(abs(row['saved_percent']), 1)}% ({interval(ends[0], ends[1], 1)}, "
            f"adjusted {p_value(row['p_holm'])}{caveat})."
        )
    section.method(
        "The time saved by pre-labels, and their effect on segment F, are contrasts of the "
        "factorial mixed model, each with Holm’s adjustment over the conditions."
    )


def _accuracy(section: Section, study: Study, anchoring: Anchoring, caveat: str) -> None:
    untouched = anchoring.untouched_scores()
    need(np.isfinite(untouched).any(), "These scenes have no truth to score the pre-labels by.")
    final = study.scoring.trials["segment_f"].where(np.isfinite(untouched)).to_numpy(float)
    scores = pd.DataFrame({"segment_f_untouched": untouched, "segment_f": final})
    table = scores.groupby(anchoring.trials[CONDITION].to_numpy()).mean().loc[anchoring.conditions]
    table = table.rename_axis("condition").reset_index()
    table.loc[table["condition"] == anchoring.control, "segment_f_untouched"] = np.nan
    if anchoring.control and anchoring.helped:
        with section.part():
            fit = anchoring.against_control("segment_f", final)
            fit = fit[["condition", "estimate", "low", "high", "p", "p_holm"]]
            table = table.merge(fit.rename(columns={"estimate": "segment_f_gain"}), how="left")
    caption = "Mean segment F of the pre-labels as they were shown, and of the final answers."
    section.table("prelabel_accuracy", table, caption, HEADINGS)
    for row in table[table["p_holm"] < 0.05].to_dict("records") if "p" in table else ():
        ends = sorted(map(abs, (row["low"], row["high"])))
        section.finding(
            f"With pre-labels “{row['condition']}”, segment F was "
            f"{number(abs(row['segment_f_gain']))} "
            f"{'higher' if row['segment_f_gain'] > 0 else 'lower'} than with none "
            f"({interval(ends[0], ends[1])}, adjusted {p_value(row['p_holm'])}{caveat})."
        )
