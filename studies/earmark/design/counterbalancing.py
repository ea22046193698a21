"""Makes a study's places ahead of time: each has a cell, an order of blocks and of stimuli."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypedDict

from earmark.base import EarmarkError
from earmark.design import orders
from earmark.design.study import StudyFile, combinations

MAX_TRIALS = 2000
MAX_PLANNED_TRIALS = 5_000_000

Levels = dict[str, str]
Share = tuple[tuple[str, ...], int]
"""The levels of the stimulus factors, and which of the equal parts of their stimuli."""


class Block(TypedDict):
    levels: Levels
    stimuli: list[str]


class Plan(TypedDict):
    cell: Levels
    order: str
    blocks: list[Block]


def block_of(plan: Plan, number: int | None) -> Block:
    """Blocks count from 1. A step outside them has the first one's condition."""
    return plan["blocks"][(number or 1) - 1]


class Hearings(NamedTuple):
    """How many people hear a stimulus that is heard at all, and how many stimuli are not."""

    fewest: int
    most: int
    unheard: int

    @property
    def people(self) -> str:
        span = f"{self.fewest} to {self.most}" if self.fewest < self.most else str(self.most)
        return f"{span} {'people' if self.most > 1 else 'person'}"

    def __str__(self) -> str:
        if not self.unheard:
            return f"Each stimulus is heard by {self.people}."
        stimuli = "1 stimulus is" if self.unheard == 1 else f"{self.unheard} stimuli are"
        return (
            f"{stimuli} heard by nobody, and each of the others by {self.people}. "
            "To play them all, raise `trials` or `participants_per_cell`."
        )


class Counterbalance:
    """`stimuli` maps each stimulus to its levels of the stimulus factors."""

    def __init__(self, study: StudyFile, stimuli: Mapping[str, Mapping[str, str]]) -> None:
        self.study = study
        self.factors = study.stimulus_factors
        self.pools: dict[tuple[str, ...], list[str]] = {}
        for stimulus, levels in stimuli.items():
            self.pools.setdefault(self._key(levels), []).append(stimulus)
        self._shuffled: dict[Share, list[tuple[int, str]]] = {}
        crossed = study.within_design == "crossed"
        # Each axis is ordered on its own; a block takes one entry from every axis.
        self.axes = (
            [combinations({name: levels}) for name, levels in study.within.items()]
            if crossed
            else [combinations(study.within)]
        )
        self.block_orders = math.prod(orders.period(study.within_order, len(a)) for a in self.axes)
        blocks = len(self.axes[0])
        keys = {self._key(study.cells()[0] | b) for b in self._blocks(0, random.Random(0))}
        self.shares = 1 if study.task.repeat_stimuli else blocks // len(keys)
        self.sizes = {self._share_size(cell.levels) for cell in study.stimulus_cells()}
        trials = blocks * min(max(self.sizes), study.task.trials or MAX_TRIALS + 1)
        if trials > MAX_TRIALS or trials * study.places > MAX_PLANNED_TRIALS:
            raise EarmarkError(
                f"A person would get too many trials: the limits are {MAX_TRIALS} each and "
                f"{MAX_PLANNED_TRIALS} in all. Set `trials` in the `{study.task.kind}` step."
            )

    def _key(self, levels: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(levels[factor] for factor in self.factors)

    def _share_size(self, levels: Levels) -> int:
        count = len(self.pools.get(self._key(levels), ()))
        cell = f"The cell {describe(levels)}" if levels else "The study"
        if not count:
            raise EarmarkError(f"{cell} has no stimuli.")
        if count % self.shares:
            raise EarmarkError(
                f"{cell} has {count} stimuli, which {self.shares} blocks cannot share equally. "
                f"Use a multiple of {self.shares}, or `repeat_stimuli: true` to play all in each."
            )
        if (self.study.task.trials or 0) > count // self.shares:
            raise EarmarkError(
                f"{cell} has {count // self.shares} stimuli for a block, fewer than `trials`."
            )
        return count // self.shares

    def _is_sampled(self, size: int) -> bool:
        """Whether a person hears only some of a share of this size."""
        return (self.study.task.trials or size) < size

    @property
    def period(self) -> int:
        """The cell sizes that balance the design are the multiples of this."""
        whole = (size for size in self.sizes if not self._is_sampled(size))
        rows = (orders.period(self.study.task.order, size) for size in whole)
        return self.shares * math.lcm(self.block_orders, *rows)

    def advice(self) -> str | None:
        given, period = self.study.participants_per_cell, self.period
        if given % period == 0:
            return None
        start = f"{given} people a cell cannot balance this design's orders exactly."
        if period > 10**6:
            return f"{start} No feasible number can: use `balanced-latin-square`, or fewer stimuli."
        below = given - given % period
        nearest = f"sizes that can are {below} and" if below else "size that can is"
        return f"{start} The nearest {nearest} {below + period}."

    def plans(self) -> Iterator[Plan]:
        """Every place, in the order of claiming: each round visits all the cells, shuffled."""
        rng = random.Random(self.study.seed)
        cells = [(cell, Counter[Share]()) for cell in self.study.cells()]
        for index, rotation in enumerate(self._rotations()):
            for cell, listeners in rng.sample(cells, len(cells)):
                yield self._plan(cell, index, rotation, listeners, rng)

    def _rotations(self) -> Iterator[int]:
        """How far each person's shares are turned over the conditions.

        Each gets the rotation under which their stimuli have been heard least, so that stimuli
        are not confounded with conditions in a cell of any size.
        """
        heard = Counter[tuple[int, int, int]]()
        for index in range(self.study.participants_per_cell):
            own = [(size, at) for size in self.sizes for at in self._sample(size, index)]
            # Slipping by one each cycle pairs every rotation with every order of blocks.
            first = index + index // math.lcm(self.shares, self.block_orders)
            options = [(first + step) % self.shares for step in range(self.shares)]
            rotation = min(options, key=lambda option: sum(heard[*one, option] for one in own))
            heard.update((*one, rotation) for one in own)
            yield rotation

    def _plan(
        self, cell: Levels, index: int, rotation: int, listeners: Counter[Share], rng: random.Random
    ) -> Plan:
        """`listeners` counts the cell's earlier people on each share, and gains this one."""
        conditions = self._blocks(index, rng)
        lap, step = divmod(index, self.block_orders)
        turn = lap // self.shares * self.block_orders + step
        blocks: list[Block] = []
        used = set()
        for levels in conditions:
            key = self._key(cell | levels)
            sharers = sorted(tuple(c.values()) for c in conditions if self._key(cell | c) == key)
            share = (key, (sharers.index(tuple(levels.values())) + rotation) % self.shares)
            used.add(share)
            if self._is_sampled(len(self.pools[key]) // self.shares):
                stimuli = self._sampled(share, listeners[share], rng)
            else:
                stimuli = self._ordered(self._stimuli(share), turn, rng)
            blocks.append({"levels": levels, "stimuli": stimuli})
        listeners.update(used)
        order = " > ".join("/".join(levels.values()) for levels in conditions)
        return {"cell": cell, "order": order, "blocks": blocks}

    def _blocks(self, index: int, rng: random.Random) -> list[Levels]:
        blocks: list[Levels] = [{} for _ in self.axes[0]]
        for axis in self.axes:
            index, row = divmod(index, orders.period(self.study.within_order, len(axis)))
            for block, at in zip(
                blocks, orders.row(self.study.within_order, len(axis), row, rng), strict=True
            ):
                block |= axis[at]
        return blocks

    def _stimuli(self, share: Share) -> list[str]:
        return self.pools[share[0]][share[1] :: self.shares]

    def _ordered(self, pool: Sequence[str], turn: int, rng: random.Random) -> list[str]:
        order = self.study.task.order
        rows = orders.period(order, len(pool))
        # Slipping a row each cycle pairs every order of blocks with every order of stimuli.
        row = (turn + turn // math.lcm(rows, self.block_orders)) % rows
        return [pool[at] for at in orders.row(order, len(pool), row, rng)]

    def _sample(self, size: int, listener: int) -> list[int]:
        """Each person's trials begin where the last one's ended, round a shuffled share."""
        count = self.study.task.trials or size
        # Once all are heard equally often, slipping by one brings each to a new position.
        start = listener * count + listener // (size // math.gcd(size, count))
        return [(start + step) % size for step in range(count)]

    def _sampled(self, share: Share, listener: int, rng: random.Random) -> list[str]:
        if share not in self._shuffled:
            listed = list(enumerate(self._stimuli(share)))
            self._shuffled[share] = random.Random(self.study.seed).sample(listed, len(listed))
        pool, order = self._shuffled[share], self.study.task.order
        chosen = [pool[at] for at in self._sample(len(pool), listener)]
        size, count = len(pool), len(chosen)
        if order == "fixed":
            chosen.sort()
        row = listener // size % orders.period(order, count)
        return [chosen[at][1] for at in orders.row(order, count, row, rng)]


def describe(levels: Mapping[str, str]) -> str:
    return ", ".join(f"{factor}={level}" for factor, level in levels.items())


def count_hearings(plans: Iterable[Plan], stimuli: int) -> Hearings:
    heard = Counter(
        stimulus
        for plan in plans
        for stimulus in {key for block in plan["blocks"] for key in block["stimuli"]}
    )
    return Hearings(min(heard.values()), max(heard.values()), stimuli - len(heard))
