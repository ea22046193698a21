"""The figures' look, the marks that they share, and saving them."""

import io
import logging
import re
import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark.base.wording import words
from earmark.report.parts import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255",
    "#999933", "#1b2430",
]  # fmt: skip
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
# Matplotlib's settings belong to the process, and a worker may build two reports at once.
_DRAWING = threading.Lock()


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def short(name: object, length: int = 28) -> str:
    """A user's name for something, fit to stand in a figure."""
    text = re.sub(r"[\s\x00-\x1f\ufffe\uffff]+", " ", words(name))
    return text if len(text) <= length else text[: length - 1] + "…"


def forest(axes: "Axes", names: Sequence[str], table: pd.DataFrame, value: str) -> None:
    """A dot a row from the top down, with its interval from `low` and `high`."""
    y = np.arange(len(names))
    axes.hlines(y, table["low"], table["high"], color=COLOURS[0])
    axes.plot(table[value], y, "o", color=COLOURS[0])
    axes.set_yticks(y, names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")


def render(figure: Figure, notice: str = "") -> dict[str, bytes]:
    """NAME.svg and NAME.pdf, with `notice` at the foot."""
    import matplotlib.figure
    import matplotlib.style
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = matplotlib.figure.Figure(figsize=figure.size, dpi=72)
        FigureCanvasSVG(canvas)
        figure.draw(canvas)
        # Laid out once here; an engine on the figure would do it again for each format.
        canvas.set_layout_engine("none")
        foot = 0.14 / figure.size[1] if notice else 0
        canvas.text(0.995, 0.01, notice, ha="right", va="bottom", size=6.5, color=MUTED)
        ConstrainedLayoutEngine(rect=(0, foot, 1, 1 - foot)).execute(canvas)
        canvas.set_layout_engine(None)
        svg, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"{figure.name}.svg": svg.getvalue(), f"{figure.name}.pdf": pdf.getvalue()}
