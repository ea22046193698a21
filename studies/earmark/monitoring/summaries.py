"""Each person's time, score and quality flags, brought up to date as they answer."""

import enum
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import F, FilteredRelation, Q, QuerySet

from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Mode, Participant, Response, Study
from earmark.collect.screens.annotate import trial_score
from earmark.monitoring.models import Summary

BATCH = 100
TRIAL_KINDS = ("annotate", "search")
LEAST_HEARD = 0.5
LEAST_CHECK_SCORE = 0.5
# One hasty trial says little about a person.
FLAGGED_SHARE = 1 / 3
FINISHED = Q(progress=Participant.Progress.COMPLETED)
# Not `~FINISHED`, which no index serves.
UNFINISHED = Q(progress__in=sorted({*Participant.Progress} - {Participant.Progress.COMPLETED}))

Row = Mapping[str, Any]


class Flag(enum.IntFlag):
    SPEEDING = 1
    NOT_LISTENING = 2
    FAILED_CHECK = 4


FLAG_NAMES = [[str(flag.name).lower() for flag in Flag if bits & flag] for bits in range(8)]


@lru_cache(maxsize=16)
def cell_numbers(study: Frozen) -> dict[frozenset[tuple[str, str]], int]:
    return {frozenset(cell.items()): at for at, cell in enumerate(study.design.cells())}


def truth_of(study: Frozen, trial: Row) -> list[dict[str, Any]]:
    """The events that a trial asked for."""
    events: list[dict[str, Any]] = study.stimulus(trial["stimulus"]).events
    target = trial["answer"].get("target")
    return [event for event in events if event["label"] == target] if target else events


def score_of(study: Frozen, trial: Row) -> float | None:
    """The segment F-score against the truth."""
    if trial["kind"] == "annotate" or not study.about["has_truth"]:
        score: float | None = trial["answer"].get("score")
        return score
    return trial_score(truth_of(study, trial), trial["answer"]["regions"])


def flags_of(study: Frozen, trial: Row) -> int:
    answer, flags = trial["answer"], 0
    if trial["kind"] != "annotate" or trial["role"] == "practice":
        return flags
    if not answer["timed_out"]:
        if trial["seconds"] < study.stimulus(trial["stimulus"]).duration:
            flags |= Flag.SPEEDING
        if answer["heard"] is not None and answer["heard"] < LEAST_HEARD:
            flags |= Flag.NOT_LISTENING
    score = answer.get("score")
    if trial["role"] == "check" and score is not None and score < LEAST_CHECK_SCORE:
        flags |= Flag.FAILED_CHECK
    return flags


def _summarise(study: Frozen, person: Participant, responses: Sequence[Row]) -> Summary:
    trials = [row for row in responses if row["kind"] in TRIAL_KINDS and row["role"] != "practice"]
    main = [trial for trial in trials if trial["role"] == "main"]
    scores = [score for trial in main if (score := score_of(study, trial)) is not None]
    raised, flags = [flags_of(study, trial) for trial in trials], 0
    for flag in Flag if any(raised) else ():
        needed = 1 if flag == Flag.FAILED_CHECK else FLAGGED_SHARE * len(trials)
        flags |= flag * (sum(bool(bits & flag) for bits in raised) >= needed)
    block = None
    if person.progress != Participant.Progress.COMPLETED:
        places = Visit(study, person).places
        block = places[min(person.cursor, len(places) - 1)].block
    return Summary(
        participant=person,
        turn=person.turn,
        progress=person.progress,
        cell=cell_numbers(study)[frozenset(person.plan["cell"].items())] if person.plan else None,
        block=block,
        trials=len(main),
        seconds=sum(row["seconds"] for row in responses),
        score=fmean(scores) if scores else None,
        flags=flags,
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
    _refresh_all(study, numbers[:most])
    return len(numbers) - len(numbers[:most])


def _refresh_all(study: Frozen, numbers: list[int]) -> None:
    for start in range(0, len(numbers), BATCH):
        _refresh(study, numbers[start : start + BATCH])


def _refresh(study: Frozen, numbers: list[int]) -> None:
    batch = Participant.objects.filter(id__in=numbers)
    people = list(batch.defer("draft", "exits"))
    responses = defaultdict(list)
    columns = ("participant", "kind", "role", "stimulus", "seconds", "answer")
    for row in Response.objects.filter(participant__in=numbers).values(*columns):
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
            update_fields=[f.name for f in Summary._meta.concrete_fields if not f.primary_key],
        )


def refresh_everywhere() -> None:
    for study in Study.objects.exclude(state=Study.State.DRAFT).only("revision"):
        people = study.participants.filter(mode__in=Mode.values)
        if numbers := _stale(with_summaries(people)):
            _refresh_all(frozen_revision(study.revision), numbers)
