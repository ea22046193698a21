from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from earmark.base import EarmarkError
from earmark.jobs import names, queue, running
from earmark.jobs.models import Job
from earmark.jobs.parts import spread
from earmark.jobs.worker import run_waiting

pytestmark = pytest.mark.django_db
CHORES = "tests.server.chores"


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))


def test_every_name_leads_to_a_function():
    for path in (*names.FUNCTIONS.values(), *settings.PERIODIC_JOBS):
        assert callable(import_string(path))
    assert names.within(settings.URGENT_JOBS) == ["sync-recruiter"]


def test_a_key_has_one_job_at_a_time():
    first = queue.enqueue(f"{CHORES}.square", "key", number=4)
    assert queue.enqueue(f"{CHORES}.square", "key", number=5) == first
    run_waiting()
    assert (queue.latest("key").state, queue.latest("key").result) == ("done", 16)
    assert queue.enqueue(f"{CHORES}.square", "key", number=5) != first


def test_a_job_is_taken_over_only_once_its_worker_is_silent():
    queue.enqueue(f"{CHORES}.square", "key", number=4)
    slow = running.claim()
    assert running.claim() is None
    fall_silent()
    quick = running.claim()
    running.run(slow)
    assert queue.latest("key").state == "running"
    running.run(quick)
    assert (queue.latest("key").state, queue.latest("key").attempts) == ("done", 2)


def test_an_outage_is_tried_again_but_not_for_ever():
    queue.enqueue(f"{CHORES}.lose_the_database", "key")
    for _ in range(running.MAX_ATTEMPTS):
        run_waiting()
        assert queue.latest("key").unfinished
        fall_silent()
    run_waiting()
    assert "each of 3 tries" in queue.latest("key").error


def test_a_failure_shows_only_what_is_meant_for_users():
    queue.enqueue(f"{CHORES}.square", "input", number=-1)
    queue.enqueue(f"{CHORES}.have_a_bug", "bug")
    run_waiting()
    assert queue.latest("input").error == "-1 is negative."
    assert queue.latest("bug").error == "KeyError: see the server's log."


def test_a_worker_that_is_stopped_hands_its_job_back():
    queue.enqueue(f"{CHORES}.be_stopped", "key")
    with pytest.raises(KeyboardInterrupt):
        run_waiting()
    assert running.claim().attempts == 1


def test_parts_finish_with_no_worker_and_one_failure_cancels_the_rest():
    assert spread(f"{CHORES}.square", [{"number": n} for n in range(12)]) == [
        n * n for n in range(12)
    ]
    with pytest.raises(EarmarkError, match="negative"):
        spread(f"{CHORES}.square", [{"number": n} for n in (1, -1, 2)])
    assert running.claim() is None
