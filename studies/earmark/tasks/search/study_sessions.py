"""The stored search behind each of a study's trials."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from earmark.collect.models import Participant
from earmark.http.api import Refusal
from earmark.tasks.base import Json, Trial
from earmark.tasks.search import labelling
from earmark.tasks.search.models import Session
from earmark.tasks.search.settings import SearchSettings


def _sessions(trial: Trial[Any]) -> QuerySet[Session]:
    return Session.objects.filter(participant=trial.participant, turn=trial.turn)


def session_of(trial: Trial[SearchSettings]) -> Session:
    """A trial's search begins when its screen is first shown."""
    if found := _sessions(trial).first():
        return found
    prefix, key = trial.study.prefix, trial.stimulus.key
    # A practice has the example of the task that it prepares for.
    example = key if trial.role == "main" else trial.block_stimuli[0]
    suggestions = trial.settings.suggestions
    settings = {
        "label": trial.settings.target,
        "switches": trial.settings.switches.model_dump(),
        "method": "" if suggestions == "none" else suggestions,
        "source": f"{prefix}/stimuli/{key}.wav",
        "folder": f"{prefix}/search/{key}",
        "example": f"{prefix}/stimuli/{example}_example.wav",
        "duration": trial.stimulus.duration,
    }
    with transaction.atomic():
        # Else a withdrawal at this moment would leave a search behind.
        here = Participant.objects.filter(
            pseudonym=trial.participant, progress=Participant.Progress.ACTIVE
        )
        if not here.select_for_update(no_key=True).exists():
            raise Refusal("busy", "This person's state has just changed. Try again.", 429)
        return Session.objects.get_or_create(
            participant=trial.participant, turn=trial.turn, defaults=settings
        )[0]


def close(trial: Trial[Any]) -> list[Json]:
    """The regions found. Any label that arrives later is refused."""
    return [
        {"onset": region.onset, "offset": region.offset, "label": session.label, "at": region.at}
        for session in _sessions(trial)
        for region in labelling.close(session)
    ]
