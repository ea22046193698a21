"""Running the sections, and writing what they made."""

import base64
import json
import math
from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from earmark.analysis.dataset import Dataset
from earmark.analysis.folders import staged
from earmark.base import EarmarkError, Progress
from earmark.base.blas import one_blas_thread
from earmark.formats.tables import write_table
from earmark.report import charts, listening, markdown, methods, r_script, tables, wording
from earmark.report.latex import latex
from earmark.report.parts import Figure, Measures, Section, Study, Table
from earmark.report.sections import builders
from earmark.report.sections.plan import with_exclusions

HEADLINE = (
    "participants", "trials", "annotations", "segment_precision", "segment_recall", "segment_f",
    "event_f", "matched_share", "not_sure_share", "near_share", "proximity_alpha", "proximity_ap",
    "loudness_recall_rho", "event_alpha", "intersection_f",
)  # fmt: skip
_SIGNATURE = "earmark-report"
_RESULT_KEYS = ("format", "study", "seed", "headline", "findings", "methods")


def build_report(
    dataset: Dataset,
    out: Path | str,
    *,
    seed: int = 0,
    measures: Measures | None = None,
    one_column: bool = False,
    progress: Progress | None = None,
    painter: Executor | None = None,
) -> dict[str, Any]:
    """Write report.html, methods.md, results.json, figures/ and tables/; return the results.

    `measures` are further outcomes to compare conditions on. `painter` is a pool of processes
    that draws the figures while the statistics go on. `one_column` adds a narrow PDF of each
    figure, which doubles the time spent drawing.
    """
    tell = progress or (lambda done, total: None)
    study, builds = Study(with_exclusions(dataset), seed, measures or {}), builders(dataset)
    dataset, study.before_exclusions = study.data, dataset
    steps = 2 * len(builds)
    render = partial(charts.render, notice=study.notice, one_column=one_column)
    with (
        staged(Path(out), "results.json", _SIGNATURE) as folder,
        ThreadPoolExecutor(1) as background,
        one_blas_thread(),
    ):
        sounds = background.submit(listening.sounds, dataset, listening.scenes(dataset))
        drawings = []
        for done, build in enumerate(builds):
            tell(done, steps)
            if section := build(study):
                _add(study, section)
                figures = [block for block in section.blocks if isinstance(block, Figure)]
                drawings.append(painter.map(render, figures) if painter else map(render, figures))
        sections = list(study.sections.values())
        for name in ("figures", "tables"):
            (folder / name).mkdir()
        for section in sections:
            _write_tables(section, folder / "tables", study.notice)
        r_script.write(sections, folder / "tables", study.notice)
        described = methods.by_heading(study, sections)
        text = markdown.document(["# Methods", *markdown.headed(described, 2)])
        (folder / "methods.md").write_bytes(text.encode(errors="replace"))
        results = _results(study, sections, described)
        (folder / "results.json").write_text(json.dumps(results, allow_nan=False, indent=1))
        for done, drawn in enumerate(drawings, len(builds)):
            tell(done, steps)
            for name, content in (file for formats in drawn for file in formats.items()):
                (folder / "figures" / name).write_bytes(content)
        page = _page(study, sections, results, described, folder, sounds.result())
        (folder / "report.html").write_bytes(page.encode(errors="replace"))
    tell(steps, steps)
    return results


def _add(study: Study, section: Section) -> None:
    """A task's section may not overwrite the results or the files of another."""
    if section.id in (*study.sections, *_RESULT_KEYS):
        raise EarmarkError(f"The report already has a part {section.id!r}. Use another id.")
    study.sections[section.id] = section
    names = Counter(name for added in study.sections.values() for name in _file_names(added))
    for name, uses in names.items():
        if uses > 1 or name.count("/") > 1:
            raise EarmarkError(f"The section {section.id!r} cannot write {name}. Use another name.")


def _file_names(section: Section) -> list[str]:
    named = (block for block in section.blocks if isinstance(block, Table | Figure))
    return [*(f"{b.kind}s/{b.name}" for b in named), *(f"tables/{name}" for name in section.files)]


def _write_tables(section: Section, folder: Path, notice: str) -> None:
    for name, rows in section.files.items():
        write_table(rows, folder / f"{name}.csv")
    for block in section.blocks:
        if isinstance(block, Table):
            write_table(block.rows, folder / f"{block.name}.csv")
            (folder / f"{block.name}.tex").write_text(latex(block, notice), "utf-8")


def _results(
    study: Study, sections: list[Section], described: dict[str, list[str]]
) -> dict[str, Any]:
    info = study.data.info
    headline: dict[str, Any] = dict.fromkeys(HEADLINE)
    results = {
        "format": _SIGNATURE,
        "study": {key: getattr(info, key) for key in ("name", "title", "simulated", "synthetic")},
        "seed": study.seed,
        "headline": headline,
        "findings": [
            f"Exploratory: {sentence}" if info.plan and section.is_exploratory else sentence
            for section in sections
            for sentence in section.findings
        ],
    }
    for section in sections:
        headline |= section.headline
        shown = {block.name: block.rows for block in section.blocks if isinstance(block, Table)}
        results[section.id] = shown | section.results
    results["methods"] = [paragraph for own in described.values() for paragraph in own]
    return {key: _strict(value) for key, value in results.items()}


def _strict(value: Any) -> Any:
    """Plain JSON values, with null for an undefined figure."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif isinstance(value, np.ndarray | np.generic | pd.Series):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    undefined = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if undefined else value


def _page(
    study: Study,
    sections: list[Section],
    results: dict[str, Any],
    methods: dict[str, list[str]],
    folder: Path,
    sounds: dict[str, dict[str, str]],
) -> str:
    def embed(name: str, kind: str) -> str:
        return f"data:{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"

    assets = files("earmark.report") / "page"
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string((assets / "report.html").read_text("utf-8")).render(
        info=study.data.info,
        sections=sections,
        results=results,
        methods=methods,
        sounds=sounds,
        style=(assets / "report.css").read_text("utf-8"),
        script=(assets / "report.js").read_text("utf-8"),
        show=tables.show,
        embed=embed,
        exists=lambda name: (folder / name).exists(),
        number=wording.number,
    )
