"""The page for checking a set: plots by cell, and each scene over its spectrogram and truth."""

import math
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from earmark.audio import pictures, playable
from earmark.audio.decode import Samples
from earmark.soundscapes.scenes import Event, Rendered, Scene, SetPlan, events_of

FOLDER = "check"
LONG_SECONDS = 60
_COLOURS = 10
_MOST_LANES = 12
_MOST_NAMED = 40
_MOST_TABLED = 30
_LETTER = 0.014
"""The share of a scene's width that one letter takes."""


class Picture:
    """A scene's spectrogram, gathered block by block."""

    def __init__(self, scene: Scene) -> None:
        self.name, self.duration = scene["id"], scene["duration"]
        self.width = 1600 if self.duration > LONG_SECONDS else 480
        self.powers = np.zeros((self.width, 96), np.float32)
        self.seconds, self.slowdown = 0.0, scene.get("slowdown", 1)

    def add(self, block: Samples, rate: int) -> None:
        first = min(self.width - 1, int(self.width * self.seconds / self.duration))
        self.seconds += len(block) / rate
        last = max(first + 1, round(self.width * self.seconds / self.duration))
        columns = self.powers[first:last]
        # It shows what is heard, so a slowed scene's picture reaches into the ultrasound.
        for channel in block.reshape(len(block), -1).T:
            powers = pictures.band_powers(channel, rate // self.slowdown, *columns.shape)
            np.maximum(columns, powers, out=columns)

    def save(self, out: Path) -> None:
        (out / FOLDER).mkdir(exist_ok=True)
        (out / FOLDER / f"{self.name}.jpg").write_bytes(pictures.paint(self.powers, "JPEG"))


def write_slowed(scene: Scene, out: Path) -> None:
    """The page plays a scene's own file, unless nothing of that could be heard."""
    if (slowdown := scene.get("slowdown", 1)) > 1:
        name = scene["id"]
        playable.write_copy(out / f"{name}.wav", out / FOLDER / f"{name}.flac", slowdown)


class Mark(NamedTuple):
    event: Event
    ratios: tuple[float | None, float | None]
    lane: int
    name_at_end: bool


@dataclass
class CellSummary:
    levels: dict[str, str]
    rendered: dict[str, Rendered]
    scenes: list[Scene] = field(default_factory=list)

    @cached_property
    def classes(self) -> Counter[str]:
        return Counter(event[2] for scene in self.scenes for event in scene["events"])

    def values(self, measure: str) -> list[float]:
        found: list[Any]
        if measure in ("eslr_f", "eslr_l"):
            ratios = (pair for scene in self.scenes for pair in self.rendered[scene["id"]])
            found = [pair[measure == "eslr_l"] for pair in ratios]
        else:
            found = [scene["gini" if measure == "gini" else "polyphony"] for scene in self.scenes]
        return [value for value in found if value is not None]

    def marks(self, scene: Scene) -> list[Mark]:
        """Each event in the first lane that is free for it and its name."""
        ends: list[float] = []
        marks = []
        letter = _LETTER * scene["duration"] * (len(scene["events"]) <= _MOST_NAMED)
        for event, ratios in zip(events_of(scene), self.rendered[scene["id"]], strict=True):
            name = letter * (len(event.label) + 1)
            at_end = event.onset + name > scene["duration"] and event.offset > name
            start = min(event.onset, event.offset - name) if at_end else event.onset
            lane = next((k for k, end in enumerate(ends) if end <= start), len(ends))
            ends[lane : lane + 1] = [max(event.offset, start + name)]
            marks.append(Mark(event, ratios, lane % _MOST_LANES, at_end))
        return marks


class Plot(NamedTuple):
    """A histogram a cell, on one axis. Positions are percentages of its width."""

    title: str
    ticks: list[tuple[float, str]]
    cells: list[dict[str, Any]]


def _plots(cells: list[CellSummary]) -> Iterator[Plot]:
    titles = {"polyphony": "Max polyphony", "gini": "Gini polyphony"}
    for measure, title in (titles | {"eslr_f": "ESLR_F (dB)", "eslr_l": "ESLR_L (dB)"}).items():
        values = [cell.values(measure) for cell in cells]
        every = np.concatenate(values)
        if not len(every):
            continue
        if measure == "polyphony":
            edges = np.arange(min(1, every.min()), max(3, every.max()) + 2) - 0.5
            ticks = (edges[:-1] + 0.5)[:: math.ceil(len(edges) / 9)]
        elif measure == "gini":
            edges, ticks = np.linspace(0, 1, 21), np.array([0, 0.5, 1])
        else:
            step = 5 * max(1, math.ceil(np.ptp(every) / 20))
            ticks = step * np.arange(math.floor(every.min() / step), every.max() // step + 2)
            edges = np.linspace(ticks[0], ticks[-1], 5 * len(ticks) - 4)
        marks = [(100 * (tick - edges[0]) / np.ptp(edges), f"{tick:g}") for tick in ticks]
        yield Plot(title, marks, [_histogram(found, edges, measure) for found in values])


def _histogram(values: list[float], edges: Any, measure: str) -> dict[str, Any]:
    counts, _ = np.histogram(values, edges)
    digits = {"polyphony": 0, "gini": 2}.get(measure, 1)
    ends = [f"{end:.{digits}f}" for end in (min(values), max(values))] if values else []
    return {
        "heights": counts / max(1, int(counts.max())),
        "range": " to ".join(dict.fromkeys(ends)),
    }


def _clock(seconds: float) -> str:
    if seconds < LONG_SECONDS:
        return f"{round(seconds, 2):g} s"
    hours, rest = divmod(round(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def _commonest(labels: list[str], cells: list[CellSummary]) -> list[str]:
    if len(labels) <= _MOST_TABLED:
        return labels
    totals = sum((cell.classes for cell in cells), Counter[str]())
    return [label for label, _ in totals.most_common(_MOST_TABLED)]


def write_page(plan: SetPlan, rendered: dict[str, Rendered], out: Path) -> None:
    by_levels: dict[tuple[str, ...], CellSummary] = {
        tuple(c.values()): CellSummary(c, rendered) for c in plan["cells"]
    }
    for scene in plan["scenes"]:
        by_levels[tuple(scene["levels"].values())].scenes.append(scene)
    cells, here = list(by_levels.values()), Path(__file__).parent
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(here),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["clock"] = _clock
    page = environment.get_template("index.html").stream(
        plan=plan,
        info=plan["info"],
        cells=cells,
        plots=list(_plots(cells)),
        colours={label: index % _COLOURS for index, label in enumerate(plan["info"]["labels"])},
        tabled=_commonest(plan["info"]["labels"], cells),
        events=sum(cell.classes.total() for cell in cells),
        largest_share=max(
            (n / c.classes.total() for c in cells for n in c.classes.values()), default=1
        ),
        long_seconds=LONG_SECONDS,
        most_named=_MOST_NAMED,
    )
    page.enable_buffering(500)
    page.dump(str(out / "index.html"), "utf-8", "replace")
    (out / FOLDER).mkdir(exist_ok=True)
    for name in ("page.css", "page.js"):
        shutil.copyfile(here / name, out / FOLDER / name)
