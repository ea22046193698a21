import json

import pytest

from earmark.authoring import rehearsals
from earmark.collect import erasure
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Participant, Study
from earmark.deliverables.archive import unpacking
from earmark.deliverables.archive.tables import rows_of, tables
from earmark.jobs.worker import run_waiting
from earmark.recruit.models import Payment
from earmark.storage import files
from earmark.tasks.search import sessions
from earmark.tasks.search.models import Label, Session
from tests.collect.conftest import Person
from tests.console.conftest import file, study_text, tone, unzipped, zipped

SEARCH = """
between: {task: [knock]}
soundscapes:
  {per_cell: 1, duration: 40, events_per_class: 2, labels: [knock, bell], sample_rate: 16000}
"""


def bring_in(admin, content, **fields):
    reply = admin.http.post("/api/imports/", {"files": file("pilot.zip", content)} | fields)
    if reply.status_code != 202:
        return {"state": "refused", "error": reply.json()["detail"]}
    run_waiting()
    return admin.call("get", f"/api/imports/{reply.json()['id']}/")["task"]


def vanish(study, stored):
    """What is left is like another installation, whose rows get other ids."""
    erasure.delete_people(study.participants.all())
    study.delete()
    frozen_revision.cache_clear()
    for path in stored():
        path.unlink()


def counts():
    study = Study.objects.get()
    return {table.__name__: rows_of(table, study).count() for table in tables()}


def pay(person, state):
    amounts = {"amount": "1.50", "fee": "0.05", "kind": "reward", "state": state}
    return Payment.objects.create(study=person.study, participant=person, payee="x", **amounts)


def test_a_study_moves_with_all_its_data(owner, admin, stored):
    owner.start(study_text())
    owner.upload({"notes/a.wav": tone()})
    owner.generate()
    owner.call("put", "state/", {"state": "open"})
    study = Study.objects.get()
    done, midway = Person(study).finish().row, Person(study).go_on(2)
    Participant.objects.filter(id=done.id).update(worker_id="W0RKER")
    pay(done, "done")
    export = unzipped(owner.download(owner.order(kind="export", worker_ids=True)))
    archive, before = owner.download(owner.order(kind="archive", worker_ids=True)), counts()
    assert "very study" in bring_in(admin, archive, name="twin")["error"]
    assert counts() == before

    vanish(study, stored)
    assert bring_in(admin, archive)["result"] == {"name": "pilot"}
    assert counts() == before | {"AuditEntry": before["AuditEntry"] + 1}
    assert unzipped(admin.download(admin.order(kind="export", worker_ids=True))) == export
    moved = Study.objects.get()
    assert (moved.state, moved.created_at) == ("paused", study.created_at)
    payment = moved.payments.get()
    assert (payment.participant.pseudonym, str(payment.amount)) == (done.pseudonym, "1.50")
    assert [path.read_bytes() for path in stored("uploads")] == [tone()]
    assert stored("imports") == []
    assert midway.join().json()["state"]["turn"] == 2
    assert midway.finish().row.status == "completed"


def test_searches_move_too_under_another_name(owner, admin, owned, stored):
    study = owned("[search]", extra=SEARCH, open=False)
    rehearsals.simulate(study.id, 1, 0, lambda *_: None)
    (person,) = owner.call("get", "people/?rehearsal=1")["people"]
    assert 0 <= person["score"] <= 1
    assert (
        owner.pages.get(f"/console/studies/pilot/people/{person['participant']}/").status_code
        == 200
    )
    labels = list(Label.objects.order_by("id").values_list("session", "onset", "received_at"))
    archive = owner.download(owner.order(kind="archive"))
    assert "very study" in bring_in(admin, archive, name="moved")["error"]
    vanish(study, stored)
    assert bring_in(admin, archive, name="moved")["state"] == "done"
    assert labels
    assert (
        list(Label.objects.order_by("id").values_list("session", "onset", "received_at")) == labels
    )
    assert admin.call("get", "/api/studies/moved/people/?rehearsal=1")["people"] == [person]
    assert sessions.status_of(Session.objects.get()).state == "ready"
    assert files.local_file(Session.objects.get().source).exists()


def test_a_study_with_a_payment_on_its_way_stays(owner, owned):
    pay(Person(owned()).finish().row, "unsure")
    assert "on their way" in owner.order(kind="archive")["task"]["error"]


@pytest.fixture
def parts(owner, owned, stored):
    study = owned()
    Person(study).finish()
    entries = unzipped(owner.download(owner.order(kind="archive")))
    vanish(study, stored)
    return entries


def changed(parts, entry, **changes):
    first, *rest = parts[entry].splitlines() if entry.endswith("l") else [parts[entry]]
    row = json.dumps(json.loads(first) | changes).encode()
    return parts | {entry: b"\n".join([row, *rest])}


def test_a_bad_archive_is_refused_and_leaves_nothing(admin, parts, stored):
    answers, study = "rows/collect.response.jsonl", "rows/collect.study.jsonl"
    sound = next(name for name in parts if name.endswith(".wav"))
    without_sound = {name: content for name, content in parts.items() if name != sound}
    for entries, cause in [
        ({"a.txt": "x"}, "not an archive"),
        (changed(parts, "archive.json", version=3), "archive version 3"),
        (changed(parts, "archive.json", rows={"auth.user": 1}), "newer Earmark"),
        (parts | {"files/huge": bytes(150_000_000)}, "expands to"),
        (without_sound, "damaged, in its files"),
        (without_sound | {"files/../../x.wav": "x"}, "not a path inside"),
        (
            parts | {answers: parts[answers].splitlines()[0]},
            "damaged, in the table collect.response",
        ),
        (parts | {answers: b"{"}, "damaged"),
        (changed(parts, answers, participant_id=10**6), "damaged"),
        (changed(parts, answers, seconds="soon"), "damaged"),
        (changed(parts, answers, mood=1), "newer Earmark"),
        (changed(parts, study, revision="../uploads"), "damaged"),
        (changed(parts, "rows/collect.stimulus.jsonl", key="../../x"), "not a path inside"),
    ]:
        assert cause in bring_in(admin, zipped(entries))["error"]
        assert not Study.objects.exists()
        assert stored() == []
    assert bring_in(admin, zipped(parts))["state"] == "done"
    assert "already" in bring_in(admin, zipped(parts))["error"]


def test_an_import_that_was_cut_short_is_unseen_and_can_be_run_again(admin, parts, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(unpacking._Import, "_check_names", lambda *_: 1 / 0)
        crash.setattr(unpacking._Import, "undo", lambda _: None)
        assert bring_in(admin, zipped(parts))["state"] == "failed"
    assert Participant.objects.count() == 1
    assert admin.call("get", "/api/studies/") == {"studies": []}
    assert bring_in(admin, zipped(parts))["state"] == "done"
    assert (Study.objects.get().name, Participant.objects.count()) == ("pilot", 1)
