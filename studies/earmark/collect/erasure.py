"""Erases what a person gave."""

from django.db import transaction
from django.db.models import QuerySet

from earmark.collect import allocation
from earmark.collect.models import Participant, Study
from earmark.collect.signals import erased, erasing


def delete_people(people: QuerySet[Participant]) -> None:
    erasing.send(Participant, people=people)
    people.delete()


@transaction.atomic
def withdraw(person: Participant) -> None:
    """What stays is that someone withdrew, and enough to pay them and to refuse a second go."""
    allocation.lock(person.study_id)
    this_person = Participant.objects.filter(id=person.id)
    # First, so that an answer on its way in is either refused or erased below.
    this_person.update(
        progress=Participant.Progress.WITHDRAWN, worker_id="", draft=None, draft_page="", plan=None
    )
    person.refresh_from_db()
    allocation.release(person, Participant.Standing.RELEASED, "")
    person.responses.all().delete()
    person.logs.all().delete()
    erasing.send(Participant, people=this_person)
    erased.send(Study, study_id=person.study_id, mode=person.mode)
