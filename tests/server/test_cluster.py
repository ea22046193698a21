"""Two web servers and two workers that share PostgreSQL, Redis and a bucket, and no folder."""

import hashlib
import io
import json
import shutil
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psycopg
import pytest
import urllib3

from earmark.audio import encode
from earmark.simulation.client import Client, Tally
from tests.server import chores
from tests.server.administrator import Administrator
from tests.server.test_faults import ask, finished, workers_at
from tests.server.witnesses import TRIALS, Witnesses
from tests.services import wait_until
from tests.site import Site, Worker

STUDY = f"""
name: pilot
seed: 5
participants_per_cell: 100
between: {{max_polyphony: {{low: 1, high: 2}}, visualization: [waveform, none]}}
soundscapes:
  {{sounds: bank, background: hum.wav, per_cell: {TRIALS}, duration: 200, sample_rate: 8000}}
steps: [consent: Please agree., annotate]
"""
TONES = [(name, hz, n) for name, hz in (("low", 1500), ("high", 4000)) for n in (1, 2, 3)]
PILOT = "/api/studies/pilot/"
PARTS = "Job.objects.filter(key__startswith='part', state='done').values_list('id', 'attempts')"
STIMULI = (
    "Stimulus.objects.order_by('key').values('key', 'sha256', 'duration', 'columns', 'events')"
)


def write_study(folder):
    rng, time = np.random.default_rng(0), np.arange(16_000) / 8000
    sounds = {f"bank/{name}/{n}.wav": np.sin(hz * n * time) / 4 for name, hz, n in TONES}
    for name, samples in (sounds | {"hum.wav": rng.normal(0, 0.05, 80_000)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode.to_bytes(samples.astype("float32"), 8000, "wav"))
    (folder / "study.yaml").write_text(STUDY)
    return folder / "study.yaml"


@pytest.fixture
def machine(tmp_path, postgres, redis, s3):
    """Makes a machine of the cluster, with a data folder and a temporary folder of its own."""
    shared = postgres.new_database() | redis.env | s3.new_bucket() | chores.ENV
    shared["EARMARK_SECRET_KEY"] = "the same on each machine, and long enough to pass 0123456789"

    def make(kind, name):
        (tmp_path / name / "tmp").mkdir(parents=True)
        env = shared | {"TMPDIR": str(tmp_path / name / "tmp")}
        made = kind(tmp_path / name, env, ("serve", "--processes", "1", "--no-worker"))
        running.callback(made.kill)
        return made

    with ExitStack() as running:
        yield make


def kill_during_a_part(workers):
    """Kill the worker that is helping with a build, and give the number of its job."""
    query = """
        SELECT part.id, part.worker FROM jobs_job part, jobs_job whole
        WHERE part.key LIKE 'part %' AND whole.key NOT LIKE 'part %'
        AND part.state = 'running' AND whole.state = 'running' AND part.worker <> whole.worker
    """
    with psycopg.connect(workers[0].env["EARMARK_DATABASE_URL"], autocommit=True) as database:
        job, name = wait_until(lambda: database.execute(query).fetchone(), "a part to begin")
    next(worker for worker in workers if name.endswith(f":{worker.process.pid}")).kill()
    return job


def wait_for_job(admin, path, key):
    def task():
        # A result that is ready has no task.
        return admin.call("GET", path)[key] or {"state": "done", "error": ""}

    wait_until(lambda: task()["state"] in ("done", "failed"), path, 300)
    assert not task()["error"]


def result(admin, **order):
    path = f"{PILOT}results/{admin.call('POST', f'{PILOT}results/', json=order)['id']}/"
    wait_for_job(admin, path, "task")
    return zipfile.ZipFile(io.BytesIO(admin.request("GET", f"{path}download/").data))


def test_one_study_goes_through_two_web_servers_and_two_workers(machine, tmp_path):
    # All at once on an empty database, so they also race to migrate it.
    workers = [machine(Worker, name).start() for name in ("north", "south")]
    with ThreadPoolExecutor() as threads:
        east, west = threads.map(Site.start, [machine(Site, name) for name in ("east", "west")])
    admin, study = Administrator(east), write_study(tmp_path / "study")
    upload = Path(shutil.make_archive(study.parent, "zip", study.parent)).read_bytes()
    admin.call("POST", "/api/studies/", fields={"name": "pilot", "files": ("study.zip", upload)})
    admin.url = west.url
    wait_for_job(admin, f"{PILOT}uploads/", "unpacking")
    admin.call("POST", f"{PILOT}build/")
    cut_short = kill_during_a_part(workers)
    wait_for_job(admin, f"{PILOT}design/", "build")
    parts = dict(east.evaluate(PARTS))
    assert len(parts) == 4 and parts[cut_short] == 2
    next(worker for worker in workers if not worker.process).start()

    alone = Site(tmp_path / "alone")
    alone.earmark("study", "create", study)
    stimuli = east.evaluate(STIMULI)
    assert stimuli == alone.evaluate(STIMULI)

    admin.call("PUT", f"{PILOT}state/", json={"state": "open"})
    with Witnesses(east.url, west.url, count=5) as people:
        people.wait_for(100)
    people.check(east)

    client = Client(urllib3.PoolManager(), east.url, Tally())
    state = client.answer(client.join("pilot", {})["turn"], {"agree": True}, 1, [])
    audio = state["screen"]["audio"]
    whole = urllib3.request("GET", east.url + audio, headers={"Range": "bytes=0-999"})
    part = urllib3.request("GET", west.url + audio, headers={"Range": "bytes=100-199"})
    assert whole.data.startswith(b"fLaC") and (part.status, part.data) == (206, whole.data[100:200])
    assert whole.headers["ETag"] == part.headers["ETag"]

    export = result(admin, kind="export")
    sounds = [export.read(name) for name in export.namelist() if name.endswith(".wav")]
    assert {hashlib.sha256(sound).hexdigest() for sound in sounds} == {s["sha256"] for s in stimuli}
    report = result(admin, kind="report")
    (figures,) = [name for name in report.namelist() if name.endswith("results.json")]
    assert json.loads(report.read(figures))["headline"]["trials"] == len(people.acknowledged)

    search, admin.url = admin.start_search(), east.url
    assert admin.request("GET", f"{search}peaks/?start=0&end=60&count=10").status == 200
    for node in (east, west, *workers):
        assert not (node.home / "files").exists() and "Traceback" not in node.log.read_text()


def test_jobs_outlive_a_worker_and_the_loss_of_redis(machine, redis, tmp_path):
    desk, gate = machine(Site, "desk"), tmp_path / "gate"
    desk.earmark("study", "list")
    workers = {w.process.pid: w for w in (machine(Worker, name).start() for name in "ab")}
    ask(desk, "square", number=3)
    assert finished(desk)["result"] == 9
    desk.evaluate("Job.objects.all().delete()")

    redis.kill()
    ask(desk, "wait_for_file", path=str(gate))
    redis.start()
    (first,) = wait_until(lambda: workers_at(gate), "the job to begin")
    workers.pop(first).kill()
    ((pid, other),) = workers.items()
    gate.touch()
    assert finished(desk) == {"result": pid, "attempts": 2}
    other.process.send_signal(signal.SIGTERM)
    assert other.process.wait(60) == 0


def test_a_machine_drops_its_copy_of_a_file_that_another_erased(machine, tmp_path):
    east, west = machine(Site, "east"), machine(Site, "west")
    (tmp_path / "report").mkdir()
    for name in ("a b.html", "é.csv"):
        (tmp_path / "report" / name).write_text(name)

    def on(site, code):
        start = "from pathlib import Path; from earmark.storage import files; "
        return site.earmark("shell", "--no-imports", "-c", start + code).stdout

    folder = f"Path({json.dumps(str(tmp_path / 'report'))})"
    on(east, f"files.publish({folder}, 'r/1'); files.publish({folder}, 'r/10')")
    seen = on(west, "files.local_folder('r'); print(files.local_file('r/none').exists())")
    assert seen == "False\n" and (west.home / "cache/r/1/é.csv").read_text() == "é.csv"
    on(east, "files.remove('r/1'); files.remove('r/10/a b.html')")
    on(west, "files.tidy()")
    assert list(west.home.glob("cache/r/*/*")) == [west.home / "cache/r/10/é.csv"]
