"""Who holds which place. Every change is made under the study's lock."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.collect import statements
from earmark.collect.frozen import Frozen, frozen_study
from earmark.collect.models import Mode, Participant, Place, Study
from earmark.http.api import Refusal

Progress, Standing = Participant.Progress, Participant.Standing

CLOSED_DOORS: dict[str, tuple[str, str]] = {
    Study.State.READY: ("not_open", "This study has not opened yet."),
    Study.State.PAUSED: ("paused", "This study is paused."),
    Study.State.CLOSED: ("closed", "This study has closed."),
}


def lock(study_id: int) -> str:
    """Hold the study until the transaction ends, and give its state."""
    if state := statements.lock_study(study_id):
        return state
    raise Study.DoesNotExist("This study has just been deleted.")


def free_place(study: Frozen, mode: str, state: str) -> Place:
    """The next place to be taken, or a refusal that says why there is none. Needs the lock."""
    if mode == Mode.LIVE and state in CLOSED_DOORS:
        raise Refusal(*CLOSED_DOORS[state])
    if place := statements.first_free_place(study.id, mode):
        return place
    # The worker does this twice a minute, but nobody is turned away for want of it.
    lapse(_idle(study).filter(mode=mode, standing=Standing.COUNTED))
    if place := statements.first_free_place(study.id, mode):
        return place
    raise Refusal("full", "Every place in this study is taken.")


def give_place(person: Participant, place: Place) -> None:
    """Give a place to a person, who is then saved by the caller. Needs the lock."""
    statements.take_place(place)
    person.place, person.plan = place, place.plan
    person.standing, person.reason = Standing.COUNTED, ""


def readmit(person: Participant) -> None:
    """Give a person their place back if it is still free. Needs the lock."""
    if person.place_id is None:
        person.standing = Standing.UNPLACED
    elif Place.objects.filter(id=person.place_id, taken=False).update(taken=True):
        person.standing = Standing.COUNTED
    else:
        person.standing = Standing.SURPLUS
    person.reason = ""


def release(person: Participant, standing: str, reason: str) -> None:
    """Stop counting a person, and reopen any place that they hold. Needs the lock."""
    was_holder = person.standing == Standing.COUNTED
    person.standing, person.reason = standing, reason
    person.save(update_fields=["standing", "reason"])
    if was_holder and person.place_id:
        _reopen(person.place_id)


def _reopen(place_id: int) -> None:
    # Someone who came back late has already done this very cell and order.
    waiting = Participant.objects.filter(place_id=place_id, standing=Standing.SURPLUS)
    heir = waiting.filter(progress=Progress.COMPLETED).first() or waiting.first()
    if heir:
        waiting.filter(id=heir.id).update(standing=Standing.COUNTED, reason="")
    else:
        Place.objects.filter(id=place_id).update(taken=False)


def _idle(study: Frozen) -> QuerySet[Participant]:
    limit = timezone.now() - timedelta(minutes=study.design.lapse_minutes)
    return Participant.objects.filter(
        study_id=study.id, progress=Progress.ACTIVE, seen_at__lt=limit
    )


def lapse(people: QuerySet[Participant], reason: str = "inactive") -> None:
    """Free the places of those among `people` who are under way. Needs the lock."""
    under_way = people.filter(progress=Progress.ACTIVE).exclude(
        standing__in=[Standing.LAPSED, Standing.EXCLUDED]
    )
    # An heir to a place may be idle too, so each is read afresh. The row lock keeps out a last
    # answer that arrives at this moment.
    while person := under_way.select_for_update(no_key=True).first():
        release(person, Standing.LAPSED, reason)


def lapse_everywhere() -> None:
    for study_id in Study.objects.exclude(state=Study.State.DRAFT).values_list("id", flat=True):
        idle = _idle(frozen_study(study_id)).exclude(standing=Standing.UNPLACED, reason__gt="")
        if idle.exclude(standing__in=[Standing.LAPSED, Standing.EXCLUDED]).exists():
            with transaction.atomic():
                lock(study_id)
                lapse(idle)


@transaction.atomic
def give_up(person: Participant, reason: str) -> None:
    """The person is known to have left, so their place need not wait for the time limit."""
    lock(person.study_id)
    lapse(Participant.objects.filter(id=person.id), reason)


@transaction.atomic
def exclude(person: Participant, reason: str) -> None:
    """Keep a person's answers, but leave them out of the analysis and reopen their place."""
    if not reason.strip() or len(reason) > 500:
        raise EarmarkError("An exclusion needs a reason, of up to 500 characters.")
    lock(person.study_id)
    person.refresh_from_db()
    if person.progress not in (Progress.ACTIVE, Progress.COMPLETED):
        raise EarmarkError(f"{person} is not analysed anyway: their status is {person.status}.")
    release(person, Standing.EXCLUDED, reason.strip())


@transaction.atomic
def reinstate(person: Participant) -> None:
    lock(person.study_id)
    person.refresh_from_db()
    if person.standing == Standing.EXCLUDED:
        readmit(person)
        if person.status == Standing.SURPLUS:
            person.reason = "reinstated after their place was refilled"
        person.save(update_fields=["standing", "reason"])
