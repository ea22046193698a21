"""No byte that Earmark wrote keeps a withdrawn person's words. The release's site has people."""

import io
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from tests.conftest import clean_environment
from tests.released.scripted import Caller, Person
from tests.services import S3, wait_until
from tests.site import Site

LEAVER = (b"Scripted words of also-finished", b"worker-also-finished")
STAYER = (b"Scripted words of finished",)
UNFINISHED = "Job.objects.exclude(state='done').count()"
WITHDRAW = (
    "from earmark.db.upgrade import migrate; migrate(); "
    "from earmark.collect import erasure; "
    "erasure.withdraw(Participant.objects.get(worker_id='worker-also-finished'))"
)
BUILD_AND_FETCH = (
    "from earmark.jobs.worker import run_waiting; from earmark.storage import files; "
    "Job.objects.exclude(function='build-deliverable').delete(); run_waiting(); "
    "files.local_folder('products')"
)
# The command signals itself just as it is about to give a finished file its name.
INTERRUPTED = """
import os, sys, time
folder, number = sys.argv.pop(1), [int(sys.argv.pop(1))]
def interrupt(event, details):
    if event == "os.rename" and str(details[0]).startswith(folder) and number:
        os.kill(os.getpid(), number.pop())
        time.sleep(0.2)
sys.addaudithook(interrupt)
from earmark.cli.main import main
main()
"""


@pytest.fixture
def site(released, tmp_path):
    """All that it writes is below its `folder`."""
    folder = tmp_path / "site"
    (folder / "tmp").mkdir(parents=True)
    shutil.move(released / "home", folder)
    env = {"TMPDIR": str(folder / "tmp"), "EARMARK_DATABASE_URL": "", "EARMARK_JOB_SILENCE": "2"}
    site = Site(folder, env, ("serve", "--processes", "1"))
    with closing(sqlite3.connect(site.home / "earmark.sqlite3")) as database, database:
        database.execute("DELETE FROM jobs_job WHERE key NOT LIKE 'product %'")
    return site


def holds(content, words):
    if content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(holds(archive.read(name), words) for name in archive.namelist())
    return any(word in content for word in words)


def holders(site, words):
    found = (path for path in site.folder.rglob("*") if path.is_file())
    return {str(p.relative_to(site.folder)) for p in found if holds(p.read_bytes(), words)}


def copies(site, words):
    return {name for name in holders(site, words) if not name.startswith("home/earmark.sqlite3")}


def interrupt(site, number, *args):
    command = [sys.executable, "-c", INTERRUPTED, site.folder, str(int(number)), *args]
    done = subprocess.run(command, env=clean_environment() | site.env, capture_output=True)
    assert b"Traceback" not in done.stderr, done.stderr
    assert done.returncode or args == ("worker",), done.stdout


def arguments(command, site, released):
    out = site.folder / "out"
    return {
        "export": ("export", "street", "--out", out, "--worker-ids"),
        "report": ("report", "street", "--out", out),
        "archive": ("archive", "create", "street", "--out", out / "street.zip"),
        "backup": ("backup", out / "backup.zip"),
        "restore": ("restore", released / "backup.zip", "--replace"),
        "job": ("worker",),
    }[command]


def files_of(site):
    names = {path.relative_to(site.folder) for path in site.folder.rglob("*") if path.is_file()}
    return {name for name in names if not re.search("sqlite3|withdrawn/|vacuumed", str(name))}


@pytest.mark.parametrize("command", ["export", "report", "archive", "backup", "restore", "job"])
def test_an_interrupted_command_leaves_no_copy(site, released, command):
    before, args = files_of(site), arguments(command, site, released)
    interrupt(site, signal.SIGTERM, *args)
    assert files_of(site) == before

    # Nothing can clear up after this one, until someone withdraws.
    interrupt(site, signal.SIGKILL, *args)
    assert files_of(site) > before
    site.earmark("shell", "-c", WITHDRAW)
    assert holders(site, LEAVER) == set()
    assert files_of(site) <= before


def test_a_withdrawal_reaches_every_file_and_no_restore_undoes_it(site, released, tmp_path):
    backup = released / "backup.zip"
    ada = Caller(site.url, json.loads((released / "facts.json").read_text())["ada"])
    with site:
        Person(site.url, "street", "latecomer").answer()
        site.earmark("restore", backup, "--replace")
        (replaced,) = site.home.glob("replaced-*.zip")
        for kind in ("export", "archive"):
            order = {"kind": kind, "worker_ids": True}
            number = ada.call("POST", "/api/studies/street/results/", order)["id"]
            ada.wait_for(f"/api/studies/street/results/{number}/", lambda found: found["ready"])
        wait_until(lambda: not site.evaluate(UNFINISHED), "the restored jobs")
        assert len(copies(site, LEAVER)) >= 4

        Person(site.url, "street", "also-finished").call("DELETE", "/api/participant/")
        assert holders(site, LEAVER) == set()

    # The record of withdrawals outlasts even the database.
    for path in site.home.glob("earmark.sqlite3*"):
        path.unlink()
    site.earmark("restore", backup)
    assert holders(site, LEAVER) == set()
    statuses = [row["status"] for row in site.export("street")["participants"]]
    assert statuses[:2] == ["completed", "withdrawn"]

    # What the first restore replaced is whole but for the one who left.
    other = Site(tmp_path / "other")
    other.earmark("restore", replaced)
    said = {row["value"] for row in other.export("street")["answers"]}
    assert said == {f"Scripted words of {name}" for name in ("finished", "excluded", "latecomer")}


def test_an_archive_brings_nobody_back(site, released, tmp_path):
    site.earmark("shell", "-c", WITHDRAW)
    Site(tmp_path / "empty").earmark("backup", tmp_path / "empty.zip")
    site.earmark("restore", tmp_path / "empty.zip", "--replace")
    site.earmark("archive", "import", released / "street.zip")
    assert holders(site, LEAVER) == set() != holders(site, STAYER)


def test_a_bucket_and_its_copies_are_cleared_too(released, tmp_path):
    with S3() as s3:
        site = Site(tmp_path / "site", s3.new_bucket() | {"EARMARK_DATABASE_URL": ""})
        site.earmark("restore", released / "backup.zip")
        site.earmark("shell", "-c", BUILD_AND_FETCH)
        assert any(name.startswith("home/cache/") for name in holders(site, LEAVER))
        site.earmark("shell", "-c", WITHDRAW)
        assert holders(site, LEAVER) == set()
        # A backup has every file of the bucket.
        site.earmark("backup", site.folder / "after.zip")
        assert holders(site, LEAVER) == set() and "after.zip" in holders(site, STAYER)


def test_a_reader_only_delays_the_erasure(site):
    with site, closing(sqlite3.connect(site.home / "earmark.sqlite3")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM collect_response").fetchone()
        Person(site.url, "street", "also-finished").call("DELETE", "/api/participant/")
        assert site.evaluate(UNFINISHED)
        reader.rollback()
        wait_until(lambda: not site.evaluate(UNFINISHED), "the purge")
        assert holders(site, LEAVER) == set()


def test_showing_worker_ids_is_in_the_audit_log(site):
    site.earmark("pay", "list", "street")
    site.export("street", "--worker-ids")
    site.earmark("pay", "list", "street", "--worker-ids")
    *_, earlier, exported, shown = site.earmark("pay", "log", "street").stdout.splitlines()
    assert "in an archive" in earlier
    assert "worker ids exported" in exported and "worker ids shown" in shown
