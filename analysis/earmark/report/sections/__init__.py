"""The report's sections, in order. Each builds a `Section`, or None where it has no place."""

from collections.abc import Callable

from earmark.analysis.dataset import Dataset
from earmark.base.task_types import installed_tasks, load_task
from earmark.report.parts import Section, Study
from earmark.report.sections import (
    agreement,
    boxes,
    comparisons,
    loudness,
    next_study,
    plan,
    proximity,
    quality,
    sample,
    scenes,
    search,
)

Build = Callable[[Study], Section | None]

SECTIONS: list[Build] = [sample.build, comparisons.build]
"""In every report. A task's own sections follow the first of these."""

ANNOTATE: list[Build] = [
    quality.build,
    boxes.build,
    comparisons.of_regions,
    agreement.build,
    proximity.build,
    loudness.build,
    next_study.build,
    scenes.build,
]
SEARCH: list[Build] = [search.build, comparisons.of_searches]


def builders(data: Dataset) -> list[Build]:
    """The plan, then `SECTIONS` with those of each installed task that the trials name."""
    names = sorted(set(data.trials["task_type"].unique()) & set(installed_tasks()))
    own = [build for name in names for build in load_task(name).report_sections()]
    return list(dict.fromkeys([plan.build, *SECTIONS[:1], *own, *SECTIONS]))
