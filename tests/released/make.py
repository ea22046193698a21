"""Makes ba66bea.tar.xz. Its sounds are synthetic, and its people are scripted or simulated.

Run it from a checkout of commit ba66bea, with that checkout's Python:

    PYTHONPATH=. .venv/bin/python PATH/TO/tests/released/make.py
"""

import io
import json
import shutil
import signal
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from scripted import Caller, Person, judge_round

from earmark.audio import encode
from tests.site import Site

TRACK_SECONDS = 15
STREET = """name: street
seed: 1
participants_per_cell: 3
between: {visualization: [waveform, none]}
soundscapes:
  {labels: [bell, dog], per_cell: 2, duration: 2, event_count: 1, sample_rate: 8000}
recruitment: {service: panel, reward: 2, panel: {id_parameter: id, code: THANKS}}
steps:
  - consent: May we keep your answers?
  - annotate
  - questionnaire: [{id: remarks, type: text, text: Any remarks}]
"""
HUNT = """name: hunt
seed: 2
participants_per_cell: 3
between: {task: [beep]}
recordings: {folder: sounds, table: table.csv}
steps:
  - consent: May we keep your answers?
  - search: {time_limit: 600}
  - questionnaire: [{id: remarks, type: text, text: Any remarks}]
"""
GARDEN = """name: garden
participants_per_cell: 1
recordings: {folder: sounds, labels: [beep]}
steps: [consent: May we keep your answers?, annotate]
"""
USER = (
    "from earmark.console import accounts as a; "
    "user = a.create_user('ada', administrator=True); user.set_password('only for tests'); "
    "user.save(); print(a.new_token(user, 'tests')[1])"
)


def beeps(seconds):
    """A beep every three seconds, over a hum. It repeats exactly, so it packs small."""
    time = np.arange(3 * 8000) / 8000
    sound = 0.02 * np.sin(200 * np.pi * time) + 0.3 * np.sin(2000 * np.pi * time) * (time < 0.5)
    return encode.to_bytes(np.resize(sound, seconds * 8000).astype("float32"), 8000, "wav")


def take_part(site):
    """Returns the tokens of the two who are left under way."""
    for name in ("finished", "also-finished", "excluded"):
        Person(site.url, "street", name).answer()
    excluded = site.evaluate("Participant.objects.get(worker_id='worker-excluded').pseudonym")
    site.earmark("people", "exclude", "street", excluded, "--reason", "Scripted to be excluded")
    Person(site.url, "street", "withdrawn").answer().call("DELETE", "/api/participant/")
    annotator = Person(site.url, "street", "annotator").answer(2)
    annotator.draft({"regions": annotator.regions()})
    Person(site.url, "hunt", "finished").answer()
    searcher = Person(site.url, "hunt", "searcher").answer(1)
    judge_round(searcher, searcher.screen["api"], 1)
    return {"annotator": annotator.token, "searcher": searcher.token}


def upload_search(ada, name):
    fields = {
        "recording": (name, beeps(TRACK_SECONDS)),
        "example": ("beep.wav", beeps(1)),
        "label": "beep",
    }
    return ada.call("POST", "/api/account/searches/", fields=fields)["api"]


def use_console(ada):
    files = [("files", ("study.yaml", GARDEN)), ("files", ("one.wav", beeps(1)))]
    ada.call("POST", "/api/studies/", fields=[("name", "garden"), files[0]])
    ada.call("POST", "/api/studies/garden/uploads/", fields=[("folder", "sounds"), files[1]])
    report = ada.call("POST", "/api/studies/street/results/", {"kind": "report"})["id"]
    ada.wait_for(f"/api/studies/street/results/{report}/", lambda result: result["ready"])
    search = upload_search(ada, "indexed.wav")
    ada.wait_for(search, lambda state: state["status"]["state"] == "ready")
    judge_round(ada, search, 1)
    return {"report": report, "search": search}


def queue_jobs(ada):
    """No worker runs, so these stay queued."""
    ada.call("POST", "/api/studies/garden/build/")
    ada.call("POST", "/api/studies/garden/copies/", {"name": "orchard"})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as more:
        more.writestr("sounds/two.wav", beeps(1))
    zipped = {"files": ("more.zip", packed.getvalue())}
    ada.call("POST", "/api/studies/orchard/uploads/", fields=zipped)
    ada.call("POST", "/api/studies/street/rehearsal/", {"participants": 1})
    export = ada.call("POST", "/api/studies/street/results/", {"kind": "export", "format": "csv"})
    return {"queued_export": export["id"], "queued_search": upload_search(ada, "queued.wav")}


def stop(site):
    site.process.send_signal(signal.SIGTERM)
    site.process.wait()


def make(work):
    site = Site(work, {"LOGNAME": "ada"}, ("serve", "--processes", "1"))
    site.add_study("street", STREET)
    hunt = {
        "sounds/track.wav": beeps(TRACK_SECONDS),
        "sounds/track.txt": "".join(
            f"{at}\t{at + 0.5}\tbeep\n" for at in range(0, TRACK_SECONDS, 3)
        ).encode(),
        "sounds/example.wav": beeps(1),
        "table.csv": b"file,task,example\ntrack.wav,beep,example.wav\n",
        "study.yaml": HUNT.encode(),
    }
    (work / "hunt/sounds").mkdir(parents=True)
    for name, content in hunt.items():
        (work / "hunt" / name).write_bytes(content)
    site.earmark("study", "create", work / "hunt/study.yaml")
    site.earmark("study", "open", "hunt")
    ada = Caller(site.url, site.earmark("shell", "--no-imports", "-c", USER).stdout.strip())
    with site:
        facts = {"ada": ada.token} | take_part(site) | use_console(ada)
        site.earmark("simulate", "street", "--url", site.url, "--participants", 2, "--seed", 1)
        site.earmark("pay", "approve", "street", "--yes")
        stop(site)
    site.command += ("--no-worker",)
    with site:
        facts |= queue_jobs(ada)
        stop(site)
    site.evaluate("Job.objects.update(worker='')")
    site.earmark("backup", work / "backup.zip")
    for name in ("street", "hunt"):
        site.earmark("archive", "create", name, "--out", work / f"{name}.zip", "--worker-ids")
        site.earmark("export", name, "--out", work / f"{name}-export")
    (work / "facts.json").write_text(json.dumps(facts, indent=2))
    for name in ("street", "hunt"):
        shutil.rmtree(work / name)
    site.log.unlink()


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
        with tarfile.open(Path(__file__).with_name("ba66bea.tar.xz"), "w:xz") as tar:
            tar.add(folder, ".", filter=without_owner)
