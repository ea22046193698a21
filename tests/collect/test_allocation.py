import threading
from contextlib import nullcontext, suppress
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.test import Client
from django.utils import timezone

from earmark.base import EarmarkError
from earmark.collect import admission, allocation, studies
from earmark.collect.creation import create_study
from earmark.collect.export import dataset_of
from earmark.collect.frozen import frozen_study
from earmark.collect.models import Participant, Place
from earmark.http.api import Refusal
from tests.collect.conftest import Person, build

pytestmark = pytest.mark.django_db


def wander_off(person):
    long_ago = timezone.now() - timedelta(minutes=31)
    Participant.objects.filter(id=person.row.id).update(seen_at=long_ago)


def statuses(study, **options):
    return dataset_of(study, **options).participants.status.tolist()


def test_a_study_that_is_not_taking_people_says_why():
    study = build("[consent: Do you agree?, annotate]", people=1, open=False)
    assert Person(study).joined.json()["code"] == "not_open"
    studies.move(study, "open")
    first, second = Person(study), Person(study)
    first.go_on()
    assert second.send({"agree": True}).json()["code"] == "full"
    assert Person(study).joined.json()["code"] == "full"
    for state in ("paused", "closed"):
        studies.move(study, state)
        assert Person(study).joined.json()["code"] == state
    assert first.finish().state["ending"]["code"]
    assert statuses(study) == ["completed", "turned_away"]


def test_opening_the_page_takes_nothing(study):
    assert Client().get("/s/pilot/").status_code == 200
    assert Client().get("/s/other/").status_code == 404
    assert not Participant.objects.exists()


def test_a_lapsed_place_reopens_and_the_latecomer_keeps_answers_and_code():
    study = build("[annotate]", people=1)
    late = Person(study).go_on()
    wander_off(late)
    substitute = Person(study).finish()
    assert substitute.row.plan == late.row.plan and late.row.status == "lapsed"
    assert late.finish().state["ending"]["code"] == late.row.code
    data = dataset_of(study)
    assert data.participants.status.tolist() == ["surplus", "completed"]
    assert (len(data.trials), len(data.analysed)) == (4, 2)
    allocation.exclude(substitute.row, "Did not listen")
    assert statuses(study) == ["completed", "excluded"]
    assert Person(study).joined.json()["code"] == "full"


def test_a_latecomer_whose_place_is_still_free_takes_it_again(study):
    late = Person(study).go_on()
    wander_off(late)
    allocation.lapse_everywhere()
    assert not Place.objects.filter(taken=True).exists()
    late.put("drafts", revision=1)
    assert Person(study).go_on().row.place_id != late.row.place_id
    assert late.finish().row.status == "completed"


def test_an_exclusion_reopens_the_place_and_can_be_taken_back():
    study = build("[annotate]", people=1)
    careless = Person(study).finish()
    with pytest.raises(EarmarkError, match="needs a reason"):
        allocation.exclude(careless.row, " ")
    allocation.exclude(careless.row, "Too quick")
    assert careless.join().json()["state"]["ending"]["code"]
    substitute = Person(study)
    assert substitute.row.place_id == careless.row.place_id
    allocation.reinstate(careless.row)
    assert statuses(study) == ["surplus", "active"]
    allocation.exclude(substitute.row, "Asked to stop")
    assert substitute.send({"regions": []}).json()["state"]["status"] == "removed"
    assert statuses(study) == ["completed", "excluded"]


def test_rehearsals_and_previews_take_no_real_place_and_enter_no_real_data():
    study = build("[annotate]", 1, "between: {visualization: [waveform, none]}", open=False)
    Person(study, "rehearsal").finish()
    previews = [Person(study, "preview", cell) for cell in (0, 1)]
    assert [person.screen["visualization"] for person in previews] == ["waveform", "none"]
    previews[0].finish()
    assert not Place.objects.filter(mode="live", taken=True).exists()
    assert (statuses(study), statuses(study, rehearsal=True)) == ([], ["completed"])
    studies.clear_rehearsal(study)
    assert not Participant.objects.exists() and not Place.objects.filter(taken=True).exists()


def test_a_person_is_the_service_and_the_worker_id(study):
    def admit(key, worker, reference, service="panel"):
        arrival = admission.Arrival(service, worker, reference)
        return admission.admit(frozen_study(study.id), key, arrival).person

    first = admit("a", "W1", "assignment")
    assert admit("another browser", "w1", "assignment") == first
    assert admit("b", "W2", "assignment") != first != admit("c", "W1", "assignment", "other")
    with pytest.raises(Refusal, match="already taken part"):
        admit("d", "W1", "a second assignment")


def test_an_opened_study_is_frozen_with_its_hashes_and_versions():
    study = build("[annotate]", open=False)
    design = frozen_study(study.id).design
    with pytest.raises(EarmarkError, match="already"):
        create_study(design)
    rebuilt = studies.move(create_study(design, replace=True), "open")
    assert rebuilt.id == study.id and rebuilt.revision != study.revision
    with pytest.raises(EarmarkError, match="frozen"):
        create_study(design, replace=True)
    with pytest.raises(EarmarkError, match="kept"):
        studies.delete(rebuilt)
    data = dataset_of(rebuilt)
    assert {"earmark", "scaper"} <= data.info.versions.keys()
    assert data.stimuli.sha256.str.len().tolist() == [64, 64]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("locked", [True, False])
def test_two_at_once_get_the_same_place_only_without_the_lock(locked):
    frozen = frozen_study(build("[annotate]").id)
    both_have_looked, places = threading.Barrier(2), []

    def claim(name):
        with suppress(IntegrityError), transaction.atomic() if locked else nullcontext():
            state = allocation.lock(frozen.id) if locked else "open"
            place = allocation.free_place(frozen, "live", state)
            with suppress(threading.BrokenBarrierError):
                both_have_looked.wait(timeout=1 if locked else 30)
            places.append(place.number)
            person = Participant(study_id=frozen.id, mode="live", identity=name)
            allocation.give_place(person, place)
            person.save()
        connection.close()

    threads = [threading.Thread(target=claim, args=(name,)) for name in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(places) == ([0, 1] if locked else [0, 0])
    # Even then, the database refuses a second holder.
    assert Participant.objects.count() == (2 if locked else 1)
