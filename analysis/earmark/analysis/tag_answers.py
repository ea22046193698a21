"""What can be said of a label for a whole clip, and one trial's score.

A participant's request calls this, so it has no heavy import.
"""

import json
from collections.abc import Collection, Iterable, Mapping

from earmark.analysis.segments import f_score
from earmark.base import EarmarkError

YES, NO, NOT_SURE, UNANSWERED = ANSWERS = ("yes", "no", "not sure", "")
FOR_A_GROUP = (YES, NOT_SURE, UNANSWERED, NO)
"""What is said of a group of labels is the first of these that was said of any of them."""
TRUE_LABELS = "true_labels"
"""The stimuli's column of weak truth: a JSON list of labels, or empty where none is known."""


def write_labels(labels: Iterable[str]) -> str:
    return json.dumps(list(labels), ensure_ascii=False)


def read_labels(text: str, column: str = f"stimuli, column {TRUE_LABELS!r}") -> list[str]:
    """From a cell that `write_labels` filled."""
    try:
        labels = json.loads(text or "[]")
    except ValueError:
        labels = None
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise EarmarkError(
            f"The table {column}: {text[:60]!r} is not a JSON list of labels, "
            'such as ["dog", "owl"].'
        )
    return [label.strip() for label in labels]


def clip_score(true: Collection[str], answers: Mapping[str, str]) -> float:
    """F over the labels. Where none is true and none was given, the share that got a plain no."""
    given = [label for label, answer in answers.items() if answer == YES]
    if true or given:
        return float(f_score(sum(label in true for label in given), len(true), len(given)))
    return sum(answer == NO for answer in answers.values()) / len(answers)
