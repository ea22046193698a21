"""A command that is suspended in a transaction stops no request for long."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import urllib3

from earmark.simulation.client import Client, Tally
from tests.conftest import clean_environment
from tests.server.witnesses import STUDY
from tests.services import wait_until
from tests.site import Site


def health(site):
    reply = urllib3.request("GET", f"{site.url}/healthz", retries=False, timeout=30)
    return reply.status, reply.json()["status"].split()[-1]


SUSPENDED = """
import os, signal
from django.db import transaction
with transaction.atomic():
    Study.objects.update(title="held")
    list(Participant.objects.select_for_update())
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@contextmanager
def suspended_command(site):
    command = [sys.executable, "-m", "earmark.cli", "shell", "-v", "0", "-c", SUSPENDED]
    with psutil.Popen(command, env=clean_environment() | site.env) as process:
        try:
            wait_until(lambda: process.status() == psutil.STATUS_STOPPED, "it to be suspended")
            yield
        finally:
            process.resume()


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_suspended_command_gives_503_and_no_endless_wait(tmp_path, database, request):
    env = request.getfixturevalue(database).new_database() if database == "postgres" else {}
    env["EARMARK_LOCK_WAIT"] = "2"
    with Site(tmp_path, env, ("serve", "--processes", "1", "--no-worker")) as site:
        site.add_study("pilot", STUDY)
        # Time enough for a few waits, and not for each request to wait its turn.
        pool = urllib3.PoolManager(maxsize=400, retries=False, timeout=20)
        person = Client(pool, site.url, Tally())
        person.join("pilot", {})
        work = {"page": "p", "elapsed": 1, "revision": 1}
        calls = [("DELETE", "/api/participant/", None)]
        calls += [("PUT", "/api/participant/drafts/0/", work)] * 200
        calls += [("POST", "/api/join/pilot/", {"key": f"{n:032}"}) for n in range(199)]

        def status(call):
            method, path, body = call
            return pool.request(method, site.url + path, json=body, headers=person.headers).status

        with suspended_command(site), ThreadPoolExecutor(len(calls)) as threads:
            assert set(threads.map(status, calls)) == {503}
            assert health(site) == (503, "database")
            assert status(("GET", "/api/participant/", None)) == 200
        assert (status(calls[1]), status(calls[-1]), health(site)) == (200, 200, (200, "ok"))
    assert "Traceback" not in site.log.read_text()
