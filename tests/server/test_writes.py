"""Shared commits, plain SQL and stored files."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, OperationalError, connection
from django.forms import model_to_dict

from earmark.collect import statements
from earmark.collect.models import Participant, Response
from earmark.db import commits
from earmark.jobs.models import Job
from earmark.storage import files
from tests.collect.conftest import Person, build
from tests.services import wait_until


def in_one_batch(*writes):
    """The error of each write, or None."""
    held, release = threading.Event(), threading.Event()

    def call(write):
        try:
            commits.atomic(write)()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(writes) + 1) as threads:
        threads.submit(call, lambda: (held.set(), release.wait()))
        held.wait()
        futures = []
        for write in writes:
            futures.append(threads.submit(call, write))
            wait_until(lambda: futures[-1].done() or commits._waiting.qsize() == len(futures), "it")
        release.set()
    return [future.exception() for future in futures]


def adding(*keys):
    return lambda: [Job.objects.create(key=key) for key in keys]


@pytest.mark.django_db(transaction=True)
def test_a_write_that_fails_takes_no_other_with_it():
    errors = in_one_batch(adding("a"), adding("b", "a"), adding("c"))
    assert [type(error) for error in errors] == [type(None), IntegrityError, type(None)]
    assert sorted(Job.objects.values_list("key", flat=True)) == ["a", "c"]


@pytest.mark.django_db(transaction=True)
def test_no_write_is_acknowledged_that_a_later_one_rolled_back():
    def fill_the_disk():
        connection.connection.rollback()
        raise OperationalError("database or disk is full")

    keys = {"a": adding("a"), "full": fill_the_disk, "c": adding("c")}
    errors = dict(zip(keys, in_one_batch(*keys.values()), strict=True))
    acknowledged = {key for key, error in errors.items() if not error}
    assert set(Job.objects.values_list("key", flat=True)) == acknowledged
    assert in_one_batch(adding("d")) == [None]


def test_plain_sql_agrees_with_the_orm(db):
    person = Person(build("[annotate]")).row
    changes = {"reason": "it's 100%s", "draft": {"é": [1.5, None]}, "log_bytes": 2**40}
    assert not statements.update_person({"id": person.id, "turn": 1}, {"cursor": 9})
    assert statements.update_person({"id": person.id, "turn": 0}, changes)
    found, expected = statements.find(Participant, id=person.id), Participant.objects.get()
    assert model_to_dict(expected) == model_to_dict(person) | changes
    assert repr(model_to_dict(found)) == repr(model_to_dict(expected))
    assert statements.find(Participant, pseudonym="nobody") is None
    given = Response(participant=person, turn=0, attempt=1, seconds=0.1, answer=changes)
    statements.insert(given)
    assert model_to_dict(Response.objects.get(), exclude=["id"]) == model_to_dict(
        given, exclude=["id"]
    )


def test_a_file_reaches_the_disk_before_it_takes_its_name(monkeypatch):
    path, synced = files.local_file("durable/deep/a.txt"), {}

    def fsync(descriptor):
        synced[os.fstat(descriptor).st_ino] = path.exists()

    monkeypatch.setattr(os, "fsync", fsync)
    default_storage.save("durable/deep/a.txt", ContentFile(b"whole"))
    assert synced[path.stat().st_ino] is False and synced[path.parent.stat().st_ino] is True
    assert path.parent.parent.stat().st_ino in synced


def test_a_file_that_cannot_be_written_leaves_the_old_one(monkeypatch):
    def fsync(descriptor):
        raise OSError(28, "No space left on device")

    default_storage.save("kept/a.txt", ContentFile(b"old"))
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        default_storage.save("kept/a.txt", ContentFile(b"new"))
    assert [path.read_bytes() for path in files.local_folder("kept").iterdir()] == [b"old"]
