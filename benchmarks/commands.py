"""Every command as a whole process, the API's calls and the Python entry points.

Each is timed on a small study (54 simulated people, 12 scenes) and on the full template (540 and
60). `--large` adds ten times the template's people. All sounds are synthetic.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import urllib3

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.site import Site

NAME = "seeing-sound"
SIZES = {"small": (3, 2), "template": (30, 10), "large": (300, 10)}
READS = ("", "design/", "stimuli/", "checklist/", "progress/", "people/", "results/", "members/")


def seconds(work, *args):
    began = time.perf_counter()
    work(*args)
    return time.perf_counter() - began


def commands(site, people, scenes):
    folder, file = site.folder, site.folder / "study/study.yaml"

    def run(title, *args):
        return title, seconds(site.earmark, *args)

    yield run("--help", "--help")
    yield run("init", "init", NAME, file.parent)
    text = file.read_text().replace("_per_cell: 30", f"_per_cell: {people}")
    file.write_text(text.replace(" per_cell: 10", f" per_cell: {scenes}"))
    yield run("study check", "study", "check", file)
    yield run("generate", "generate", file, "--out", folder / "scenes")
    yield run("study create", "study", "create", file)
    yield "serve, until it answers", seconds(site.start)
    yield run("simulate", "simulate", NAME, "--url", site.url, "--participants", 18 * people)
    yield run("study list", "study", "list")
    yield run("study status", "study", "status", NAME, "--rehearsal")
    yield run("study checklist", "study", "checklist", NAME)
    yield run("people list", "people", "list", NAME, "--rehearsal")
    yield run("export", "export", NAME, "--rehearsal", "--out", folder / "export")
    yield run("report", "report", NAME, "--rehearsal", "--out", folder / "report")
    yield run("power", "power", NAME, "--rehearsal")
    yield run("backup", "backup", folder / "backup.zip")
    yield run("archive create", "archive", "create", NAME, "--out", folder / "study.zip")
    yield "restore", seconds(Site(folder / "a").earmark, "restore", folder / "backup.zip")
    importing = ("archive", "import", folder / "study.zip")
    yield "archive import", seconds(Site(folder / "b").earmark, *importing)
    yield run("study open", "study", "open", NAME)


def api_calls(site):
    site.earmark("user", "add", "timer", "--admin")
    token = site.earmark("user", "token", "timer").stdout.split()[-1]
    pool = urllib3.PoolManager(headers={"Authorization": f"Bearer {token}"})

    def get(url):
        reply = pool.request("GET", url)
        assert reply.status == 200 and json.loads(reply.data) is not None, (url, reply.data)

    for path in READS:
        url = f"{site.url}/api/studies/{NAME}/{path}?rehearsal=true"
        yield f"GET …/{path}", statistics.median(seconds(get, url) for _ in range(5))


def python_calls(export):
    from earmark.analysis import Dataset
    from earmark.analysis.scores import Scoring

    loaded = []
    yield "Dataset.load", seconds(lambda: loaded.append(Dataset.load(export)))
    yield "Scoring.trials", seconds(lambda: Scoring(loaded[0]).trials)


def main(sizes):
    times = defaultdict(dict)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            site = Site(folder)
            try:
                parts = commands(site, *SIZES[size]), api_calls(site)
                for part in (*parts, python_calls(site.folder / "export")):
                    for title, taken in part:
                        times[title][size] = taken
            finally:
                site.kill()
    print(f"{'Seconds':28}" + "".join(f"{size:>10}" for size in sizes))
    for title, row in times.items():
        print(f"{title:28}" + "".join(f"{taken:10.3f}" for taken in row.values()))
    with tempfile.TemporaryDirectory() as folder:
        demo = Site(folder, command=("demo",))
        try:
            print(f"{'demo, until it answers':28}{seconds(demo.start):10.3f}")
        finally:
            demo.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    main(list(SIZES)[: 3 if parser.parse_args().large else 2])
