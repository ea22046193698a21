"""Input past a limit is refused by name, with little memory and little processor time."""

import io
import json
import resource
import socket
import zipfile

import psutil
import pytest
import urllib3

from earmark.simulation.client import Client, Tally
from tests.server.administrator import Administrator
from tests.server.witnesses import STUDY
from tests.site import Site

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="Only Linux enforces a cap on memory")

SPARE_BYTES, CPU_SECONDS = 400 << 20, 5
FORM = "multipart/form-data; boundary=x"
WORK = {"key": "k", "page": "p", "elapsed": 5, "answer": {"regions": []}}
EVENT = {"page": "p", "n": 0, "t": 0, "type": "play"}
REGION = {"onset": 0, "offset": 1, "label": "horn"}
SMALL = "name: big\nparticipants_per_cell: 1\nsteps: [annotate]\n"
LEVELS = "{" + ", ".join(f"l{n}: {n + 1}" for n in range(40)) + "}"
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
STUDY_FILES = {
    "nesting": ("a: " + "[" * 100_000 + "]" * 100_000, "nest"),
    "aliases": (f"a0: &a0 [x]\n{ALIASES}", "20000"),
    "size": ("# a long comment\n" * 2_000_000, "256"),
    "cells": (
        f"{SMALL}soundscapes: {{}}\nbetween: {{max_polyphony: {LEVELS}, event_count: {LEVELS}}}",
        "1000",
    ),
    "places": (SMALL.replace(": 1", ": 1000000000") + "soundscapes: {}", "100000"),
    "duration": (SMALL + "soundscapes: {duration: 1000000000}", "72000"),
    "scenes": (SMALL + "soundscapes: {per_cell: 1000000000}", "per_cell"),
    "events": (SMALL + "soundscapes: {event_count: 1000000000}", "event_count"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    command = ("serve", "--processes", "1", "--no-worker")
    with Site(tmp_path_factory.mktemp("limits"), command=command) as site:
        site.add_study("pilot", STUDY)
        site.admin = Administrator(site)
        site.admin.call("POST", "/api/studies/", json={"name": "draft", "template": "seeing-sound"})
        for process in psutil.Process(site.process.pid).children():
            cap = process.memory_info().data + SPARE_BYTES
            process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def person(site):
    """A participant on a trial, who can still answer it after whatever the test sends."""
    processes = psutil.Process(site.process.pid).children()
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    client = Client(urllib3.PoolManager(), site.url, Tally())
    client.answer(client.join("pilot", {})["turn"], {"agree": True}, 1, [])
    yield client
    assert client.answer(1, {"regions": [], "heard": 1}, 5, [])["turn"] == 2
    assert sum(sum(process.cpu_times()[:2]) for process in processes) - before < CPU_SECONDS


@pytest.mark.parametrize(
    "body, limit",
    [
        (json.dumps(WORK | {"answer": {"regions": [REGION] * 40_000}}), "2000"),
        (json.dumps(WORK | {"log": [EVENT] * 40_000}), "2000"),
        (json.dumps(WORK | {"log": [0] * 700_000}), "log"),
        ("[" * 1_000_000 + "]" * 1_000_000, "12"),
        ("[" * 13 + "]" * 13, "12"),
        ("9" * 2_000_000, "JSON"),
        ('{"elapsed": 1e999}', "too large"),
    ],
    ids=["regions", "events", "wrong events", "deep", "just too deep", "digits", "infinity"],
)
def test_an_answer_past_a_limit(site, person, body, limit):
    url = f"{site.url}/api/participant/answers/1/"
    reply = urllib3.request("PUT", url, body=body, headers=person.headers)
    assert reply.status == 400 and limit in reply.json()["detail"]


@pytest.mark.parametrize(
    "call, kind, status",
    [
        ("PUT /api/participant/answers/1/", "application/json", 413),
        ("POST /api/join/pilot/", "application/json", 413),
        ("POST /console/login/", FORM, 413),
        ("POST /api/imports/", FORM, 401),
    ],
)
def test_a_strangers_huge_request_is_refused_unread(site, person, call, kind, status):
    assert announce(site, call, person, kind, 10**10) == status


def test_an_administrators_huge_upload_is_refused_unread(site, person):
    assert announce(site, "POST /api/imports/", site.admin, FORM, 10**11) == 413


def announce(site, call, sender, kind, size):
    """The status that comes back before any of the body is sent."""
    headers = sender.headers | {"Host": "localhost", "Content-Type": kind, "Content-Length": size}
    lines = [f"{call} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "\r\n"]
    with socket.create_connection(("127.0.0.1", site.port), timeout=60) as line:
        line.sendall("\r\n".join(lines).encode())
        return int(line.recv(12)[9:])


@pytest.mark.parametrize("path", ["/api/imports/", "/api/studies/draft/uploads/"])
def test_a_zip_file_that_expands_too_far(site, person, path):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("silence.wav", "w") as entry,
    ):
        entry.writelines(bytes(1 << 20) for _ in range(150))
    reply = site.admin.request("POST", path, fields={"files": ("big.zip", packed.getvalue())})
    assert reply.status == 400 and "its limit is" in reply.json()["detail"]


@pytest.mark.parametrize("fault", STUDY_FILES)
def test_a_study_file_past_a_limit(site, tmp_path, fault):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (SPARE_BYTES, SPARE_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    text, limit = STUDY_FILES[fault]
    (tmp_path / "study.yaml").write_text(text)
    done = site.earmark("study", "create", tmp_path, check=False, preexec_fn=cap)
    assert done.returncode == 1 and limit in done.stderr.replace(",", ""), done.stderr
