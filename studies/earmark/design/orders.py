"""Counterbalanced orders of `count` things, one row at a time."""

import math
import random
from typing import Annotated, Literal

from earmark.design.section import Keyword

Order = Annotated[Literal["balanced-latin-square", "permutations", "random", "fixed"], Keyword]


def period(order: Order, count: int) -> int:
    """How many rows it takes to balance `count` things."""
    if order == "permutations":
        return math.factorial(count)
    if order == "balanced-latin-square" and count > 1:
        return count * (2 if count % 2 else 1)
    return 1


def row(order: Order, count: int, index: int, rng: random.Random) -> list[int]:
    if order == "fixed":
        return list(range(count))
    if order == "random":
        return rng.sample(range(count), count)
    # Rows come in runs of `count` shifts of one base, so each run is a Latin square.
    run, shift = divmod(index, count)
    base = _permutation(count, run) if order == "permutations" else _williams(count, run)
    return [(item + shift) % count for item in base]


def _williams(count: int, run: int) -> list[int]:
    base = [(at + 1) // 2 if at % 2 else -at // 2 % count for at in range(count)]
    # An odd square balances carry-over only together with its mirror image.
    return base[::-1] if count % 2 and run % 2 else base


def _permutation(count: int, run: int) -> list[int]:
    """The `run`th of the permutations that begin with 0."""
    rest, base = list(range(1, count)), [0]
    while rest:
        run, choice = divmod(run, len(rest))
        base.append(rest.pop(choice))
    return base
