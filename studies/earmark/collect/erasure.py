"""Erases what a person gave."""

import secrets
import time

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from earmark.collect import allocation
from earmark.collect.models import Participant, Study
from earmark.collect.signals import erased, erasing
from earmark.jobs import running
from earmark.storage import files

WITHDRAWN = Participant.Progress.WITHDRAWN
WITHDRAWALS = "withdrawn"


def delete_people(people: QuerySet[Participant]) -> None:
    erasing.send(Participant, people=people)
    people.delete()


@transaction.atomic
def withdraw(person: Participant) -> None:
    """What stays is that someone withdrew, and enough to pay them and to refuse a second go."""
    allocation.lock(person.study_id)
    this_person = Participant.objects.filter(id=person.id)
    # First, so that an answer on its way in is either refused or erased below.
    is_new = this_person.exclude(progress=WITHDRAWN).update(
        progress=WITHDRAWN, worker_id="", draft=None, draft_page="", plan=None
    )
    person.refresh_from_db()
    if not is_new:
        return
    allocation.release(person, Participant.Standing.RELEASED, "")
    person.responses.all().delete()
    person.logs.all().delete()
    erasing.send(Participant, people=this_person)
    erased.send(Study, study_id=person.study_id, mode=person.mode)
    purge_copies()


def purge_copies() -> None:
    """Once the transaction commits, remove the copies that deleting rows leaves behind."""
    running.run_on_commit("purge-copies", f"purge {secrets.token_hex(8)}", since=time.time())


def record_withdrawals() -> set[str]:
    """The pseudonyms of all who ever withdrew here.

    Each has an empty stored file, which outlasts a restore and even the loss of the database.
    """
    recorded = {name.rpartition("/")[2] for name in files.names(WITHDRAWALS)}
    known = set(Participant.objects.filter(progress=WITHDRAWN).values_list("pseudonym", flat=True))
    for pseudonym in known - recorded:
        default_storage.save(f"{WITHDRAWALS}/{pseudonym}", ContentFile(b""))
    return recorded | known


def repeat_withdrawals(pseudonyms: set[str]) -> None:
    """For people whom a backup or an archive has brought back."""
    present = Participant.objects.exclude(progress=WITHDRAWN).values_list("pseudonym", flat=True)
    for pseudonym in pseudonyms.intersection(present):
        withdraw(Participant.objects.get(pseudonym=pseudonym))
