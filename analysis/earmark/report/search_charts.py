"""The figures of the section on sound search."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from earmark.analysis import searches
from earmark.analysis.stats import Floats
from earmark.report.charts import INK, MARKERS, MUTED, colour, is_narrow, legend, panels, short

COLUMNS = 3


def size_for(count: int) -> tuple[float, float]:
    return 7, 0.5 + 2.2 * math.ceil(count / COLUMNS)


def curves_of(
    groups: Mapping[str, pd.DataFrame], levels: list[str], moments: Floats
) -> pd.DataFrame:
    curves = (
        searches.curve(rows[rows["interface"] == level], moments).assign(
            panel=name, interface=level
        )
        for name, rows in groups.items()
        for level in levels
    )
    table = pd.concat([curve for curve in curves if len(curve)], ignore_index=True)
    return table[["panel", "interface", "seconds", "q25", "median", "q75"]]


def oracle_curves(groups: Iterable[tuple[Any, pd.DataFrame]], moments: Floats) -> pd.DataFrame:
    """The median share found against `seconds`: of audio for the oracle, else of the task."""
    curves = []
    for (interface, target), rows in groups:
        heard = np.unique(np.concatenate([[0], *rows["oracle"]]))
        oracle = searches.curve(rows, heard, "oracle")
        kinds = {
            "oracle": oracle,
            "predicted": oracle.assign(seconds=heard * rows["overhead"].median()).dropna(),
            "observed": searches.curve(rows, moments),
        }
        names = {"interface": interface, "target": target}
        curves += [curve.assign(**names, curve=kind) for kind, curve in kinds.items()]
    table = pd.concat(curves, ignore_index=True)
    return table[["interface", "target", "curve", "seconds", "median"]]


def _share_axes(axes: Axes, label: str) -> None:
    axes.axhline(searches.GOAL, color=MUTED, lw=0.7, ls=":")
    axes.set_yticks(np.linspace(0, 1, 6), [f"{percent}%" for percent in range(0, 101, 20)])
    axes.set(ylim=(0, 1.03), xlabel=label)
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", nbins=4)


def draw_curves(figure: Figure, curves: pd.DataFrame, levels: list[str]) -> None:
    groups, lines = list(curves.groupby("panel", sort=False)), {}
    grid = panels(figure, len(groups), COLUMNS, sharey=True)
    for axes, (title, panel) in zip(grid, groups, strict=True):
        for level, curve in panel.groupby("interface", sort=False):
            tone, x = colour(levels.index(str(level))), curve["seconds"]
            axes.fill_between(
                x, curve["q25"], curve["q75"], step="post", color=tone, alpha=0.18, lw=0
            )
            (lines[short(level)],) = axes.step(x, curve["median"], where="post", color=tone)
        axes.set_title(short(title))
        _share_axes(axes, "Time on task (s)")
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel("Targets found")
    legend(figure, lines)


def draw_ratings(figure: Figure, rated: pd.DataFrame, levels: list[str]) -> None:
    axes = figure.subplots()
    legend(figure, _boxes(axes, rated, "interface", levels, 28 if is_narrow(figure) else 42))


def draw_ratings_by_group(
    figure: Figure, rated: pd.DataFrame, levels: list[str], groups: dict[str, str]
) -> None:
    """A panel for each interface. `groups` has each `answer`, and its name in the legend."""
    rated = rated.assign(group=rated["answer"].map(groups))
    grid = panels(figure, len(levels), COLUMNS, sharex=True, sharey=True)
    for axes, level in zip(grid, levels, strict=True):
        # Other interfaces' rows stay, empty, so that each panel has every question.
        own = rated.assign(value=rated["value"].where(rated["interface"] == level))
        # The first colours stand for interfaces in the other figures.
        lines = _boxes(axes, own, "group", list(groups.values()), 28, first_colour=len(levels))
        axes.set_title(short(level))
    legend(figure, lines)


def _boxes(
    axes: Axes, rated: pd.DataFrame, by: str, levels: list[str], width: int, first_colour: int = 0
) -> dict[str, Any]:
    """A box for each question and level of `by`. Gives the legend's lines."""
    questions, lines = list(rated.groupby("question", sort=False)), {}
    for row, (_, answers) in enumerate(questions):
        for place, level in enumerate(levels):
            values, index = answers["value"][answers[by] == level], first_colour + place
            y = row + 0.7 * ((place + 0.5) / len(levels) - 0.5)
            least, low, median, high, most = values.quantile([0, 0.25, 0.5, 0.75, 1])
            axes.plot([least, most], [y, y], color=colour(index), lw=0.8)
            style: Any = {"color": colour(index), "lw": 6, "solid_capstyle": "butt"}
            (lines[short(level, 40)],) = axes.plot([low, high], [y, y], **style)
            axes.plot(median, y, "o", color="white", mec=INK, mew=0.8)
    names = [textwrap.fill(short(answers["text"].iloc[0], 80), width) for _, answers in questions]
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Rating")
    if rated["value"].max() <= 1:
        axes.set_xlim(-0.02, 1.02)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return lines


def draw_overhead(figure: Figure, scores: pd.DataFrame, levels: list[str]) -> None:
    axes, lines = figure.subplots(), {}
    for index, level in enumerate(levels):
        rows, marker = scores[scores["interface"] == level], MARKERS[index % len(MARKERS)]
        style: Any = {"color": colour(index), "alpha": 0.7, "mew": 0}
        (lines[short(level)],) = axes.plot(rows["verified"], rows["overhead"], marker, **style)
    axes.set(xlabel="Audio verified (s)", ylabel="Overhead (s/s)")
    axes.set_xlim(left=0)
    axes.set_ylim(0, 1.1 * max(scores["overhead"].max(), 1))
    axes.grid(axis="y")
    legend(figure, lines)


def draw_time_taken(figure: Figure, curves: pd.DataFrame, levels: list[str]) -> None:
    axes, lines = figure.subplots(), {}
    for index, level in enumerate(levels):
        if len(curve := curves[curves["interface"] == level]):
            name = f"{short(level, 20)}: {curve['overhead'].iloc[0]:.2f} s/s"
            (lines[name],) = axes.plot(curve["verified"], curve["seconds"], color=colour(index))
            axes.plot(curve["verified"], curve["fitted"], ":", color=colour(index))
    axes.set(xlabel="Audio verified (s)", ylabel="Time on task (s)")
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    legend(figure, lines)


def draw_ratios(figure: Figure, ratios: pd.DataFrame, levels: list[str]) -> None:
    axes, groups = figure.subplots(), dict(list(ratios.groupby("interface")["ratio"]))
    shown = [level for level in levels if level in groups]
    for y, level in enumerate(shown):
        values, tone = groups[level], colour(levels.index(level))
        low, median, high = values.quantile([0.25, 0.5, 0.75])
        axes.barh(y, high - low, 0.6, low, color=tone, alpha=0.18)
        axes.vlines(median, y - 0.3, y + 0.3, color=INK, lw=1.2)
        spread = 0.1 * (np.arange(len(values)) % 5 - 2)
        axes.plot(values, y + spread, "o", color=tone, alpha=0.8, mew=0)
    axes.axvline(1, color=MUTED, lw=0.7, ls=":")
    axes.set_yticks(range(len(shown)), [short(level) for level in shown])
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel="Overhead with suggestions, over that by ear")
    axes.set_xlim(left=0)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def draw_oracle(figure: Figure, curves: pd.DataFrame) -> None:
    heard, timed = panels(figure, 2, sharey=True)
    lines = {}
    for index, ((interface, target), group) in enumerate(curves.groupby(["interface", "target"])):
        for kind, curve in group.groupby("curve"):
            # The first two colours stand for interfaces in the figures above.
            style: Any = {"color": colour(index + 2), "ls": "--" if kind == "predicted" else "-"}
            axes = heard if kind == "oracle" else timed
            (line,) = axes.step(curve["seconds"], curve["median"], where="post", **style)
            if kind == "oracle":
                lines[f"{short(interface, 14)}: {short(target, 14)}"] = line
    heard.set(title="The oracle", ylabel="Targets found")
    timed.set(title="Predicted and observed")
    _share_axes(heard, "Audio heard (s)")
    _share_axes(timed, "Time on task (s)")
    rises = curves.groupby(["interface", "target", "curve"])["median"].diff() > 0
    if rises.any():
        timed.set_xlim(right=1.1 * curves["seconds"][rises].max())
    legend(figure, lines)
