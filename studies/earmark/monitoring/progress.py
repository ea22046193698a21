"""How far a study is: its cells, its funnel, and the time and quality of its work."""

from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from django.db.models import Count, Value
from pydantic import BaseModel

from earmark.analysis.flags import FLAG_NAMES
from earmark.collect.frozen import Frozen
from earmark.collect.models import Mode, status_of
from earmark.monitoring.roster import COMPLETED, Roster, has_status
from earmark.monitoring.summaries import FINISHED, UNFINISHED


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


class StudyProgress(BaseModel):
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


def _median(values: list[float]) -> float | None:
    return median(values) if values else None


class _Group(NamedTuple):
    """People who have got equally far. Those who have finished have no step."""

    status: str
    step: str | None
    block: int | None
    size: int


def _groups(roster: Roster) -> list[_Group]:
    """In one statement, so that someone who finishes meanwhile is counted once."""
    state, size = ("progress", "standing"), Count("id")
    stopped = roster.people.filter(UNFINISHED).values_list(
        *state, "reason", "step", "current__block"
    )
    finished = roster.people.filter(FINISHED).values_list(*state, Value(""), Value(""), Value(0))
    rows = stopped.annotate(size=size).union(finished.annotate(size=size), all=True)
    return [
        _Group(status_of(progress, *rest), None if progress == "completed" else step, block, count)
        for progress, *rest, step, block, count in rows
    ]


def standing_of(roster: Roster) -> StudyProgress:
    design, groups, statuses = roster.study.design, _groups(roster), Counter[str]()
    for group in groups:
        statuses[group.status] += group.size
    columns = ("current__seconds", "current__score", roster.flags)
    completed = roster.by_cell(roster.people.filter(COMPLETED), *columns)
    active = roster.by_cell(roster.people.filter(has_status("active")))
    cells, times, scores, raised = [], [], [], Counter[int]()
    for index, levels in enumerate(design.cells()):
        rows = completed[index]
        own_times = sorted([row[0] for row in rows if row[0] is not None])
        own_scores = sorted([row[1] for row in rows if row[1] is not None])
        raised.update(row[2] for row in rows if row[2])
        times += own_times
        scores += own_scores
        cells.append(
            Cell(
                levels=levels,
                places=design.participants_per_cell,
                completed=len(rows),
                active=len(active[index]),
                median_seconds=_median(own_times),
                median_score=_median(own_scores),
            )
        )
    return StudyProgress(
        places=design.places,
        arrived=statuses.total(),
        simulated=roster.people.filter(simulated=True, mode=Mode.REHEARSAL).count(),
        completed=statuses["completed"],
        finished=sum(group.size for group in groups if group.step is None),
        statuses=statuses,
        median_seconds=_median(times),
        median_score=_median(scores),
        flagged=raised.total(),
        flags=Counter(name for bits in raised.elements() for name in FLAG_NAMES[bits]),
        cells=cells,
        funnel=list(_funnel(roster.study, groups)),
        behind=roster.behind,
    )


def _stages(study: Frozen) -> Iterator[tuple[str, int | None]]:
    names, blocks = study.design.step_names, len(study.sample_plan["blocks"])
    for steps, repeats in study.design.runs:
        for block in range(1, blocks + 1) if repeats and blocks > 1 else [None]:
            yield from ((names[id(step)], block) for step in steps)


def _funnel(study: Frozen, groups: list[_Group]) -> Iterator[Stage]:
    stages = list(_stages(study))
    first = {step: (step, block) for step, block in reversed(stages)}
    stopped: dict[tuple[str, int | None], Counter[str]] = {stage: Counter() for stage in stages}
    for status, step, block, size in groups:
        if step is not None:
            stopped[(step, block) if (step, block) in stopped else first[step]][status] += size
    reached = sum(group.size for group in groups)
    for (step, block), statuses in stopped.items():
        gone = statuses.total()
        here = statuses.pop("active", 0) + statuses.pop("surplus", 0)
        yield Stage(step=step, block=block, reached=reached, here=here, left=statuses)
        reached -= gone
