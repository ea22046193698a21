"""The figure of how answers spread over a question's scale."""

import numpy as np
import pandas as pd
lazy from matplotlib import colormaps
lazy from matplotlib.figure import Figure

from earmark.report.charts import is_narrow, short


def size_of_shares(counts: pd.DataFrame) -> tuple[float, float]:
    bars = len(counts.drop_duplicates(["question", "condition"]))
    return 7, 0.5 + 0.65 * counts["question"].nunique() + 0.22 * bars


def draw_shares(figure: Figure, counts: pd.DataFrame) -> None:
    """A panel a question, with a bar a condition, from its lowest answer to its highest."""
    questions = list(counts.groupby("question", sort=False))
    heights = [own["condition"].nunique() for _, own in questions]
    grid = figure.subplots(len(questions), squeeze=False, sharex=True, height_ratios=heights)
    narrow = is_narrow(figure)
    for axes, (_, own) in zip(grid.flat, questions, strict=True):
        names, values = own["condition"].unique(), own["value"].unique()
        shares = 100 * own["share"].to_numpy().reshape(len(names), len(values))
        colours = colormaps["viridis"](np.linspace(0.95, 0.1, len(values)))
        starts = shares.cumsum(axis=1) - shares
        bars = [
            axes.barh(range(len(names)), share, 0.75, start, color=colour, ec="white", lw=0.5)
            for share, start, colour in zip(shares.T, starts.T, colours, strict=True)
        ]
        axes.set_yticks(range(len(names)), [short(name, 16 if narrow else 28) for name in names])
        axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
        axes.tick_params(axis="y", length=0)
        texts = [short(value, 16 if narrow else 26) for value in values]
        fitting = (40 if narrow else 90) // (max(map(len, texts)) + 4)
        legend = axes.legend(
            bars,
            texts,
            title=short(own["text"].iloc[0], 40 if narrow else 85),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            alignment="left",
            ncols=min(len(texts), fitting),
            borderaxespad=0,
            handlelength=0.9,
            handletextpad=0.4,
            columnspacing=1,
        )
        legend.get_title().set_fontweight("bold")
    grid.flat[-1].set_xlabel("Share of answers (%)")
