"""The outcomes on which a report compares conditions."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from earmark.analysis.stats import Unsupported, need
from earmark.base import EarmarkError
from earmark.base.wording import words
from earmark.report.parts import Section, Study
from earmark.report.wording import listed

TIME = "log_seconds"
_TITLES = {
    "segment_f": "Segment F",
    "segment_precision": "Precision",
    "segment_recall": "Recall",
    "event_f": "Event F",
    "intersection_f": "Intersection F",
    "box_overlap": "Box overlap",
    "box_f": "Box F",
    "false_alarm_share": "False alarms",
    "clip_f": "Clip-level F",
    "clip_precision": "Clip-level precision",
    "clip_recall": "Clip-level recall",
    "clip_false_share": "False tags",
    TIME: "Log time",
    "log_set_seconds": "Log time a set",
    "log_time_to_80": "Log time to 80%",
    "found_share": "Share found",
}
_MINOR = (
    "segment_precision",
    "segment_recall",
    "intersection_f",
    "box_f",
    "false_alarm_share",
    "clip_false_share",
)


def title_of(name: str) -> str:
    return _TITLES.get(name) or words(name)[:1].upper() + words(name)[1:]


@dataclass
class Measure:
    name: str
    trials: pd.DataFrame
    """Has a column `name`."""
    stated: Collection[str] = ()
    """The factors whose main effect another section states."""

    @property
    def subject(self) -> str:
        subjects = {TIME: "Time on task", "log_time_to_80": "Time to 80%"}
        subjects["log_set_seconds"] = "Time for a complete set of labels"
        return subjects.get(self.name) or title_of(self.name)

    @property
    def is_minor(self) -> bool:
        """It gets one sentence of the findings at most."""
        return self.name in _MINOR


def present(trials: pd.DataFrame, names: Iterable[str]) -> list[Measure]:
    return [Measure(name, trials) for name in names if trials[name].notna().any()]


def analysts_own(study: Study, trials: pd.DataFrame) -> list[Measure]:
    """Those that `build_report` was given."""
    found = []
    for name, measure in study.measures.items():
        if name in trials or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise EarmarkError(
                f"A measure cannot be named {name!r}. Use lower-case letters, digits and _, and "
                "no name that a column of the trials has."
            )
        given = measure(trials.copy())
        try:
            # A Series is matched by its index, so it may leave trials out.
            values = pd.Series(given, index=trials.index).astype(float)
        except (TypeError, ValueError) as error:
            raise EarmarkError(
                f"The measure {name!r} needs a number for each of {len(trials)} trials: {error}."
            ) from error
        if np.ndim(given) != 1 or (len(trials) and values.isna().all()):
            raise EarmarkError(f"The measure {name!r} gave no trial a number of its own.")
        found.append(Measure(name, trials.assign(**{name: values})))
    return found


def for_each(
    measures: Sequence[Measure], analysis: Callable[[Measure], Any], section: Section
) -> dict[str, Any]:
    """The results by measure. The section says why any is missing."""
    need(measures, "No completed participant has a trial with a score or a time.")
    results, reasons = {}, defaultdict(list)
    for measure in measures:
        try:
            results[measure.name] = analysis(measure)
        except Unsupported as reason:
            reasons[str(reason)].append(title_of(measure.name))
    need(results, next(iter(reasons), ""))
    for why, titles in reasons.items():
        section.reason(listed(titles), f"{listed(titles)}: {why}")
    return results


def joined(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, whose first column is the `outcome`."""
    table = pd.concat(tables, names=["outcome", None]).reset_index("outcome")
    return table.reset_index(drop=True)


def show_each(
    section: Section,
    name: str,
    tables: dict[str, pd.DataFrame],
    caption: str,
    columns: list[str],
    **headings: str,
) -> None:
    """The first measure's table in view, and the others folded away below it."""
    for index, outcome in enumerate(tables):
        rows, title = joined({outcome: tables[outcome]}), f"{title_of(outcome)}: {caption}"
        section.table(f"{name}_{outcome}", rows, title, headings, columns=columns, folded=index > 0)
