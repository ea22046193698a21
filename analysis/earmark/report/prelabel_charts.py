"""The figures of the section on pre-labels."""

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from earmark.analysis.prelabel_errors import ERRORS
from earmark.report.charts import COLOURS, MUTED, RULE, forest, legend, short


def draw_survival(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    rows = table[["condition", "error"]].to_numpy()
    forest(
        axes, [f"{short(name, 20)}: {ERRORS[kind]}" for name, kind in rows], table, "survived_share"
    )
    lines = {"With pre-labels": axes.lines[0]}
    if table["unaided_share"].notna().any():
        y = np.arange(len(table))
        (lines["The same errors, unaided"],) = axes.plot(
            table["unaided_share"], y, "s", color=COLOURS[1], mfc="white"
        )
    for y in np.flatnonzero(~table["condition"].duplicated())[1:]:
        axes.axhline(y - 0.5, color=RULE, lw=0.8)
    axes.set_xticks(np.linspace(0, 1, 6), [f"{percent}%" for percent in range(0, 101, 20)])
    axes.set(xlim=(-0.02, 1.02), xlabel="Errors in the final answer")
    legend(figure, lines)


def draw_saving(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.subplots()
    axes.axvline(0, color=MUTED, lw=0.8)
    forest(axes, [short(name, 20) for name in table["condition"]], table, "saved_percent")
    axes.set_xlabel("Time saved (%)")
