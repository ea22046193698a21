"""The report's sections, in order. Each builds a `Section`, or None where it has no place."""

from collections.abc import Callable

from earmark.analysis.conditions import tasks_of
from earmark.analysis.dataset import Dataset
from earmark.report.parts import Section, Study
from earmark.report.sections import (
    agreement,
    boxes,
    comparisons,
    hierarchy,
    loudness,
    next_study,
    plan,
    prelabels,
    proximity,
    quality,
    sample,
    scenes,
    search,
    tags,
    task_answers,
)

Build = Callable[[Study], Section | None]

SECTIONS: list[Build] = [sample.build, comparisons.build]
"""In every report. A task's own sections follow the first of these."""

ANNOTATE: list[Build] = [
    quality.build,
    boxes.build,
    prelabels.build,
    hierarchy.of_regions,
    comparisons.of_regions,
    agreement.build,
    proximity.build,
    task_answers.of_regions,
    loudness.build,
    next_study.build,
    scenes.build,
]
TAG: list[Build] = [tags.build, hierarchy.of_tags]
SEARCH: list[Build] = [search.build, comparisons.of_searches]


def builders(data: Dataset) -> list[Build]:
    """The plan, then `SECTIONS` with those of each installed task that the trials name."""
    own = [build for task in tasks_of(data).values() for build in task.report_sections()]
    # Clip labels are what tagging and marking regions have in common, so they come before either.
    own.sort(key=lambda build: build not in TAG)
    return list(dict.fromkeys([plan.build, *SECTIONS[:1], *own, *SECTIONS]))
