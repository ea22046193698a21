"""How many targets remain, and whether to stop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.search.confidence import misses_in_a_row
from earmark.search.spans import Answer, discoveries

_ANSWERS_NEEDED = 5
_MISSES_TO_STOP = 20
# Until a few targets are known, low scores may only mean a poor example.
_TARGETS_TO_TRUST = 3
_MISSES_TO_GIVE_UP = 50
_TOLERATED_COUNT = 0.4
_TOLERATED_SHARE = 0.025
# Estimates err by a factor, not only by chance: the shape of a negative binomial count.
_SHAPE = 1.5
_TAILS = 0.05


@dataclass(frozen=True)
class Outlook:
    """About `remaining` targets are left, most likely from `low` to `high`.

    The three are None while it is too early to tell.
    """

    found: int
    remaining: float | None
    low: int | None
    high: int | None
    stop: bool


def outlook(answers: Sequence[Answer], remaining: float | None) -> Outlook:
    new = discoveries(answers)
    found = int(new.sum())
    if remaining == 0:
        return Outlook(found, 0.0, 0, 0, True)
    if remaining is None or len(answers) < _ANSWERS_NEEDED:
        return Outlook(found, None, None, None, False)
    few = remaining <= max(_TOLERATED_COUNT, _TOLERATED_SHARE * found)
    patience = _MISSES_TO_STOP if found >= _TARGETS_TO_TRUST else _MISSES_TO_GIVE_UP
    stop = few and misses_in_a_row(new) >= patience
    low, high = _quantile(remaining, _TAILS), _quantile(remaining, 1 - _TAILS)
    return Outlook(found, remaining, low, max(high, math.ceil(remaining)), stop)


def _quantile(mean: float, share: float) -> int:
    odds = mean / (mean + _SHAPE)
    count, chance = 0, (1 - odds) ** _SHAPE
    total = chance
    while total < share:
        chance *= odds * (count + _SHAPE) / (count + 1)
        count, total = count + 1, total + chance
    return count
