"""Everyone in a study or its rehearsal, a line each."""

import json
from collections import defaultdict
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from django.db.models import F, FilteredRelation, Q, QuerySet
from django.db.models.fields.json import KT

from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Mode, Participant, Slot, Study, status_of
from earmark.console import summaries
from earmark.console.summaries import FLAG_NAMES, Flag
from earmark.web.api import Refusal

# A page works out this many summaries itself, and leaves any more to the worker.
PAGE_SUMMARIES = 40
FAST_SHARE = 1 / 3
FEWEST_FOR_MEDIAN = 5
OF_PERSON = ("pseudonym", "progress", "standing", "reason", "slot__number", "step", "simulated")
OF_SUMMARY = ("block", "trials", "seconds", "score", "flags")


class Line(NamedTuple):
    pseudonym: str
    status: str
    reason: str
    finished: bool
    cell: int | None
    step: str
    block: int | None
    simulated: bool
    trials: int
    seconds: float | None
    score: float | None
    flags: list[str]


def built(study: Study) -> Frozen:
    if study.state == Study.State.DRAFT:
        raise Refusal("not_built", f"{study} has no stimuli yet. Generate them first.")
    return frozen_revision(study.revision)


def mode_of(rehearsal: bool) -> str:
    return Mode.REHEARSAL if rehearsal else Mode.LIVE


@lru_cache(maxsize=16)
def _cells_of_slots(study: Frozen) -> list[int]:
    """By a slot's number, its cell's place among the design's cells."""
    cells = {frozenset(cell.items()): index for index, cell in enumerate(study.design.cells())}
    slots = Slot.objects.filter(study_id=study.id, mode=Mode.LIVE).order_by("number")
    texts = list(slots.values_list(KT("plan__cell"), flat=True))
    known = {text: cells[frozenset(_levels(text).items())] for text in set(texts)}
    return [known[text] for text in texts]


def _levels(cell: str | dict[str, str]) -> dict[str, str]:
    return json.loads(cell) if isinstance(cell, str) else cell


class Roster:
    """`behind` counts the people whose time, score and flags are not up to date yet."""

    def __init__(self, study: Study, rehearsal: bool, most: int | None = PAGE_SUMMARIES) -> None:
        self.study = built(study)
        people = study.participants.filter(mode=mode_of(rehearsal))
        self.behind = summaries.refresh(self.study, people, most)
        self.lines = self._read(people)

    def _read(self, people: QuerySet[Participant]) -> list[Line]:
        columns = (*OF_PERSON, *(f"current__{name}" for name in OF_SUMMARY))
        # A summary that is behind would make a person who has finished look fast.
        current = FilteredRelation("summary", condition=Q(summary__progress=F("progress")))
        rows = list(people.annotate(current=current).order_by("-id").values_list(*columns))
        cells = _cells_of_slots(self.study)
        times: dict[int | None, list[float]] = defaultdict(list)
        for _, progress, standing, _, slot, _, _, _, _, seconds, _, _ in rows:
            if progress == "completed" and standing == "counted" and seconds is not None:
                times[cells[slot]].append(seconds)
        # Cells differ in how long they take, so a person is fast only beside their own.
        fast = {c: FAST_SHARE * median(t) for c, t in times.items() if len(t) >= FEWEST_FOR_MEDIAN}
        lines = []
        for row in rows:
            name, progress, standing, reason, slot, step, simulated = row[: len(OF_PERSON)]
            block, trials, seconds, score, bits = row[len(OF_PERSON) :]
            cell, finished = None if slot is None else cells[slot], progress == "completed"
            if finished and seconds is not None and seconds < fast.get(cell, 0):
                bits |= Flag.SPEEDING
            state = (name, status_of(progress, standing, reason), reason, finished, cell, step)
            work = (trials or 0, seconds, score, FLAG_NAMES[bits or 0])
            lines.append(Line(*state, block, simulated, *work))
        return lines
