from functools import partial

import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis import annotators, votes
from earmark.analysis.stats import need
from earmark.report.charts import COLOURS, legend
from earmark.report.parts import Section, Study
from earmark.report.wording import count, number

MAX_LISTED = 100


def build(study: Study) -> Section:
    section = Section("next_study", "For the next study")
    with section.part("How many annotators a scene needs"):
        _curve(section, study)
    with section.part("Consensus labels"):
        need(study.data.analysed["participant"].nunique() > 1, "A vote takes two people.")
        regions = votes.voted(study.data)
        disputed = regions.pop("disputed")
        agreed = regions[~disputed]
        section.text(
            f"At least half of a scene’s annotators who were offered the label marked "
            f"{count(len(agreed), 'region')}."
        )
        section.file("consensus", agreed, "The consensus labels")
        if disputed.any():
            section.text(
                f"Another {disputed.sum():,} are left out: people marked one sound, and split "
                "evenly over its label."
            )
            section.file("disputed", regions[disputed], "The disputed labels")
    with section.part("Annotators who stand out"):
        _standouts(section, study)
    with section.part("How many people a cell needs"):
        section.text("Run “earmark power” on this study to resample it as a pilot.")
    return section


def _curve(section: Section, study: Study) -> None:
    curve = votes.vote_curve(study.data)
    need(curve["f"].notna().all(), "Neither the truth nor any answer has a region.")
    enough = curve[curve["f"] >= curve["f"].max() - 0.01].iloc[0]
    if enough["annotators"] > 1:
        most = curve["annotators"].max()
        tail = f", within 0.01 of the best with up to {most}" if enough["annotators"] < most else ""
        section.finding(
            f"A vote among {count(enough['annotators'], 'annotator')} raised segment F from "
            f"{number(curve['f'].iloc[0])} to {number(enough['f'])}{tail}."
        )

    caption = "Quality of a vote among people of one cell. A tie is active, hence the zigzag."
    section.figure("votes", caption, partial(_draw_curve, curve=curve), (7, 2.5))
    shown = curve[curve["annotators"].isin([1, 2, 3, 5, 10, 16, 20, curve["annotators"].max()])]
    section.results["vote_curve"] = curve
    currency = study.data.info.currency
    section.table(
        "votes",
        shown.dropna(axis=1, how="all"),
        "What a vote gives and costs. Pay is the reward over a person’s trials, before fees."
        if curve["cost_per_scene"].notna().any()
        else "What a vote gives, and the working time that it costs.",
        {
            "minutes_per_scene": "Minutes a scene",
            "cost_per_scene": f"Pay a scene {currency}".strip(),
        },
    )
    section.method(
        "A vote marks a segment that at least half of its voters marked. Its scores come from the "
        "expected counts over every choice of voters from one cell. Where a scene has fewer "
        "annotators than that, they all vote."
    )


def _draw_curve(figure: Figure, curve: pd.DataFrame) -> None:
    axes, lines = figure.subplots(), {}
    for name, ink in zip(("precision", "recall", "f"), COLOURS, strict=False):
        width = 2 if name == "f" else 1
        (lines[name.title()],) = axes.plot(
            curve["annotators"], curve[name], "o-", c=ink, lw=width, ms=2.5
        )
    axes.set(xlabel="Annotators who vote", ylabel="Segment score")
    axes.locator_params(axis="x", integer=True)
    axes.locator_params(axis="y", nbins=5)
    axes.grid(axis="y")
    legend(figure, lines)


def _standouts(section: Section, study: Study) -> None:
    data = study.data
    known = data.analysed["stimulus"].isin(data.with_truth).any()
    table = annotators.standouts(study.scoring if known else annotators.against_consensus(data))
    flagged = table[table["flags"] != ""]
    section.text(
        f"{len(flagged):,} of {len(table):,} people raise a flag or stand out. Each is set against "
        "the median of those who had the same scenes and labels, scored on the "
        f"{'truth' if known else 'consensus'}; “far” means {annotators.OUTLYING} robust standard "
        "deviations. They remain in every figure of this report."
    )
    if len(flagged):
        headings = {"mean_f": "Mean F", "f_against_peers": "F less peers’"}
        caption = "People who stand out, lowest score first."
        section.table(
            "standouts", flagged[:MAX_LISTED], caption, headings, folded=len(flagged) > 10
        )
    section.file("annotators", table, "Every annotator")
