"""How many trials the server saves a second, and how long a crowd waits for it.

    python benchmarks/load.py [--large] [--only rate|crowd] [--processes N]

The rate is what `earmark simulate --concurrency 16` reports for the seeing-sound template, where
ten trials take 18 requests, and for a study of trials alone, where 25 take 26. The yardstick is
one DRF insert a request, on the same server program, client and durability, with no middleware or
authentication.

The crowd is 1,008 simulated people who arrive within a minute. Each loads the page and its
scripts, consents, and does two trials of about 20 s, fetching audio and pictures and sending a
draft with its log every 4 s or so. Real trials take about 100 s, so this is a brisk crowd.

Reports are built without a break during the crowd. `--large` first stores 10,008 people's answers,
not 540. The clients share the machine with the server. All sounds are synthetic.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import urllib3

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from earmark.simulation.client import Client, Tally  # noqa: E402
from earmark.simulation.replies import reply_to  # noqa: E402
from earmark.tasks.simulated import SimulatedPerson  # noqa: E402
from tests.site import Site, free_port  # noqa: E402

CLIENTS, CELLS, PEOPLE_A_CELL = 16, 18, 56
ARRIVAL_SECONDS, TRIAL_SECONDS, DRAFT_SECONDS = 60, 20, 4
CROWD = f"""
name: crowd
participants_per_cell: {PEOPLE_A_CELL}
between:
  visualization: [waveform, spectrogram, none]
  max_polyphony: {{low: 1, mid: 2, high: [3, 4]}}
  gini_polyphony: {{concentrated: [0.5, 1], spread: [0, 0.5]}}
soundscapes: {{sounds: builtin, per_cell: 2, duration: 10}}
steps: [consent: Do you agree?, annotate: {{proximity: true}}]
"""
TRIALS_ONLY = """
name: trials-only
participants_per_cell: 200
soundscapes: {sounds: builtin, per_cell: 25, duration: 10}
steps: [annotate: {proximity: true}]
"""
BARE = """
import os
import django
from django.conf import settings

settings.configure(
    ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="bare",
    REST_FRAMEWORK={
        "UNAUTHENTICATED_USER": None, "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    },
    DATABASES={"default": {
        "ENGINE": "django.db.backends.sqlite3", "NAME": "bare.sqlite3", "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL", "timeout": 30,
        },
    }},
)
django.setup()
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.response import Response

class Answer(models.Model):
    body = models.JSONField()
    class Meta:
        app_label = "bare"

@api_view(["POST"])
def insert(request):
    return Response({"id": Answer.objects.create(body=request.data).id})

urlpatterns, application = [path("", insert)], get_wsgi_application()
if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Answer)
"""


def bare_rate(folder, processes, seconds=6):
    (folder / "bare.py").write_text(BARE)
    subprocess.run([sys.executable, "bare.py"], cwd=folder, check=True)
    port, pool = free_port(), urllib3.PoolManager(maxsize=CLIENTS, retries=False)
    options = f"--interface wsgi --no-log --port {port} --workers {processes} --blocking-threads 4"
    command = [sys.executable, "-m", "granian", *options.split(), "bare:application"]
    body = {"regions": [{"onset": 1.25, "offset": 2.5, "label": "horn", "proximity": "near"}] * 3}

    def insert_for(seconds):
        client = Client(pool, f"http://127.0.0.1:{port}", Tally())
        end = time.monotonic() + seconds
        for count in itertools.count(1):
            client.call("POST", "/", body)
            if time.monotonic() > end:
                return count

    with subprocess.Popen(command, cwd=folder) as server, ThreadPoolExecutor(CLIENTS) as threads:
        try:
            list(threads.map(insert_for, [3] * CLIENTS))
            began = time.monotonic()
            return sum(threads.map(insert_for, [seconds] * CLIENTS)) / (time.monotonic() - began)
        finally:
            server.terminate()


def simulate(site, people, name="seeing-sound"):
    options = ["--url", site.url, "--participants", people, "--concurrency", CLIENTS, "--json"]
    return json.loads(site.earmark("simulate", name, *options).stdout)


class Browser:
    """One kept-alive connection. A thousand threads would mostly time each other."""

    def __init__(self, port, waits):
        self.port, self.waits, self.token, self.line = port, waits, "", None

    async def fetch(self, kind, path, method="GET", body=None):
        content = b"" if body is None else json.dumps(body).encode()
        request = (
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip, br\r\n"
            f"Authorization: Bearer {self.token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n"
        )
        began = time.perf_counter()
        if not self.line or self.line[0].at_eof():
            self.line = await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 22)
        reader, writer = self.line
        writer.write(request.encode() + content)
        head = await reader.readuntil(b"\r\n\r\n")
        data = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        self.waits[kind].append(time.perf_counter() - began)
        assert head[9:12] == b"200", f"{kind}: {head[9:12]} {data[:100]}"
        return data


async def take_part(port, waits, rng):
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    browser, listener, fetched = Browser(port, waits), SimulatedPerson(rng, None), set()
    page = await browser.fetch("page", "/s/crowd/")
    for path in re.findall(r'"(/static/[^"]+)"', page.decode()):
        await browser.fetch("script", path)
    joining = {"key": secrets.token_hex(16), "params": {}}
    joined = json.loads(await browser.fetch("join", "/api/join/crowd/", "POST", joining))
    browser.token, state, numbers = joined["token"], joined["state"], itertools.count()
    while state["status"] == "active":
        screen, began = state["screen"], time.monotonic()
        media = [screen.get(name) for name in ("audio", "peaks", "spectrogram")]
        for url in [*filter(None, media), *state["upcoming"]]:
            if url not in fetched:
                fetched.add(url)
                await browser.fetch("media", url)
        truth = [{"onset": 2 * n, "offset": 2 * n + 1.5, "label": None} for n in range(3)]
        answer = reply_to(screen, {"truth": truth}, listener).answer
        seconds = rng.uniform(0.5, 1.5) * (TRIAL_SECONDS if screen["kind"] == "annotate" else 5)
        for revision in itertools.count(1):
            await asyncio.sleep(rng.uniform(0.5, 1.5) * DRAFT_SECONDS)
            elapsed = time.monotonic() - began
            event = {"page": "p", "t": elapsed, "type": "move", "start": 1.25, "end": 2.5}
            log = [event | {"n": next(numbers)} for _ in range(4)]
            work = {"page": "p", "elapsed": elapsed, "answer": answer, "log": log}
            if elapsed > seconds:
                break
            path = f"/api/participant/drafts/{state['turn']}/"
            await browser.fetch("draft", path, "PUT", work | {"revision": revision})
        path = f"/api/participant/answers/{state['turn']}/"
        state = json.loads(await browser.fetch("answer", path, "PUT", work | {"key": str(elapsed)}))
    browser.line[1].close()


async def send_crowd(port, waits):
    people = [take_part(port, waits, random.Random(n)) for n in range(CELLS * PEOPLE_A_CELL)]
    return [error for error in await asyncio.gather(*people, return_exceptions=True) if error]


def build_reports(site, stop):
    for count in itertools.count(1):
        site.earmark("report", "seeing-sound", "--rehearsal", "--out", site.folder / f"r{count}")
        if stop.is_set():
            return count


def crowd(site):
    site.add_study("crowd", CROWD)
    waits, stop, began = defaultdict(list), threading.Event(), time.monotonic()
    with ThreadPoolExecutor() as threads:
        reports = threads.submit(build_reports, site, stop)
        try:
            errors = asyncio.run(send_crowd(site.port, waits))
        finally:
            stop.set()
        seconds = time.monotonic() - began
    every = list(itertools.chain(*waits.values()))
    during = f", while {reports.result()} reports were built"
    print(f"\nCrowd: {len(every)} requests in {seconds:.0f} s{during}; {len(errors)} errors")
    for error in errors[:3]:
        print(f"  {error!r}")
    print(f"{'':8}{'requests':>10}{'median ms':>11}{'p99 ms':>9}{'worst ms':>10}")
    for kind, times in {**waits, "all": every}.items():
        middle, p99, worst = median(times), quantiles(times, n=100)[98], max(times)
        print(f"{kind:8}{len(times):10}{1000 * middle:11.1f}{1000 * p99:9.1f}{1000 * worst:10.0f}")
    cells = Counter(
        (row["visualization"], row["max_polyphony"], row["gini_polyphony"])
        for row in site.export("crowd")["participants"]
        if row["status"] == "completed"
    )
    print(
        f"Completed a cell: {min(cells.values())} to {max(cells.values())}, in {len(cells)} cells"
    )
    assert not errors and list(cells.values()) == [PEOPLE_A_CELL] * CELLS


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--only", choices=["rate", "crowd"])
    parser.add_argument("--processes", type=int, default=min(4, os.cpu_count()))
    given = parser.parse_args()
    per_cell, serve = 556 if given.large else 30, ("serve", "--processes", str(given.processes))
    # Not in /tmp, which may be in memory, where nothing waits for a disk.
    with (
        tempfile.TemporaryDirectory(prefix="earmark-load-", dir="/var/tmp") as folder,
        Site(folder, command=serve) as site,
    ):
        study = site.folder / "template/study.yaml"
        site.earmark("init", "seeing-sound", study.parent)
        text = study.read_text()
        study.write_text(
            re.sub(r"participants_per_cell: \d+", f"participants_per_cell: {per_cell}", text)
        )
        site.earmark("study", "create", study)
        outcome = simulate(site, CELLS * per_cell)
        print(
            f"{outcome['trials_saved']} trials of {outcome['completed']} people: "
            f"{outcome['saves_per_second']:.0f} saved a second with {CLIENTS} clients, "
            f"p99 {outcome['p99_ms']:.0f} ms, {outcome['errors']} errors"
        )
        if given.only != "crowd":
            site.add_study("trials-only", TRIALS_ONLY, open=False)
            alone = simulate(site, 200, "trials-only")["saves_per_second"]
            bare = bare_rate(site.folder, given.processes)
            print(f"A bare DRF insert: {bare:.0f} a second")
            for name, rate in (("template", outcome["saves_per_second"]), ("trials only", alone)):
                print(f"  {name}: {rate:.0f} trials a second, {rate / bare:.0%} of that")
        if given.only != "rate":
            crowd(site)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
