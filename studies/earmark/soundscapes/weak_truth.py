"""A study's truth where it has only the labels of each recording, and no times."""

from itertools import chain
from pathlib import Path

from earmark.analysis.tag_answers import TRUE_LABELS, write_labels
from earmark.base import EarmarkError
from earmark.base.task_types import load_task
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.design.steps import Task
from earmark.formats.names import folded, usual_spellings
from earmark.formats.truth import Truth


class WeakTruth:
    """`given` are the study's labels, if its file lists them."""

    def __init__(self, study: StudyFile, truth: Truth, given: list[str]) -> None:
        self.found = truth.clip_labels or {}
        usual = usual_spellings(given or chain(*self.found.values(), truth.absent_labels))
        self.spellings = {folded(label): label for label in usual.values()}
        self.labels = given or sorted(self.spellings.values())
        self.unscored: list[Task] = [
            task
            for task in study.variants()
            if load_task(task.kind).has_score and not load_task(task.kind).takes_weak_truth
        ]

    @property
    def scores_checks(self) -> bool:
        return not any(task.checks for task in self.unscored)

    @property
    def warnings(self) -> list[str]:
        return [
            f"The truth has no times, so the answers of `{kind}` steps get no score of their own."
            for kind in dict.fromkeys(task.kind for task in self.unscored)
        ]

    def column(self, file: Path) -> dict[str, str]:
        """For the recording's row of the stimuli. Its labels take the study's spelling."""
        own = self.found.get(file.as_posix(), [])
        for label in own:
            if folded(label) not in self.spellings:
                raise EarmarkError(
                    f"The truth of {file} has the label {label!r}, which is not among the study's "
                    f"labels ({few(self.labels)})."
                )
        return {TRUE_LABELS: write_labels(sorted({self.spellings[folded(label)] for label in own}))}
