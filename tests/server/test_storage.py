import os
import random
import re
import sqlite3
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from botocore.stub import Stubber
from django.http import Http404
from django.utils import timezone

from earmark.backup import purging
from earmark.base.scratch import scratch_in, sweep
from earmark.collect import erasure
from earmark.jobs import running
from earmark.jobs.models import Job
from earmark.jobs.worker import run_waiting
from earmark.storage import files
from earmark.storage.bucket import BucketStorage
from earmark.storage.sending import LARGEST_PART, send_file

CONTENT = random.Random(0).randbytes(LARGEST_PART + 1000)
SIZE = len(CONTENT)


@pytest.fixture
def get(rf, tmp_path):
    (tmp_path / "a.flac").write_bytes(CONTENT)

    def send(name="a.flac", method="GET", **headers):
        return send_file(rf.generic(method, "/", headers=headers), tmp_path / name, "private")

    return send


@pytest.mark.parametrize(
    ("asked", "start", "stop"),
    [
        ("0-0", 0, 1),
        ("100-400000", 100, 400_001),
        ("5-", 5, 5 + LARGEST_PART),
        ("2000-", 2000, SIZE),
        ("-7", SIZE - 7, SIZE),
        ("-99999999", 0, SIZE),
        ("9-99999999", 9, SIZE),
    ],
)
def test_a_range_of_a_file_is_sent(get, asked, start, stop):
    response = get(range=f"bytes={asked}")
    assert (response.status_code, response.getvalue()) == (206, CONTENT[start:stop])
    assert response["Content-Range"] == f"bytes {start}-{stop - 1}/{SIZE}"
    assert response["Content-Length"] == str(stop - start)


def test_other_requests_for_a_file(get):
    for unread in ("", "bytes=-", "bytes=0-1,5-6", "bytes=a-b", "lines=1-2"):
        response = get(range=unread)
        assert (response.status_code, response.getvalue()) == (200, CONTENT)
    for impossible in (f"{SIZE}-", "-0", "9-3"):
        assert get(range=f"bytes={impossible}").status_code == 416
    head = get(method="HEAD")
    assert (head["Content-Length"], head.getvalue()) == (str(SIZE), b"")
    assert get(if_none_match=head["ETag"]).status_code == 304
    assert get(if_modified_since=head["Last-Modified"]).status_code == 304
    with pytest.raises(Http404):
        get("missing.flac")


def test_a_sweep_takes_only_abandoned_scratch(tmp_path):
    (tmp_path / ".earmark-files.json").touch()
    with scratch_in(tmp_path) as in_use:
        (tmp_path / ".earmark-k3_x9abc/new").mkdir(parents=True)
        sweep(tmp_path)
        assert [path for path in tmp_path.iterdir() if path.is_dir()] == [in_use]
    assert [path.name for path in tmp_path.iterdir()] == [".earmark-files.json"]


def test_a_deletion_that_the_bucket_refuses_is_a_failure():
    keys = {"access_key": "testing", "secret_key": "testing", "region_name": "us-east-1"}
    bucket = BucketStorage(bucket_name="lab", endpoint_url="http://127.0.0.1:1", **keys)
    refusal = {"Key": "products/1/bundle.zip", "Code": "AccessDenied", "Message": "Access Denied"}
    with Stubber(bucket.client) as s3:
        s3.add_response("list_objects_v2", {"Contents": [{"Key": refusal["Key"]}]})
        s3.add_response("delete_objects", {"Errors": [refusal]})
        with pytest.raises(ConnectionError, match=r"bundle\.zip: AccessDenied"):
            bucket.remove("products/1")


def test_a_purge_is_tried_until_it_succeeds(transactional_db, monkeypatch):
    def refuse(prefix):
        raise PermissionError(prefix)

    files.store({"products/999999/try/bundle.zip": Path(__file__)})
    with monkeypatch.context() as patch:
        patch.setattr(files, "remove", refuse)
        erasure.purge_copies()
        for _ in range(running.MAX_ATTEMPTS + 1):
            run_waiting()
            assert Job.objects.get().unfinished and files.names("products/999999")
            Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    run_waiting()
    assert Job.objects.get().state == "done" and not files.names("products/999999")


def test_rows_that_moved_between_pages_leave_no_trace(tmp_path, monkeypatch):
    rng, path = random.Random(1), tmp_path / "site.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; PRAGMA secure_delete=ON;"
            "CREATE TABLE people (id INTEGER PRIMARY KEY, word, draft); BEGIN"
        )
        for number in range(600):
            database.execute("INSERT INTO people VALUES (?, ?, '')", [number, f"<word {number}>"])
            for _ in range(20):
                draft = rng.choice(["", "x" * rng.randint(10, 1500)])
                recent = number - rng.randint(0, 30)
                database.execute("UPDATE people SET draft = ? WHERE id = ?", [draft, recent])
        database.executescript("UPDATE people SET word = '', draft = '' WHERE id % 2")
        purging.rewrite_sqlite(path, time.time())
        stored = b"".join(part.read_bytes() for part in tmp_path.iterdir())
    assert {int(n) for n in re.findall(rb"<word (\d+)>", stored)} == set(range(0, 600, 2))

    # A large database waits for its next turn, which then serves all who have waited.
    monkeypatch.setattr(purging, "LARGE_BYTES", 0)
    since = time.time()
    with pytest.raises(running.Postponed):
        purging.rewrite_sqlite(path, since)
    os.utime(tmp_path / "vacuumed", (0, since - purging.BETWEEN_REWRITES_SECONDS))
    for _ in range(2):
        purging.rewrite_sqlite(path, since)
