"""The life of a study once it exists."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.collect import allocation, erasure
from earmark.collect.models import Mode, Study
from earmark.collect.signals import erased
from earmark.design.section import unknown
from earmark.storage import files

State = Study.State
COMES_FROM: dict[str, tuple[str, ...]] = {
    State.OPEN: (State.READY, State.PAUSED, State.CLOSED),
    State.PAUSED: (State.OPEN,),
    State.CLOSED: (State.OPEN, State.PAUSED),
}

# No real name begins so. A study keeps such a name until all of it has arrived.
ARRIVING = "~"


def find(name: str) -> Study:
    if study := Study.objects.filter(name=name).first():
        return study
    names = Study.objects.order_by("name").values_list("name", flat=True)
    raise EarmarkError(unknown("study", name, names).replace("Allowed", "Studies here"))


def with_counts() -> Any:
    """Every study, with `completed`: how many of its places are done."""
    done = Q(
        participants__mode=Mode.LIVE,
        participants__progress="completed",
        participants__standing="counted",
    )
    studies = Study.objects.defer("texts", "design", "about").order_by("name")
    return studies.annotate(completed=Count("participants", filter=done))


@transaction.atomic
def move(study: Study, state: str) -> Study:
    allocation.lock(study.id)
    study.refresh_from_db()
    if study.state not in (state, *COMES_FROM[state]):
        why = "has no stimuli yet" if study.state == State.DRAFT else f"is {study.state}"
        raise EarmarkError(f"{study.name} {why}, so it cannot be {state}.")
    study.state = state
    study.opened_at = study.opened_at or timezone.now()
    study.save(update_fields=["state", "opened_at"])
    return study


@transaction.atomic
def clear_rehearsal(study: Study) -> None:
    allocation.lock(study.id)
    erasure.delete_people(study.participants.exclude(mode=Mode.LIVE))
    study.place_set.filter(mode=Mode.REHEARSAL).update(taken=False)
    erased.send(Study, study_id=study.id, mode=Mode.REHEARSAL)


@transaction.atomic
def delete(study: Study) -> None:
    """Only a study that never opened can go, since it holds nobody's real answers."""
    allocation.lock(study.id)
    study.refresh_from_db()
    if study.opened_at:
        raise EarmarkError(f"{study.name} has been opened, so it is kept.")
    clear_rehearsal(study)
    erase(study)


@transaction.atomic
def erase(study: Study) -> None:
    """Remove the study, its people and its files, whatever its state."""
    erasure.delete_people(study.participants.all())
    prefix = study.prefix
    study.delete()
    transaction.on_commit(lambda: files.remove(prefix))
