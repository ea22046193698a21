"""Each person's time, score and quality flags, brought up to date as they answer."""

import enum
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen, frozen_study
from earmark.collect.models import Participant, Response, Study
from earmark.collect.screens.annotate import trial_score
from earmark.console.models import Summary

BATCH = 100
TRIAL_KINDS = ("annotate", "search")
LEAST_HEARD = 0.5
LEAST_CHECK_SCORE = 0.5
# One hasty trial says little about a person.
FLAGGED_SHARE = 1 / 3

Row = Mapping[str, Any]


class Flag(enum.IntFlag):
    SPEEDING = 1
    NOT_LISTENING = 2
    FAILED_CHECK = 4


FLAG_NAMES = [[str(flag.name).lower() for flag in Flag if bits & flag] for bits in range(8)]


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
        block=block,
        trials=len(main),
        seconds=sum(row["seconds"] for row in responses),
        score=fmean(scores) if scores else None,
        flags=flags,
    )


def stale(people: QuerySet[Participant]) -> QuerySet[Participant]:
    changed = ~Q(turn=F("summary__turn"), progress=F("summary__progress"))
    return people.filter(Q(summary__isnull=True) | changed)


def refresh(study: Frozen, people: QuerySet[Participant], most: int | None = None) -> int:
    """Work out the summaries that are behind, or `most` of them, and give how many still are."""
    numbers = list(stale(people).order_by("id").values_list("id", flat=True))
    chosen = numbers[:most]
    for start in range(0, len(chosen), BATCH):
        _refresh(study, chosen[start : start + BATCH])
    return len(numbers) - len(chosen)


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
    people = Participant.objects.exclude(study__state=Study.State.DRAFT)
    for study_id in stale(people).values_list("study", flat=True).distinct():
        refresh(frozen_study(study_id), people.filter(study=study_id))
