"""Everyone in a study or its rehearsal. The database counts, filters and sorts them."""

import itertools
import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from typing import Any, Literal

from django.db.models import (
    Case,
    Expression,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, In
from pydantic import BaseModel, Field

from earmark.analysis.flags import FLAG_NAMES, Flag, fast_below
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Participant, Place, Study, mode_of, status_of
from earmark.http.api import Refusal
from earmark.monitoring import summaries
from earmark.monitoring.summaries import FINISHED

# A page works out this many summaries itself, and leaves any more to the worker.
PAGE_SUMMARIES = 40
IDS_A_QUERY = 1000
COMPLETED = FINISHED & Q(standing=Participant.Standing.COUNTED)
CELL_TEXT = Cast(KT("plan__cell"), TextField())
# Reading a place's plan is slow, so it is left for those whose summary has no cell.
UNKNOWN_CELL = Case(
    When(
        current__cell__isnull=True,
        then=Subquery(Place.objects.filter(id=OuterRef("place_id")).values(text=CELL_TEXT)),
    ),
    output_field=TextField(),
)
OF_PERSON = ("id", "pseudonym", "worker_id", "progress", "standing", "reason", "step", "simulated")
OF_SUMMARY = ("cell", "trials", "seconds", "score")

People = QuerySet[Any]
Status = Literal[
    "completed",
    "active",
    "lapsed",
    "declined",
    "screened_out",
    "withdrawn",
    "excluded",
    "surplus",
    "turned_away",
]


class Person(BaseModel):
    participant: str
    status: Status
    reason: str
    finished: bool
    cell: dict[str, str] | None
    step: str
    simulated: bool
    trials: int
    seconds: float | None
    score: float | None
    flags: list[str]
    worker_id: str | None = Field(None, description="Only for an owner who asks.")


def built(study: Study) -> Frozen:
    if study.state == Study.State.DRAFT:
        raise Refusal("not_built", f"{study} has no stimuli yet. Generate them first.")
    return frozen_revision(study.revision)


def has_status(status: str) -> Q:
    """Whatever `status_of` gives this name to."""
    found = Q(pk__in=[])
    for progress, standing in itertools.product(Participant.Progress, Participant.Standing):
        bare, explained = (status_of(progress, standing, why) == status for why in ("", "why"))
        if bare or explained:
            reason = Q() if bare and explained else Q(reason="") if bare else ~Q(reason="")
            found |= Q(progress=progress, standing=standing) & reason
    return found


class Roster:
    """`behind` counts the people whose time, score and flags are not up to date yet."""

    def __init__(self, study: Study, rehearsal: bool, most: int | None = PAGE_SUMMARIES) -> None:
        self.study, self.mode = built(study), mode_of(rehearsal)
        people = study.participants.filter(mode=self.mode)
        self.behind = summaries.refresh(self.study, people, most)
        self.people = summaries.with_summaries(people)

    @cached_property
    def _cell_of_text(self) -> dict[str | None, int]:
        """The first round of places visits every cell."""
        numbers = summaries.cell_numbers(self.study)
        places = Place.objects.filter(study_id=self.study.id, mode=self.mode).order_by("number")
        texts = places.values_list(CELL_TEXT, flat=True)[: len(numbers)]
        return {text: numbers[frozenset(json.loads(text).items())] for text in texts}

    def by_cell(
        self, people: People, *columns: str | Expression
    ) -> dict[int | None, list[tuple[Any, ...]]]:
        """Each row has these columns, and then the cell."""
        found: dict[int | None, list[tuple[Any, ...]]] = defaultdict(list)
        for row in people.values_list(*columns, "current__cell"):
            found[row[-1]].append(row)
        if None in found:
            found.clear()
            for *row, cell, text in people.values_list(*columns, "current__cell", UNKNOWN_CELL):
                cell = cell if text is None else self._cell_of_text[text]
                found[cell].append((*row, cell))
        return found

    def in_cell(self, cell: int) -> Q:
        texts = [text for text, number in self._cell_of_text.items() if number == cell]
        return Q(current__cell=cell) | Q(In(UNKNOWN_CELL, texts)) if texts else Q(pk__in=[])

    @cached_property
    def flags(self) -> Expression:
        """Those of a person's trials, and speeding if they were fast for their cell."""
        times = defaultdict(list)
        completed = self.people.filter(COMPLETED)
        for cell, seconds in completed.values_list("current__cell", "current__seconds"):
            times[cell].append(seconds)
        limits = [When(current__cell=cell, then=float(fast_below(times[cell]))) for cell in times]
        is_fast = FINISHED & Q(current__seconds__lt=Case(*limits, default=0.0))
        speeding = Case(When(is_fast, then=Value(int(Flag.SPEEDING))), default=0)
        return F("current__flags").bitor(speeding)

    def has_flag(self, flags: Flag) -> Q:
        return Q(GreaterThan(self.flags.bitand(int(flags)), 0))

    def describe(self, numbers: Sequence[int], with_worker_ids: bool = False) -> list[Person]:
        """The people with these ids, in this order."""
        summed = {name: F(f"current__{name}") for name in OF_SUMMARY}
        found: dict[int, dict[str, Any]] = {}
        for ids in batched(numbers, IDS_A_QUERY):
            batch = Participant.objects.filter(id__in=ids)
            rows = summaries.with_summaries(batch).values(
                *OF_PERSON, **summed, text=UNKNOWN_CELL, flags=self.flags
            )
            found |= {row["id"]: row for row in rows}
        levels: dict[int | None, dict[str, str]] = dict(enumerate(self.study.design.cells()))

        def person(row: dict[str, Any]) -> Person:
            return Person(
                **{name: row[name] for name in ("reason", "step", "simulated", "seconds", "score")},
                participant=row["pseudonym"],
                status=status_of(row["progress"], row["standing"], row["reason"]),
                finished=row["progress"] == Participant.Progress.COMPLETED,
                cell=levels.get(self._cell_of_text[row["text"]] if row["text"] else row["cell"]),
                trials=row["trials"] or 0,
                flags=FLAG_NAMES[row["flags"] or 0],
                worker_id=row["worker_id"] if with_worker_ids else None,
            )

        return [person(found[number]) for number in numbers if number in found]
