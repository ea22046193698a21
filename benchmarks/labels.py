"""A trial with 500 described labels beside one with 10: how soon it is usable, and what it costs.

    python benchmarks/labels.py

Times are measured as in annotator.py. The scenes and the labels are synthetic.
"""

import random
import string
import subprocess
import tempfile
import time
from statistics import median

import psutil
import urllib3
from annotator import BYTES_SENT, COLD_LOADS, CONTROL, ROOT, Site, chromium

from earmark.simulation.client import Client, Tally
from earmark.soundscapes.synth import RECIPES

TRIALS = 20
SAVERS = 25
STUDY = """
name: {name}
participants_per_cell: {people}
labels: {labels}
soundscapes: {{sounds: builtin, per_cell: {trials}, duration: 10}}
steps: [annotate]
"""


def table():
    """Ten groups of five groups, with definitions of 20 words that do not compress well."""
    rng = random.Random(0)

    def words(count):
        return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(count))

    names = [*RECIPES, *(words(2) for _ in range(500 - len(RECIPES)))]
    rows = [f"{name},a{n // 50} > b{n // 10},{words(20)}" for n, name in enumerate(names)]
    return "\n".join(["label,group,definition", *rows])


def add_study(site, size, trials, people):
    name, labels = f"labels-{size}-{trials}", "labels.csv" if size == 500 else "[]"
    text = STUDY.format(name=name, people=people, labels=labels, trials=trials)
    return name, site.add_study(name, text, {"labels.csv": table()})


def cold_start(browser, url):
    with browser.tab(url, private=True):
        return browser.evaluate("shown(1)"), browser.evaluate(BYTES_SENT)


def next_trials(browser, url):
    with browser.tab(url, private=False):
        browser.evaluate("shown(1)")
        for trial in range(1, TRIALS):
            time.sleep(0.3)
            for _ in range(2):  # The first only warns that nothing is marked.
                browser.press("Enter", CONTROL)
            yield browser.evaluate(f"shown({trial + 1})")


def saves(site, name):
    """The server's seconds of CPU for one person's answers."""
    server = psutil.Process(site.process.pid)
    family = [server, *server.children(recursive=True)]
    client = Client(urllib3.PoolManager(), site.url, Tally())
    answer = {"regions": [{"onset": 1, "offset": 2, "label": "dog"}]}
    state = client.join(name, {})
    before = sum(sum(process.cpu_times()[:2]) for process in family)
    while state["status"] == "active":
        state = client.answer(state["turn"], answer, 5, [])
    return sum(sum(process.cpu_times()[:2]) for process in family) - before


def main():
    subprocess.run(["node", "build.js"], cwd=ROOT / "frontend", check=True)
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, chromium() as browser:
        sizes = (10, 500)
        single = {size: add_study(site, size, 1, COLD_LOADS)[1] for size in sizes}
        long = {size: add_study(site, size, TRIALS, SAVERS + 1) for size in sizes}
        # The two take turns, so that a busy machine slows both alike.
        loads = [[cold_start(browser, single[size]) for size in sizes] for _ in range(COLD_LOADS)]
        cpu = [[saves(site, long[size][0]) for size in sizes] for _ in range(SAVERS)][5:]
        for index, size in enumerate(sizes):
            waits, sent = zip(*(pair[index] for pair in loads), strict=True)
            a_save = 1000 * sum(pair[index] for pair in cpu) / (len(cpu) * TRIALS)
            following = median(next_trials(browser, long[size][1]))
            print(
                f"{size} labels: usable in {median(waits):.0f} ms from a cold cache, with "
                f"{max(sent) / 1e6:.2f} MB sent; the next in "
                f"{following:.0f} ms; {a_save:.2f} ms of CPU a save"
            )


if __name__ == "__main__":
    main()
