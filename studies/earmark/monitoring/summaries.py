"""Each person's time, score and quality flags, brought up to date as they answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import batched
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import F, FilteredRelation, Q, QuerySet

from earmark.analysis import flags
from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Mode, Participant, Response, Study
from earmark.db.rows import column_fields
from earmark.monitoring.models import Summary
from earmark.tasks.base import Trial

BATCH = 100
OF_RESPONSE = ("turn", "kind", "step", "role", "block", "stimulus", "seconds", "answer")
FINISHED = Q(progress=Participant.Progress.COMPLETED)
# Not `~FINISHED`, which no index serves.
UNFINISHED = Q(progress__in=sorted({*Participant.Progress} - {Participant.Progress.COMPLETED}))

Row = Mapping[str, Any]


@lru_cache(maxsize=16)
def cell_numbers(study: Frozen) -> dict[frozenset[tuple[str, str]], int]:
    return {frozenset(cell.items()): at for at, cell in enumerate(study.design.cells())}


def trial_of(study: Frozen, person: Participant, response: Row) -> Trial[Any]:
    stimulus = study.stimulus(response["stimulus"])
    return study.trial(person, response["step"], response["block"], stimulus, response["turn"])


def _summarise(study: Frozen, person: Participant, responses: Sequence[Row]) -> Summary:
    scores, raised = [], []
    for row in responses:
        if row["kind"] in study.tasks and row["role"] != "practice":
            trial = trial_of(study, person, row)
            raised.append(trial.task.flags(trial, row["answer"], row["seconds"]))
            if trial.role == "main":
                scores.append(study.score(trial, row["answer"]))
    known = [score for score in scores if score is not None]
    block = None
    if person.progress != Participant.Progress.COMPLETED:
        block = Visit(study, person).latest_screen.block
    return Summary(
        participant=person,
        turn=person.turn,
        progress=person.progress,
        cell=cell_numbers(study)[frozenset(person.plan["cell"].items())] if person.plan else None,
        block=block,
        trials=len(scores),
        seconds=sum(row["seconds"] for row in responses),
        score=fmean(known) if known else None,
        flags=flags.of_person(raised),
    )


def with_summaries(people: QuerySet[Participant]) -> QuerySet[Any]:
    """As `current`. One from before a person finished is left out: it would make them look fast."""
    same_progress = Q(summary__progress=F("progress"))
    return people.annotate(current=FilteredRelation("summary", condition=same_progress))


def _stale(people: QuerySet[Any]) -> list[int]:
    """Those who have finished answer no more, so their own rows need not be read."""
    missing = Q(current__turn__isnull=True)
    parts = (FINISHED & missing, UNFINISHED & (missing | ~Q(turn=F("current__turn"))))
    return sorted({x for part in parts for x in people.filter(part).values_list("id", flat=True)})


def refresh(study: Frozen, people: QuerySet[Participant], most: int | None = None) -> int:
    """Work out the summaries that are behind, or `most` of them, and give how many still are."""
    numbers = _stale(with_summaries(people))
    for batch in batched(numbers[:most], BATCH):
        _refresh(study, batch)
    return len(numbers) - len(numbers[:most])


def _refresh(study: Frozen, numbers: Sequence[int]) -> None:
    batch = Participant.objects.filter(id__in=numbers)
    people = list(batch.defer("draft", "exits"))
    responses = defaultdict(list)
    for row in Response.objects.filter(participant__in=numbers).values("participant", *OF_RESPONSE):
        responses[row["participant"]].append(row)
    made = [_summarise(study, person, responses[person.id]) for person in people]
    with transaction.atomic():
        # Whoever has answered or withdrawn meanwhile waits for the next time.
        held = batch.select_for_update(no_key=True, skip_locked=True)
        still = set(held.values_list("id", "turn", "progress"))
        Summary.objects.bulk_create(
            [s for s in made if (s.participant_id, s.turn, s.progress) in still],
            update_conflicts=True,
            unique_fields=["participant"],
            update_fields=[f.name for f in column_fields(Summary) if not f.primary_key],
        )


def refresh_everywhere() -> None:
    for study in Study.objects.exclude(state=Study.State.DRAFT).only("revision"):
        people = study.participants.filter(mode__in=Mode.values)
        for batch in batched(_stale(with_summaries(people)), BATCH):
            _refresh(frozen_revision(study.revision), batch)
