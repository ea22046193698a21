"""The signs of careless work, for the console and the report alike. Nothing heavy is imported."""

import enum
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any

LEAST_HEARD = 0.5
LEAST_CHECK_SCORE = 0.5
# One hasty trial says little about a person.
FLAGGED_SHARE = 1 / 3
FAST_SHARE = 1 / 3
FEWEST_FOR_MEDIAN = 5


class Flag(enum.IntFlag):
    SPEEDING = 1
    NOT_LISTENING = 2
    FAILED_CHECK = 4


FLAG_NAMES = [[str(flag.name).lower() for flag in Flag if bits & flag] for bits in range(8)]


def of_trial(role: str, seconds: float, duration: float, answer: Mapping[str, Any]) -> int:
    """`answer` may have `timed_out`, `heard` and `score`."""
    heard, score, flags = answer.get("heard"), answer.get("score"), 0
    if role != "practice" and not answer.get("timed_out"):
        if seconds < duration:
            flags |= Flag.SPEEDING
        if heard is not None and heard < LEAST_HEARD:
            flags |= Flag.NOT_LISTENING
    if role == "check" and score is not None and score < LEAST_CHECK_SCORE:
        flags |= Flag.FAILED_CHECK
    return flags


def of_person(raised: Sequence[int]) -> int:
    """From the flags of each of their main and check trials."""
    flags = 0
    for flag in Flag if any(raised) else ():
        needed = 1 if flag == Flag.FAILED_CHECK else FLAGGED_SHARE * len(raised)
        if sum(bool(bits & flag) for bits in raised) >= needed:
            flags |= flag
    return flags


def fast_below(times: Iterable[float | None]) -> float:
    """The total time under which a finisher was speeding, given those of their own cell."""
    known = [seconds for seconds in times if seconds is not None]
    return FAST_SHARE * median(known) if len(known) >= FEWEST_FOR_MEDIAN else 0
