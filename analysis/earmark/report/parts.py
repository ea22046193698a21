"""What a section of the report is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
lazy import matplotlib.figure

from earmark.analysis.box_scores import BoxScoring
from earmark.analysis.crossed import CrossedModel
from earmark.analysis.dataset import Dataset
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import Floats, Unsupported
from earmark.base.wording import words
from earmark.report.wording import listed

Draw = Callable[["matplotlib.figure.Figure"], object]
"""Another process may call it, so it must pickle: a `partial` of a module's function."""
Measures = Mapping[str, Callable[[pd.DataFrame], Any]]
"""An analyst's own, by name. Each takes the table of trials, and gives a number for each."""


@dataclass
class Study:
    """What every section is given."""

    data: Dataset
    seed: int = 0
    measures: Measures = field(default_factory=dict)
    sections: dict[str, Section] = field(default_factory=dict)
    """Those built so far, by id."""
    before_exclusions: Dataset | None = None
    """`data` has the plan's exclusions made."""

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(self.data)

    @cached_property
    def box_scoring(self) -> BoxScoring:
        return BoxScoring(self.scoring)

    @property
    def notice(self) -> str:
        """What a figure or table must say when it travels without the page."""
        info = self.data.info
        notices = {"Simulated participants.": info.simulated, "Synthetic sounds.": info.synthetic}
        return " ".join(notice for notice, applies in notices.items() if applies)


@dataclass
class Text:
    kind: str
    """heading, text, reason, or the name of a macro in the page's template."""
    content: Any


@dataclass
class Table:
    name: str
    rows: pd.DataFrame
    caption: str
    headings: Mapping[str, str]
    columns: Sequence[str] | None
    folded: bool
    kind: str = "table"


@dataclass
class Figure:
    name: str
    caption: str
    draw: Draw
    size: tuple[float, float]
    kind: str = "figure"


@dataclass
class Section:
    """A section's content in order. `results` and each table go into results.json under its id."""

    id: str
    title: str
    blocks: list[Text | Table | Figure] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)
    headline: dict[str, Any] = field(default_factory=dict)
    files: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Tables too long for the page, written as tables/NAME.csv."""
    models: dict[str, CrossedModel] = field(default_factory=dict)
    """Those that tables/models.R repeats."""
    contrasts: dict[str, Floats] = field(default_factory=dict)
    """By model: a row of weights over its cells for each contrast, tested in place of its terms."""
    is_exploratory: bool = True
    """Shown only where the study has a plan."""

    def text(self, content: str) -> None:
        self.blocks.append(Text("text", content))

    def finding(self, sentence: str) -> None:
        self.findings.append(sentence)

    def method(self, sentence: str) -> None:
        self.methods.append(sentence)

    def table(
        self,
        name: str,
        rows: pd.DataFrame,
        caption: str,
        headings: Mapping[str, str] | None = None,
        *,
        columns: Sequence[str] | None = None,
        folded: bool = False,
    ) -> None:
        """`columns` are those for the page and LaTeX; the CSV and results.json have them all."""
        self.blocks.append(Table(name, rows, caption, headings or {}, columns, folded))

    def figure(
        self, name: str, caption: str, draw: Draw, size: tuple[float, float] = (7, 2.8)
    ) -> None:
        self.blocks.append(Figure(name, caption, draw, size))

    def file(self, name: str, rows: pd.DataFrame, description: str) -> None:
        self.files[name] = rows
        self.blocks.append(Text("file", (name, description)))

    def unconverged(self, fit: str, names: Iterable[object]) -> None:
        """Say which fits did not converge, if any."""
        if failed := list(map(words, names)):
            self.reason(fit, f"{fit} did not converge for {listed(failed)}.")

    def reason(self, part: str, reason: str) -> None:
        """Say why something is not shown."""
        self.blocks.append(Text("reason", reason))
        self.results.setdefault("unsupported", []).append({"part": part, "reason": reason})

    @contextmanager
    def part(self, heading: str = "") -> Iterator[None]:
        """A subsection that says why, if the data cannot support it."""
        if heading:
            self.blocks.append(Text("heading", heading))
        try:
            yield
        except Unsupported as reason:
            self.reason(heading or self.title, str(reason))
