"""Every command as a whole process, and the Python entry points.

Each is timed on a small study (54 simulated people, 12 scenes) and on the full template (540 and
60). `--large` adds ten times the template's people. Recruiting and paying use a local fake of
Prolific, with at most 1,800 people. All sounds are synthetic. `search` is in search_page.py.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import urllib3

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from earmark.simulation.client import Client, Tally
from tests.recruit.fake_prolific import FakeProlific
from tests.site import Site

NAME = "seeing-sound"
SIZES = {"small": (54, 2), "template": (540, 10), "large": (5400, 10)}
MOST_PAID = 1800
RECRUITED = """
name: {}
participants_per_cell: {}
soundscapes: {{per_cell: 1, duration: 3, sample_rate: 8000, event_count: 2}}
steps: [annotate]
recruitment: {{{}}}
"""
WHY = "You marked none of the loud, clear sounds in any of the scenes. " * 2


class Stopwatch:
    def __init__(self, site, taken):
        self.site, self.taken = site, taken

    def time(self, title, work, *args, **options):
        began = time.perf_counter()
        result = work(*args, **options)
        self.taken[title] = time.perf_counter() - began
        return result

    def __call__(self, command, *args, site=None):
        return self.time(command, (site or self.site).earmark, *command.split(), *args).stdout


def time_building(run, people, scenes):
    folder, file = run.site.folder, run.site.folder / "study/study.yaml"
    for command in ("--help", "study --help", "strings"):
        run(command)
    run("init", NAME, file.parent)
    text = file.read_text().replace("_per_cell: 30", f"_per_cell: {people // 18}")
    file.write_text(text.replace(" per_cell: 10", f" per_cell: {scenes}"))
    run("study check", file)
    run("generate", file, "--out", folder / "scenes")
    run("study create", file)
    run("study copy", NAME, "twin")
    run("draft get", "twin", folder / "texts")
    run("draft put", "twin", folder / "scenes/sources")
    run("draft files", "twin")
    run("draft remove", "twin", "sources")
    run("draft build", "twin")
    run("draft discard", "twin")
    run("study delete", "twin", "--yes")
    for command in ("add", "link", "token", "tokens", "disable", "enable"):
        run(f"user {command}", "ada")
    run("user list")
    run("study share", NAME, "ada")


def rehearsing(run, people):
    folder, rehearsal = run.site.folder, (NAME, "--rehearsal")
    run.time("serve, until it answers", run.site.start)
    run("simulate", NAME, "--url", run.site.url, "--participants", people, "--concurrency", 16)
    run("study list")
    run("study status", *rehearsal)
    run("study checklist", NAME)
    run("study preview", NAME)
    run("people list", *rehearsal)
    person = run.site.evaluate("Participant.objects.first().pseudonym")
    run("people show", NAME, person)
    run("people exclude", NAME, person, "--reason", "a benchmark")
    run("people reinstate", NAME, person)
    run("export", *rehearsal, "--out", folder / "export")
    run("report", *rehearsal, "--out", folder / "report")
    run("power", *rehearsal)
    run("backup", folder / "backup.zip")
    run("restore", folder / "backup.zip", site=Site(folder / "restored"))
    run("archive create", NAME, "--out", folder / "study.zip")
    run("archive import", folder / "study.zip", site=Site(folder / "imported"))
    for command in ("clear-rehearsal", "open", "pause", "close"):
        run(f"study {command}", NAME)


def recruiting(run, people, prolific):
    site, pool = run.site, urllib3.PoolManager(maxsize=4)
    site.add_study("lab", RECRUITED.format("lab", people, "service: lab"))
    run("recruit links", "lab", "--new", min(people, 1000))
    run("recruit sheet", "lab", "--out", site.folder / "cards.html")
    terms = "service: prolific, reward: 2, currency: GBP, minutes: 10, bonus: 1"
    site.add_study("paid", RECRUITED.format("paid", people, terms))
    run("recruit check", "paid")
    run("recruit create", "paid")
    run("recruit publish", "paid", "--yes")

    def take_part(params):
        client = Client(pool, site.url, Tally())
        state = client.answer(
            client.join("paid", params)["turn"], {"regions": [], "heard": 1}, 9, []
        )
        prolific.submit(params["SESSION_ID"], state["ending"]["code"])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(take_part, [prolific.accept() for _ in range(people)]))
    run("recruit sync", "paid")
    run("recruit status", "paid")
    listed = json.loads(site.earmark("people", "list", "paid", "--json").stdout)
    first, second = (person["participant"] for person in listed[:2])
    run("pay reject", "paid", first, "--message", WHY, "--yes")
    run("pay approve", "paid", "--yes")
    run("pay bonus", "paid", "--yes")
    run("pay budget", "paid", "--cap", 10 * people)
    run("pay extra", "paid", second, "--amount", 1, "--yes")
    run("pay list", "paid")
    run("pay log", "paid")


def in_python(run):
    from earmark.analysis import Dataset
    from earmark.analysis.scores import Scoring
    from earmark.design import load_study
    from earmark.report import build_report
    from earmark.soundscapes import generate

    folder = run.site.folder
    study = run.time("load_study()", load_study, folder / "study/study.yaml")
    run.time("generate()", generate, study, folder / "again")
    data = run.time("Dataset.load()", Dataset.load, folder / "export")
    run.time("Scoring().trials", lambda: Scoring(data).trials)
    run.time("build_report()", build_report, data, folder / "report-again")


def sweep(people, scenes):
    taken = {}
    with tempfile.TemporaryDirectory() as folder, FakeProlific() as prolific:
        prolific.largest_page = 200
        site = Site(folder, {f"EARMARK_{name}": at for name, at in prolific.settings.items()})
        site.env["EARMARK_URL"], run = site.url, Stopwatch(site, taken)
        try:
            time_building(run, people, scenes)
            rehearsing(run, people)
            recruiting(run, min(people, MOST_PAID), prolific)
        finally:
            site.kill()
        in_python(run)
    return taken


def main(sizes):
    rows = defaultdict(list)
    for size in sizes:
        for title, seconds in sweep(*SIZES[size]).items():
            rows[title].append(seconds)
    with tempfile.TemporaryDirectory() as folder:
        demo, taken = Site(folder, command=("demo",)), {}
        try:
            Stopwatch(demo, taken).time("demo, until it answers", demo.start)
        finally:
            demo.kill()
    print(f"{'Seconds':28}" + "".join(f"{size:>10}" for size in sizes))
    for title, row in (rows | {title: [seconds] for title, seconds in taken.items()}).items():
        print(f"{title:28}" + "".join(f"{seconds:10.2f}" for seconds in row))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    main(list(SIZES)[: 3 if parser.parse_args().large else 2])
