"""How far a study is: its cells, its funnel, and the time and quality of its work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median

from pydantic import BaseModel

from earmark.collect.frozen import Frozen
from earmark.console.roster import Line, Roster
from earmark.design.steps import EachBlock, Task


class Cell(BaseModel):
    levels: dict[str, str]
    places: int
    completed: int
    active: int
    median_seconds: float | None
    median_score: float | None


class Stage(BaseModel):
    """`reached` includes those who went past a step that was not for their condition."""

    step: str
    block: int | None
    reached: int
    here: int
    left: dict[str, int]

    @property
    def lost(self) -> int:
        return sum(self.left.values())

    @property
    def stayed(self) -> int:
        return self.reached - self.lost


class Standing(BaseModel):
    """Medians and flags are those of the completed people."""

    places: int
    arrived: int
    simulated: int
    completed: int
    finished: int
    statuses: dict[str, int]
    median_seconds: float | None
    median_score: float | None
    flagged: int
    flags: dict[str, int]
    cells: list[Cell]
    funnel: list[Stage]
    behind: int


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def standing_of(roster: Roster) -> Standing:
    design, lines = roster.study.design, roster.lines
    completed = [line for line in lines if line.status == "completed"]
    by_cell = defaultdict(list)
    for line in completed:
        by_cell[line.cell].append(line)
    active = Counter(line.cell for line in lines if line.status == "active")
    cells = [
        Cell(
            levels=levels,
            places=design.participants_per_cell,
            completed=len(by_cell[index]),
            active=active[index],
            median_seconds=_median(line.seconds for line in by_cell[index]),
            median_score=_median(line.score for line in by_cell[index]),
        )
        for index, levels in enumerate(design.cells())
    ]
    return Standing(
        places=design.places,
        arrived=len(lines),
        simulated=sum(line.simulated for line in lines),
        completed=len(completed),
        finished=sum(line.finished for line in lines),
        statuses=Counter(line.status for line in lines),
        median_seconds=_median(line.seconds for line in completed),
        median_score=_median(line.score for line in completed),
        flagged=sum(bool(line.flags) for line in completed),
        flags=Counter(flag for line in completed for flag in line.flags),
        cells=cells,
        funnel=list(_funnel(roster.study, lines)),
        behind=roster.behind,
    )


def _stages(study: Frozen) -> Iterator[tuple[str, int | None]]:
    names, blocks = study.design.step_names, len(study.sample_plan["blocks"])
    for step in study.design.steps:
        repeats = isinstance(step, EachBlock | Task) and blocks > 1
        for block in range(1, blocks + 1) if repeats else [None]:
            yield from ((names[id(inner)], block) for inner in getattr(step, "steps", [step]))


def _funnel(study: Frozen, lines: list[Line]) -> Iterator[Stage]:
    stages = list(_stages(study))
    first = {step: (step, block) for step, block in reversed(stages)}
    stopped: dict[tuple[str, int | None], Counter[str]] = {stage: Counter() for stage in stages}
    for line in lines:
        if not line.finished:
            stage = (line.step, line.block)
            stopped[stage if stage in stopped else first[line.step]][line.status] += 1
    reached = len(lines)
    for (step, block), statuses in stopped.items():
        gone = statuses.total()
        here = statuses.pop("active", 0) + statuses.pop("surplus", 0)
        yield Stage(step=step, block=block, reached=reached, here=here, left=statuses)
        reached -= gone
