"""The report's sections, in order. Each builds a `Section`, or None where it has no place."""

from collections.abc import Callable

from earmark.report.parts import Section, Study
from earmark.report.sections import (
    agreement,
    comparisons,
    loudness,
    next_study,
    proximity,
    quality,
    sample,
    scenes,
    search,
)

SECTIONS: list[Callable[[Study], Section | None]] = [
    sample.build,
    search.build,
    quality.build,
    comparisons.build,
    agreement.build,
    proximity.build,
    loudness.build,
    next_study.build,
    scenes.build,
]
