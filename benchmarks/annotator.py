"""How soon a 10 s trial is usable in Chromium, how much is sent, and whether memory stays flat.

    python benchmarks/annotator.py [--large]

Usable means that the picture is drawn, the audio is decoded, the controls answer and a frame has
been painted. The scenes are synthetic. `--large` does 1,000 trials in one tab, not 100.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.browser.participant import DESKTOP, Participant  # noqa: E402
from tests.site import Site  # noqa: E402

COLD_LOADS = 7
STUDY = """
name: {name}
participants_per_cell: {people}
soundscapes: {{sounds: builtin, per_cell: {trials}, duration: 10}}
steps:
  - annotate: {{visualization: {visualization}, proximity: true, order: fixed}}
"""
# Times are taken inside the page, so that the driver's own delays are no part of them.
STOPWATCH = """
window.waits = [];
let since = 0, last;
addEventListener("click", (event) => { since = event.timeStamp; }, true);
new MutationObserver(() => {
  const turn = document.querySelector('[data-screen="annotate"][aria-busy="false"]')?.dataset.turn;
  if (turn === undefined || turn === last) return;
  last = turn;
  requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""
BYTES_SENT = """() => [
  ...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource"),
].reduce((sum, entry) => sum + entry.transferSize, 0)"""


def add_study(site, name, visualization, trials, people):
    text = STUDY.format(name=name, visualization=visualization, trials=trials, people=people)
    return site.add_study(name, text)


def arrive(browser, url):
    page = browser.new_context(**DESKTOP).new_page()
    page.add_init_script(STOPWATCH)
    page.goto(url, wait_until="commit")
    page.evaluate(
        "new Promise(function look(done) { waits.length ? done() : setTimeout(look, 50, done) })"
    )
    return Participant(page)


def cold_start(browser, site, visualization):
    # One trial alone, so that the bytes are this trial's and not the next one's preload.
    url = add_study(site, visualization, visualization, trials=1, people=COLD_LOADS)
    waits, sizes = [], []
    for _ in range(COLD_LOADS):
        page = arrive(browser, url).page
        waits.append(page.evaluate("waits[0]"))
        sizes.append(page.evaluate(BYTES_SENT))
        page.context.close()
    print(
        f"Cold cache, {visualization}: usable in {median(waits):.0f} ms (median of {COLD_LOADS}, "
        f"slowest {max(waits):.0f}), {max(sizes) / 1e6:.2f} MB sent"
    )


def memory(browser, page):
    tab = page.context.new_cdp_session(page)
    tab.send("HeapProfiler.collectGarbage")
    heap = tab.send("Runtime.getHeapUsage")["usedSize"]
    counts = tab.send("Memory.getDOMCounters")
    tab.detach()
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    resident = sum(psutil.Process(process["id"]).memory_info().rss for process in processes)
    return (
        f"script heap {heap / 1e6:.1f} MB, {counts['nodes']} nodes, "
        f"{counts['jsEventListeners']} listeners, all browser processes {resident / 1e6:.0f} MB"
    )


def long_session(browser, site, trials):
    person = arrive(browser, add_study(site, "session", "spectrogram", trials + 1, people=1))
    for trial in range(1, trials + 1):
        person.mark(1, 3)
        # Label it and play it, every other time at double speed, which takes another audio path.
        for key in "1np" + "s" * (trial % 2):
            person.page.keyboard.press(key)
        person.go_on()
        if trial in (trials // 10, trials // 2, trials):
            person.at("annotate")
            print(f"After {trial} trials: {memory(browser, person.page)}")
    waits = person.page.evaluate("waits.slice(1)")
    print(
        f"From Submit to the next trial usable: median {median(waits):.0f} ms, "
        f"95th percentile {quantiles(waits, n=20)[-1]:.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    trials = 1000 if parser.parse_args().large else 100
    subprocess.run(["node", "build.js"], cwd=ROOT / "frontend", check=True)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        for visualization in ("waveform", "spectrogram", "none"):
            cold_start(browser, site, visualization)
        long_session(browser, site, trials)


if __name__ == "__main__":
    main()
