"""How many targets remain, and whether to stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.search.spans import Answer, targets


@dataclass(frozen=True)
class Outlook:
    """`remaining` targets are expected, most likely `low` to `high`; None while it is too early."""

    found: int
    remaining: float | None
    low: int | None
    high: int | None
    stop: bool


def estimate(answers: Sequence[Answer]) -> Outlook:
    found = len(targets(answers))
    if len(answers) < 10:
        return Outlook(found, None, None, None, False)
    recent = len(targets(answers[-40:]))
    return Outlook(found, recent / 2, 0, recent + 1, not recent and len(answers) >= 40)
