"""Whatever breaks, an acknowledged answer is there exactly once, and clients recover alone."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
import urllib3

from tests.server import chores
from tests.server.test_held_database import health
from tests.server.witnesses import STUDY, Witnesses
from tests.services import Postgres, wait_until
from tests.site import Site

WEB_ONLY = ("serve", "--processes", "2", "--no-worker")


def test_the_server_is_killed_twenty_times_under_load(tmp_path):
    rng = random.Random(9)
    with Site(tmp_path, command=WEB_ONLY) as site:
        site.add_study("pilot", STUDY)
        with Witnesses(site.url, count=16) as people:
            for _ in range(20):
                people.wait_for(rng.randint(10, 60))
                site.kill()
                site.start()
        people.check(site)
    assert people.tally.counts["retries"] >= 20


def test_postgresql_crashes_and_comes_back(tmp_path):
    with Postgres() as database, Site(tmp_path, database.new_database() | chores.ENV) as site:
        site.add_study("pilot", STUDY)
        with Witnesses(site.url) as people:
            for _ in range(3):
                people.wait_for(50)
                database.kill()
                for path in ("/healthz", "/s/pilot/"):
                    assert urllib3.request("GET", site.url + path, retries=False).status == 503
                database.start()
            people.wait_for(50)
        people.check(site)
        ask(site, "square", number=7)
        assert finished(site)["result"] == 49
    assert people.tally.counts["retries"] and "Traceback" not in site.log.read_text()


@contextmanager
def small_disk(folder):
    """Gives whether `folder` is now a small disk of its own, which takes root."""
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def no_space(site):
    with suppress(OSError), (site.home / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    try:
        yield
    finally:
        (site.home / "filler").unlink()


@contextmanager
def no_file_may_grow(site):
    def limit(size):
        for process in psutil.Process(site.process.pid).children(recursive=True):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit((site.home / "earmark.sqlite3-wal").stat().st_size // 2)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


@pytest.mark.skipif(not psutil.LINUX, reason="Needs Linux's tmpfs or prlimit")
@pytest.mark.parametrize("really", [True, False], ids=["tmpfs where allowed", "file size limit"])
def test_the_disk_fills_and_is_cleared(tmp_path, really):
    with small_disk(tmp_path / "home") as mounted, Site(tmp_path, command=WEB_ONLY) as site:
        site.add_study("pilot", STUDY)
        with Witnesses(site.url) as people:
            people.wait_for(30)
            with (no_space if really and mounted else no_file_may_grow)(site):
                wait_until(lambda: people.tally.counts["retries"] > 40, "writes to be refused")
                assert health(site) == (503, "full" if really and mounted else "writes")
            people.wait_for(30)
        people.check(site)
        with closing(sqlite3.connect(site.home / "earmark.sqlite3")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert "unavailable" in site.log.read_text() and "Traceback" not in site.log.read_text()


def ask(site, function, **arguments):
    enqueue = "__import__('earmark.jobs.queue', fromlist=['enqueue']).enqueue"
    site.evaluate(f"{enqueue}('tests.server.chores.{function}', 'chore', **{arguments!r}).id")


def finished(site):
    done = "Job.objects.filter(key='chore', state='done').values('result', 'attempts').first()"
    return wait_until(lambda: site.evaluate(done), "the job to finish")


def workers_at(gate):
    return {int(path.suffix[1:]) for path in gate.parent.glob(f"{gate.name}.*")}


def test_a_killed_embedded_worker_comes_back_and_finishes_its_job(tmp_path):
    gate = tmp_path / "gate"
    with Site(tmp_path, chores.ENV, ("serve", "--processes", "1")) as site:
        ask(site, "wait_for_file", path=str(gate))
        (first,) = wait_until(lambda: workers_at(gate), "the job to begin")
        os.kill(first, signal.SIGKILL)
        (second,) = wait_until(lambda: workers_at(gate) - {first}, "another worker")
        gate.touch()
        assert finished(site) == {"result": second, "attempts": 2}


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_server_leaves_no_process_behind(tmp_path, how):
    gate = tmp_path / "gate"
    with Site(tmp_path, chores.ENV) as site:
        ask(site, "wait_for_file", path=str(gate))
        wait_until(lambda: workers_at(gate), "the job to begin")
        children = psutil.Process(site.process.pid).children(recursive=True)
        site.process.send_signal(how)
        site.process.wait(60)
        wait_until(lambda: not any(map(is_alive, children)), "its processes to end")
        if how == signal.SIGTERM:
            assert site.evaluate("Job.objects.values_list('state', 'attempts')") == [["waiting", 0]]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
