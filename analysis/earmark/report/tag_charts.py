"""The figure of clip-level scores by class."""

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.report.charts import MARKERS, colour, is_narrow, legend, short

MOST_CLASSES = 30
MOST_LEVELS = len(MARKERS)


def draw_classes(
    figure: Figure, labels: list[str], series: dict[str, pd.DataFrame], factor: str
) -> None:
    """A row a label, with a mark for each of the factor's levels in `series`."""
    grid, rows, marks = figure.subplots(1, 2, sharey=True), np.arange(len(labels)), {}
    for axes, name in zip(grid, ("recall", "precision"), strict=True):
        for index, (level, table) in enumerate(series.items()):
            values = table.set_index("label")[f"clip_{name}"].reindex(labels)
            # Staggered a little, so that equal scores do not hide each other.
            y = rows + 0.5 * ((index + 0.5) / len(series) - 0.5)
            (marks[short(level, 20)],) = axes.plot(values, y, MARKERS[index], c=colour(index))
        axes.set(title=name.title(), xlim=(-0.03, 1.03), ylim=(len(labels) - 0.4, -0.6))
        axes.set_xticks(np.linspace(0, 1, 3 if is_narrow(figure) else 6))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y")
    length = 14 if is_narrow(figure) else 28
    grid[0].set_yticks(rows, [short(label, length) for label in labels])
    if factor:
        legend(figure, marks, short(factor))
