"""How soon each kind of 10 s trial is usable, how much is sent, and whether memory stays flat.

    python benchmarks/annotator.py [--large]

Usable means that the picture is drawn, the audio is decoded, the controls answer and a frame has
been painted. The scenes are synthetic. `--large` does 200 trials in one tab, not 100.

Chromium is driven through its bare debugging pipe: Playwright has it keep a copy of every download,
which would pass for a leak.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.site import Site  # noqa: E402

COLD_LOADS = 5
STUDY = """
name: {name}
participants_per_cell: {people}
soundscapes: {{sounds: builtin, per_cell: {trials}, duration: 10}}
steps: [{step}]
"""
MARK = ["m", "End", "m", "1"]
# Each kind of trial: its step, and the keys that answer it.
KINDS = {
    "waveform": ("annotate: {visualization: waveform}", MARK),
    "spectrogram": ("annotate", MARK),
    "none": ("annotate: {visualization: none}", MARK),
    "boxes": ("annotate: {boxes: true, prelabels: {shifts: 0.3}}", []),
    "tag": ("tag", ["1"]),
    "rate": ("rate: {questions: [{id: a, type: likert, text: Nice, required: false}]}", []),
}
# Times are taken inside the page, from the navigation's start or from the last key pressed.
STOPWATCH = """
window.waits = [];
let since = 0, last;
addEventListener("keydown", (event) => { since = event.timeStamp; }, true);
new MutationObserver(() => {
  const turn = document.querySelector('[data-turn][aria-busy="false"]')?.dataset.turn;
  if (turn === undefined || turn === last) return;
  last = turn;
  requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
window.shown = async (count) => {
  for (let looks = 0; waits.length < count; looks++) {
    if (looks > 600) throw new Error(`The page is stuck at: ${document.body.innerText}`);
    await new Promise((done) => setTimeout(done, 50));
  }
  return waits.at(-1);
};
"""
BYTES_SENT = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
CONTROL = 2
WINDOW = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
FLAGS = (
    "--headless --remote-debugging-pipe --no-sandbox --no-first-run --disable-gpu "
    "--disable-background-networking --disable-component-update --disable-extensions "
    "--disable-renderer-backgrounding --no-startup-window"
)


class Browser:
    def __init__(self, process):
        self.process, self.unread, self.calls, self.session = process, b"", 0, {}

    @contextmanager
    def tab(self, url, private):
        """A private tab begins with an empty cache, but holds its cache in memory."""
        place = self.send("Target.createBrowserContext") if private else {}
        target = self.send("Target.createTarget", url="about:blank", **place)
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Page.enable")
        self.send("Emulation.setDeviceMetricsOverride", **WINDOW)
        self.send("Page.addScriptToEvaluateOnNewDocument", source=STOPWATCH)
        time.sleep(1)  # Opening the window is no part of the page's time.
        self.send("Page.navigate", url=url)
        yield
        self.session = {}
        self.send("Target.closeTarget", **target)

    def send(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                self.unread += self.process.stdout.read(1 << 16) or sys.exit("Chromium stopped.")
            line, self.unread = self.unread.split(b"\0", 1)
            if (reply := json.loads(line)).get("id") == self.calls:
                return reply["result"]

    def evaluate(self, script):
        done = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in done:
            sys.exit(done["result"]["description"])
        return done["result"]["value"]

    def press(self, key, modifiers=0):
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)

    def memory(self):
        self.send("HeapProfiler.collectGarbage")
        heap = self.send("Runtime.getHeapUsage")["usedSize"]
        counts = self.send("Memory.getDOMCounters")
        time.sleep(0.5)
        family = [self.process, *self.process.children(recursive=True)]
        own = sum(process.memory_full_info().uss for process in family)
        pages = [process for process in family if "--type=renderer" in " ".join(process.cmdline())]
        rendering = sum(process.memory_full_info().uss for process in pages)
        return (
            f"script heap {heap / 1e6:.1f} MB, {counts['nodes']} nodes, "
            f"{counts['jsEventListeners']} listeners; "
            f"renderers {rendering / 1e6:.0f} MB, whole browser {own / 1e6:.0f} MB (USS)"
        )


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = shlex.join([program, f"--user-data-dir={profile}"])
        # Chromium takes commands on descriptor 3 and answers on 4.
        line = f"exec {command} {FLAGS} 3<&0 4>&1 </dev/null >/dev/null 2>&1"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with psutil.Popen(line, shell=True, **pipes) as process:
            try:
                yield Browser(process)
            finally:
                process.terminate()


def add_study(site, name, step, trials, people):
    text = STUDY.format(name=name, step=step, trials=trials, people=people)
    return site.add_study(name, text)


def cold_start(browser, site, kind):
    step, keys = KINDS[kind]
    # One trial alone, so that the bytes are this trial's and not the next one's preload.
    url = add_study(site, kind, step, trials=1, people=COLD_LOADS)
    waits, sizes, later = [], [], []
    for _ in range(COLD_LOADS):
        with browser.tab(url, private=True):
            waits.append(browser.evaluate("shown(1)"))
            sizes.append(browser.evaluate(BYTES_SENT))
    url = add_study(site, f"next-{kind}", step, trials=10, people=1)
    with browser.tab(url, private=True):
        browser.evaluate("shown(1)")
        for trial in range(2, 11):
            for key in keys:
                browser.press(key)
            time.sleep(0.3)
            browser.press("Enter", CONTROL)
            later.append(browser.evaluate(f"shown({trial})"))
    print(
        f"Cold cache, {kind}: usable in {median(waits):.0f} ms (median of {COLD_LOADS}, "
        f"slowest {max(waits):.0f}), {max(sizes) / 1e6:.2f} MB sent; "
        f"the next trial in {median(later):.0f} ms"
    )


def long_session(browser, site, trials):
    waits = []
    url = add_study(site, "session", "annotate: {proximity: true}", trials + 1, people=1)
    with browser.tab(url, private=False):
        browser.evaluate("shown(1)")
        for trial in range(1, trials + 1):
            # Mark, label and play a sound, every other time at 2×, which takes another audio path.
            for key in ["m", "End", "m", "1", "n", *"s" * (trial % 2), "p"]:
                browser.press(key)
            time.sleep(0.2)
            browser.press("Enter", CONTROL)
            waits.append(browser.evaluate(f"shown({trial + 1})"))
            if trial in (trials // 10, trials // 2, trials):
                print(f"After {trial} trials: {browser.memory()}")
    print(
        f"From Submit to the next trial usable: median {median(waits):.0f} ms, "
        f"95th percentile {quantiles(waits, n=20)[-1]:.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    trials = 200 if parser.parse_args().large else 100
    subprocess.run(["node", "build.js"], cwd=ROOT / "frontend", check=True)
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, chromium() as browser:
        for kind in KINDS:
            cold_start(browser, site, kind)
        long_session(browser, site, trials)


if __name__ == "__main__":
    main()
