from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit
lazy from matplotlib.figure import Figure

from earmark.analysis import loudness
from earmark.analysis.stats import Unsupported
from earmark.base.wording import words
from earmark.report.charts import COLOURS, MUTED, forest, panels, short
from earmark.report.parts import Section, Study
from earmark.report.wording import count, interval, number, p_value

MAX_CLASSES = 30


def build(study: Study) -> Section:
    data, section = study.data, Section("loudness", "Loudness")
    with section.part():
        events = data.in_order(loudness.event_quality(data))
        cells = ", in the spectrogram cells only" if loudness.paper_cells(data) else ""
        section.text(
            "ESLR_L is an event’s loudness over whatever sounds at the same time. Each of "
            f"{count(len(events), 'event')} is scored over everyone who heard it{cells}. This "
            "follows Cartwright et al. (2018)."
        )
        section.method(
            f"Each event’s segment recall and precision were pooled over matched answers{cells}; "
            "an answer without the class counts as a miss. Slopes on ESLR_L are Huber regressions "
            "with a jackknife over scenes, compared by Welch’s tests. Tests marked “independent” "
            "take events as independent, as Cartwright et al. (2018) do."
        )
        with section.part("Loudness and quality"):
            _correlations(section, events)
        with section.part("By polyphony"):
            by = "max_polyphony" if "max_polyphony" in events else "polyphony"
            _slopes(
                section, events if by != "polyphony" else events.sort_values(by), by, "polyphony"
            )
        with section.part("By class"):
            _by_class(section, events)
        section.file("event_quality", events, "Each event’s loudness and scores")
    return section


def _correlations(section: Section, events: pd.DataFrame) -> None:
    table = loudness.correlations(events)
    recall = table.iloc[0]
    section.headline["loudness_recall_rho"] = recall["rho"]
    if np.isfinite(recall["p"]):
        trend = "rose with" if recall["rho"] > 0 else "fell with"
        trend = trend if recall["p_holm"] < 0.05 else "had no clear relation to"
        section.finding(
            f"An event’s recall {trend} its loudness (Spearman’s ρ = {number(recall['rho'], 2)}, "
            f"{interval(recall['low'], recall['high'], 2)}, adjusted {p_value(recall['p_holm'])})."
        )
    section.figure(
        "quality_by_loudness",
        "Precision and recall against ESLR_L. Dots are decile means with 95% intervals. The line "
        "and its band are the robust fit, which gives outlying events less weight.",
        partial(_draw_quality, events=events, lines=_lines(section, events)),
        (7, 2.6),
    )
    caption = "Spearman’s correlation with ESLR_L. A deviation is truth minus answer."
    shown = ["measure", "events", "rho", "low", "high", "p_paper", "p", "p_holm"]
    section.table("correlations", table, caption, {"rho": "ρ"}, columns=shown)


def _lines(section: Section, events: pd.DataFrame) -> dict[str, loudness.RobustLine]:
    lines = {}
    for measure in ("precision", "recall"):
        with suppress(Unsupported):
            lines[measure] = loudness.RobustLine(events, measure)
    section.unconverged("The robust line", [name for name in lines if not lines[name].converged])
    return lines


def _draw_quality(
    figure: Figure, events: pd.DataFrame, lines: dict[str, loudness.RobustLine]
) -> None:
    for axes, measure in zip(panels(figure, 2), ("precision", "recall"), strict=True):
        known = events.dropna(subset=measure)
        bins = known.groupby(np.ceil(10 * known["eslr_l"].rank(pct=True)))
        half = bins[measure].sem() * stdtrit(bins.size() - 1, 0.975)
        x, y = bins["eslr_l"].mean(), bins[measure].mean()
        axes.vlines(x, (y - half).clip(0, 1), (y + half).clip(0, 1), color=COLOURS[0], lw=1)
        axes.plot(x, y, "o", c=COLOURS[0])
        if measure in lines:
            grid = np.linspace(x.min(), x.max(), 30)
            line, band = lines[measure].band(grid)
            axes.fill_between(grid, line - band, line + band, color=COLOURS[1], alpha=0.18, lw=0)
            axes.plot(grid, line, c=COLOURS[1])
        axes.set(xlabel="ESLR_L (dB)", ylabel=measure.title(), ylim=(0, 1.03))
        axes.locator_params(nbins=6)
        axes.grid(axis="y")


def _slopes(section: Section, events: pd.DataFrame, by: str, name: str) -> pd.DataFrame:
    table, test = loudness.slopes(events, by), loudness.equal_slopes(events, by)
    section.results[f"equal_slopes_by_{name}"] = test
    section.unconverged(f"The robust slope by {name}", table[by][~table["converged"]])
    section.text(
        f"Do the slopes differ by {name}? Welch’s test of them gives {p_value(test['p'])}. "
        f"An ANOVA that takes events as independent gives "
        f" F({test['df1']}, {test['df2']}) = {number(test['F'], 2)}, "
        f"{p_value(test['p_paper'])}."
    )
    section.table(
        f"slopes_by_{name}",
        table,
        f"Robust slope of recall per dB of ESLR_L, by {name}.",
        columns=[by, "events", "slope", "low", "high"],
        folded=by == "label",
    )
    return table


def _by_class(section: Section, events: pd.DataFrame) -> None:
    counts = events["label"].value_counts()
    if len(counts) > MAX_CLASSES:
        section.text(f"These are the {MAX_CLASSES} classes with most events, of {len(counts):,}.")
        events = events[events["label"].isin(counts.index[:MAX_CLASSES])]
    table = _slopes(section, events, "label", "class").sort_values("slope", ascending=False)
    pairs, order = loudness.slope_pairs(events, "label"), list(table["label"])
    clear = pairs[pairs["p_holm"] < 0.05]
    if (p := section.results["equal_slopes_by_class"]["p"]) < 0.05:
        section.finding(
            f"How much loudness mattered depended on the class ({p_value(p)}); the slope was "
            f"steepest for {words(order[0])}."
        )

    marked = "Lines on the right join pairs that differ" if len(clear) else "No pair differs"
    section.figure(
        "slopes_by_class",
        f"Robust slopes by class, with 95% intervals. {marked} at adjusted p < 0.05.",
        partial(_draw_slopes, table=table, clear=clear),
        (7, 0.7 + 0.24 * len(order)),
    )
    section.table("slope_pairs", pairs, "Differences between the classes’ slopes.", folded=True)


def _draw_slopes(figure: Figure, table: pd.DataFrame, clear: pd.DataFrame) -> None:
    axes, order = figure.subplots(), list(table["label"])
    forest(axes, [short(name) for name in order], table, "slope")
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.set_xlabel("Slope of recall per dB of ESLR_L")
    left, right = axes.get_xlim()
    for step, pair in enumerate(clear[["a", "b"]].to_numpy()):
        x = right + (right - left) * step * min(0.025, 0.4 / len(clear))
        axes.plot([x, x], [order.index(name) for name in pair], "_-", c=COLOURS[1], lw=1)
