from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
lazy from matplotlib.figure import Figure

from earmark.analysis import proximity
from earmark.analysis.matching import judgements
from earmark.analysis.regression import logistic
from earmark.analysis.stats import need
from earmark.base.wording import words
from earmark.report.charts import COLOURS, MARKERS, colour, legend, short
from earmark.report.parts import Section, Study
from earmark.report.wording import interval, listed, number, percent

_NAMES = {"eslr_f": "loudness", "label": "class"}
MAX_DRAWN_CLASSES = 12


def build(study: Study) -> Section:
    data, section = study.data, Section("proximity", "Proximity")
    with section.part():
        shares = proximity.filter_shares(data)
        section.headline |= shares
        if np.isfinite(shares["matched_share"]):
            section.text(
                f"{percent(shares['matched_share'])} of the regions match one true event, and only "
                "those are used here and under Loudness."
            )
            section.method(
                "As in Cartwright et al. (2018), a region matches an event if its class comes once "
                "in the truth and once in the answer, and one of its ends is within 1 s of the "
                "event’s."
            )
        judgements(data)
        section.text(
            f"{percent(shares['not_sure_share'])} of the answers were “not sure”. Of the rest, "
            f"{percent(shares['near_share'])} were “near”."
        )
        with section.part("What predicts “near”"):
            model = proximity.ProximityModel(data)
            _prediction(section, model, study)
            with section.part("Odds ratios"):
                _odds(section, model)
            with section.part("Each person’s threshold"):
                _thresholds(section, model.thresholds(), "thresholds", "ESLR_F")
        with section.part("Proximity and the design"):
            _design(section, study)
    if len(data.calibrations):
        with section.part("Calibration"):
            levels = proximity.calibrated_thresholds(data)
            _thresholds(section, levels, "calibrated_thresholds", "level over the background")
    return section


def _prediction(section: Section, model: proximity.ProximityModel, study: Study) -> None:
    table = model.cross_validate(study.seed)
    section.headline["proximity_ap"] = full = table["ap"].iloc[0]
    losses = table[1:].sort_values("loss", ascending=False)
    names = [_NAMES.get(name, words(name)) for name in losses["without"]]
    estimated = study.data.info.eslr_f_estimated
    how = (
        " There are no stems, so it is estimated: an event’s SNR less the level of the background "
        "and the other events, each weighted by its share of the scene."
    )
    section.text("ESLR_F is an event’s loudness over the rest of its scene." + how * estimated)
    if proximity.OTHER in model.levels.get("label", ()):
        section.text(f"All but the {proximity.MAX_CLASSES} commonest classes count as one here.")
    summary = (
        f"A logistic model predicted “near” with an average precision of {number(full, 2)} "
        f"(chance is {number(model.y.mean(), 2)})"
    )
    useful = [n for n, loss in zip(names, losses["loss"], strict=True) if loss >= 0.005]
    section.finding(summary + (f", drawing most on {listed(useful)}." if useful else "."))

    section.figure(
        "proximity_losses",
        "Mean loss in average precision when a variable is removed from the model of P(near). "
        "Lines are one standard deviation over the folds.",
        partial(_draw_losses, losses=losses, names=names),
        (7, 0.7 + 0.25 * len(names)),
    )
    headings = {"ap": "Average precision", "loss_sd": "SD over folds"}
    section.table("drop_one", table, "The model without each variable.", headings, folded=True)
    level = "Estimated ESLR_F (dB)" if estimated else "ESLR_F (dB)"
    section.figure(
        "proximity_by_loudness",
        "P(near) against loudness for the commonest classes. Dots are means of equal bins with "
        "five answers or more, and lines are logistic fits.",
        partial(_draw_curves, table=model.table[["label", "eslr_f", "near"]], level=level),
        (7, 3.2),
    )
    predictor = "estimated ESLR_F" if estimated else "ESLR_F"
    section.method(
        f"P(near) was modelled by logistic regression (L2, C = 1) on {predictor}, "
        "the event’s loudness over the rest of its scene, with dummies for class, "
        "participant and the factors, and scored by average precision over "
        f"{proximity.FOLDS} stratified folds of answers. Odds ratios come from an unpenalised "
        "model without participant dummies, with a jackknife over participants and over scenes."
    )


def _draw_losses(figure: Figure, losses: pd.DataFrame, names: list[str]) -> None:
    axes = figure.subplots()
    axes.barh(range(len(names)), losses["loss"], 0.6, xerr=losses["loss_sd"], color=COLOURS[0])
    axes.set_yticks(range(len(names)), map(short, names))
    axes.set(xlabel="Loss in average precision", ylim=(len(names) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _draw_curves(figure: Figure, table: pd.DataFrame, level: str) -> None:
    axes, lines = figure.subplots(), {}
    edges = np.linspace(table["eslr_f"].min(), table["eslr_f"].max(), 9)
    for index, label in enumerate(sorted(table["label"].value_counts().index[:MAX_DRAWN_CLASSES])):
        own = table[table["label"] == label]
        bins = own.groupby(np.digitize(own["eslr_f"], edges[1:-1]))[["eslr_f", "near"]]
        dots, marker = bins.mean()[bins.size() >= 5], MARKERS[index % len(MARKERS)]
        (lines[short(label)],) = axes.plot(dots["eslr_f"], dots["near"], marker, c=colour(index))
        row, levels = pd.factorize(own["eslr_f"])
        if len(levels) > 2 and own["near"].nunique() == 2:
            x = np.column_stack([np.ones(len(levels)), levels])
            fit = logistic(x, row, None, own["near"].to_numpy(), np.zeros(2))
            grid = np.linspace(levels.min(), levels.max(), 30)
            axes.plot(grid, expit(fit[0] + fit[1] * grid), c=colour(index), lw=1.1)
    axes.set(xlabel=level, ylabel="P(near)", ylim=(-0.03, 1.03))
    axes.grid(axis="y")
    legend(figure, lines)


def _odds(section: Section, model: proximity.ProximityModel) -> None:
    table = model.odds_ratios()
    loud = table.iloc[0]
    section.text(
        f"Each decibel multiplied the odds of “near” by {number(loud['odds_ratio'], 2)} "
        f"({interval(loud['low'], loud['high'], 2)})."
    )
    named = table.assign(variable=table["variable"].replace(_NAMES))
    caption = f"Odds ratios of “near”, from {len(model.y):,} answers."
    section.table("odds_ratios", named, caption, folded=len(named) > 25)


def _thresholds(section: Section, table: pd.DataFrame, name: str, scale: str) -> None:
    known = table["threshold"].dropna()
    need(len(known), "Nobody’s answers cross from far to near as the level rises.")
    low, middle, high = known.quantile([0.25, 0.5, 0.75])
    section.text(
        f"The median person turned from “far” to “near” at {number(middle, 1)} dB ({scale}); the "
        f"middle half of {len(known):,} lay between {number(low, 1)} and {number(high, 1)} dB."
    )
    section.results[name] = {"people": len(known), "quartiles": [low, middle, high]}
    section.file(name, table, "Each person’s threshold")


def _design(section: Section, study: Study) -> None:
    tests = proximity.factor_tests(study.data)
    section.text(
        "The chi-square test of Cartwright et al. (2018) counts every answer as "
        "independent, though each person gives many, so its p can be far too small. Rely on the "
        "last two columns, which allow for people and scenes."
    )
    headings = {"chi2": "χ²", "cramers_v": "Cramér’s V", "p_by_person": "p (by person)"}
    section.unconverged("The GEE by person", tests["factor"][~tests.pop("converged")])
    section.table("proximity_tests", tests, "Does proximity depend on a factor?", headings)
    caption = "Alpha between a factor’s levels on each event’s P(near)."
    section.table("alpha_between_levels", proximity.alpha_between_levels(study.data), caption)
