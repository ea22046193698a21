"""The figures that compare conditions."""

import math

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis.outcomes import LOG_TIMES
from earmark.report.charts import MARKERS, RULE, colour, forest, is_narrow, legend, panels, short
from earmark.report.measures import TIME, title_of

COLUMNS = 4
_TIMES = {
    TIME: "Time (s)",
    "log_set_seconds": "Time a set (s)",
    "log_time_to_80": "Time to 80% (s)",
}


def _on_scale(means: pd.DataFrame, outcome: str) -> tuple[pd.DataFrame, str]:
    """The estimates and intervals as they are drawn, and the name of their axis."""
    values = means[["estimate", "low", "high"]]
    if outcome in LOG_TIMES:
        return values.apply(np.exp), _TIMES[outcome]
    is_share = outcome.startswith(
        ("segment_", "event_", "intersection_", "false_", "found_", "score", "clip_")
    )
    is_share &= bool(values["estimate"].dropna().between(0, 1).all())
    return values.clip(0, 1) if is_share else values, short(title_of(outcome), 22)


def _columns(means: pd.DataFrame) -> int:
    count = means["outcome"].nunique()
    return math.ceil(count / math.ceil(count / COLUMNS))


def size_of_means(means: pd.DataFrame) -> tuple[float, float]:
    rows = math.ceil(means["outcome"].nunique() / _columns(means))
    return 7, 0.2 + rows * (0.55 + 0.2 * len(means.drop_duplicates(["factor", "level"])))


def draw_means(figure: Figure, means: pd.DataFrame) -> None:
    rows = means[["factor", "level"]].drop_duplicates()
    lengths = (14, 12) if is_narrow(figure) else (18, 16)
    names = [": ".join(map(short, row, lengths, strict=False)) for row in rows.to_numpy()]
    breaks = np.flatnonzero(~rows["factor"].duplicated())[1:] - 0.5
    drawn = means["outcome"].unique()
    for axes, outcome in zip(panels(figure, len(drawn), _columns(means), 2), drawn, strict=True):
        own = rows.merge(means[means["outcome"] == outcome], how="left")
        values, label = _on_scale(own, outcome)
        forest(axes, names, values, "estimate")
        axes.set_title(label)
        axes.locator_params(axis="x", nbins=2 if is_narrow(figure) else 3)
        for y in breaks:
            axes.axhline(y, color=RULE, lw=0.8)
        if not axes.get_subplotspec().is_first_col():
            axes.set_yticks([])


def size_of_interaction(means: pd.DataFrame, term: list[str]) -> tuple[float, float]:
    return 7, 0.4 + 2.2 * math.ceil(means[term[2]].nunique() / 3 if term[2:] else 1)


def draw_interaction(figure: Figure, means: pd.DataFrame, term: list[str], outcome: str) -> None:
    """The first factor along the axis, a line for each level of the second, a panel for a third."""
    across, tones = list(means[term[0]].unique()), list(means[term[1]].unique())
    groups = list(means.groupby(term[2], sort=False)) if term[2:] else [("", means)]
    grid, lines = panels(figure, len(groups), sharey=True), {}
    for axes, (panel, rows) in zip(grid, groups, strict=True):
        for level, own in rows.groupby(term[1], sort=False):
            index = tones.index(level)
            x = own[term[0]].map(across.index) + 0.2 * ((index + 0.5) / len(tones) - 0.5)
            values, label = _on_scale(own, outcome)
            axes.vlines(x, values["low"], values["high"], color=colour(index), lw=1)
            style = f"{MARKERS[index % len(MARKERS)]}-"
            (lines[short(level, 16)],) = axes.plot(x, values["estimate"], style, c=colour(index))
        axes.set_xticks(range(len(across)), [short(level, 14) for level in across])
        axes.set(xlabel=short(term[0]), xlim=(-0.4, len(across) - 0.6))
        axes.set_title(f"{short(term[2], 18)}: {short(panel, 16)}" if term[2:] else "")
        axes.locator_params(axis="y", nbins=5)
        axes.grid(axis="y")
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel(label)
    legend(figure, lines, short(term[1]))
