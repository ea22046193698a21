"""The figures' look, the marks that they share, and saving them."""

import io
import logging
import math
import re
import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy import matplotlib.figure
lazy from matplotlib.axes import Axes
lazy from matplotlib.backends.backend_svg import FigureCanvasSVG
lazy from matplotlib.layout_engine import ConstrainedLayoutEngine

from earmark.base.wording import words
from earmark.report.parts import Draw, Figure

COLOURS = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255",
    "#999933", "#1b2430",
]  # fmt: skip
MARKERS = "osD^v"
COLUMN_INCHES = 3.3
INK, MUTED, RULE = "#1b2430", "#566273", "#dde2e8"
_STYLE: Any = {
    "font.size": 8.5, "axes.titlesize": 9, "axes.titlelocation": "left", "axes.titley": 1.0,
    "text.color": INK, "axes.labelcolor": INK, "axes.edgecolor": MUTED, "axes.linewidth": 0.6,
    "xtick.color": MUTED, "ytick.color": MUTED, "xtick.labelcolor": INK, "ytick.labelcolor": INK,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "grid.color": RULE, "grid.linewidth": 0.6, "legend.frameon": False, "lines.markersize": 4.5,
    "lines.linewidth": 1.4, "svg.fonttype": "none", "svg.hashsalt": "earmark", "pdf.fonttype": 42,
    "text.parse_math": False, "text.hinting": "none",
}  # fmt: skip
_COLUMN_STYLE = {"font.size": 7, "axes.titlesize": 7.5, "lines.markersize": 3.5}
# Matplotlib's settings belong to the process, and a worker may build two reports at once.
_DRAWING = threading.Lock()


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def short(name: object, length: int = 28) -> str:
    """A user's name for something, fit to stand in a figure."""
    text = re.sub(r"[\s\x00-\x1f\ufffe\uffff]+", " ", words(name))
    return text if len(text) <= length else text[: length - 1] + "…"


def forest(axes: Axes, names: Sequence[str], table: pd.DataFrame, value: str) -> None:
    """A dot a row from the top down, with its interval from `low` and `high`."""
    y = np.arange(len(names))
    axes.hlines(y, table["low"], table["high"], color=COLOURS[0])
    axes.plot(table[value], y, "o", color=COLOURS[0])
    axes.set_yticks(y, names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")


def is_narrow(canvas: matplotlib.figure.Figure) -> bool:
    return canvas.get_figwidth() <= COLUMN_INCHES


def panels(
    canvas: matplotlib.figure.Figure, count: int, wide: int = 3, narrow: int = 1, **options: Any
) -> list[Any]:
    """Axes in rows of `wide`. In one column's width they go in rows of `narrow`, and it grows."""
    columns = min(count, narrow if is_narrow(canvas) else wide)
    rows = math.ceil(count / columns)
    canvas.set_figheight(canvas.get_figheight() * rows / math.ceil(count / wide))
    grid = list(canvas.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def legend(
    canvas: matplotlib.figure.Figure, lines: Mapping[str, Any], title: str | None = None
) -> None:
    """Above the axes, in as many columns as fit."""
    inches = (0.42 if is_narrow(canvas) else 0.55) * (1 + 0.12 * max(map(len, lines), default=0))
    columns = max(1, min(len(lines), int(canvas.get_figwidth() / inches)))
    canvas.set_figheight(canvas.get_figheight() + 0.15 * (math.ceil(len(lines) / columns) - 1))
    place: dict[str, Any] = {"loc": "outside upper left", "alignment": "left", "ncols": columns}
    canvas.legend(lines.values(), lines.keys(), title=title, **place)


def render(figure: Figure, notice: str = "", one_column: bool = False) -> dict[str, bytes]:
    """NAME.svg and NAME.pdf, and with `one_column` NAME-column.pdf. `notice` is at the foot."""
    import matplotlib.style

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = _laid_out(figure.draw, figure.size, notice)
        files = {f"{figure.name}.{kind}": _saved(canvas, kind) for kind in ("svg", "pdf")}
        if not one_column:
            return files
        with matplotlib.style.context(_COLUMN_STYLE):
            canvas = _laid_out(figure.draw, (COLUMN_INCHES, 0.8 * figure.size[1]), notice)
            return files | {f"{figure.name}-column.pdf": _saved(canvas, "pdf")}


def _laid_out(draw: Draw, size: tuple[float, float], notice: str) -> matplotlib.figure.Figure:
    canvas = matplotlib.figure.Figure(figsize=size, dpi=72)
    FigureCanvasSVG(canvas)
    draw(canvas)
    # Laid out once here; an engine on the figure would do it again for each format.
    canvas.set_layout_engine("none")
    foot = 0.14 / canvas.get_figheight() if notice else 0
    canvas.text(0.995, 0.1 * foot, notice, ha="right", va="bottom", size=6.5, color=MUTED)
    ConstrainedLayoutEngine(rect=(0, foot, 1, 1 - foot)).execute(canvas)
    canvas.set_layout_engine(None)
    return canvas


def _saved(canvas: matplotlib.figure.Figure, kind: str) -> bytes:
    undated = {"Date": None, "Creator": None} if kind == "svg" else {"CreationDate": None}
    canvas.savefig(file := io.BytesIO(), format=kind, metadata=undated)
    return file.getvalue()
