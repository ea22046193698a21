"""A long recording in the search tool: time to open, the tab's memory, and a round over HTTP.

The recording is synthetic: the office sounds, placed at random over noise. It lasts 2 hours, or
20 with --large, which needs about 5 GB of disk.
"""

import argparse
import re
import resource
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile
import urllib3
from playwright.sync_api import sync_playwright
from scipy.signal import lfilter

from earmark.audio import decode

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from tests.site import Site  # noqa: E402

RATE = 22050
TARGET = "knock"
LABELS, ROUNDS, OPENINGS = 200, 40, 5
OPENING = "{:.2f} s ({:.2f} s of the browser's CPU), {:.0f} MB above a blank tab"
INDEX = """
from pathlib import Path
from earmark.tasks.search.local import open_search
files = (Path({folder!r}, name) for name in ("long.wav", "example.wav"))
open_search(*files, label="example", method="earmark", resume=True, progress=lambda *_: None)
"""
USABLE = """() => document.querySelectorAll('.search [data-drawn="true"]').length === 2
    && document.querySelector(".search-suggestions li") && performance.now()"""


def write_recording(folder, hours):
    """Eight sounds a minute at 6 dB under the noise. Gives the targets' spans."""
    rng = np.random.default_rng(0)
    files = sorted((ROOT.parent / "shared/data/office-sounds").glob("*/*.wav"))
    clips = [(file.parent.name, decode.read(file, RATE)[0][: 6 * RATE]) for file in files]
    clips = [(label, 0.01 * clip / clip.std()) for label, clip in clips]
    noise = lfilter([1], [1, -0.95], rng.standard_normal(600 * RATE)).astype("f4")
    noise *= 0.02 / noise.std()
    _, example = clips.pop(next(n for n, (label, _) in enumerate(clips) if label == TARGET))
    soundfile.write(folder / "example.wav", example + noise[: len(example)], RATE)
    targets = []
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 1, "PCM_16") as file:
        for minute in range(hours * 60):
            block = noise[rng.integers(540 * RATE) :][: 60 * RATE].copy()
            for slot in range(8):
                label, clip = clips[rng.integers(len(clips))]
                start = int((7.5 * slot + rng.random()) * RATE)
                block[start : start + len(clip)] += clip
                if label == TARGET:
                    onset = 60 * minute + start / RATE
                    targets.append((onset, onset + len(clip) / RATE))
            file.write(block)
    return targets


def megabytes(processes):
    """Shared pages are divided among the processes that share them."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 1e6


def open_in_browser(playwright, url):
    """Seconds and CPU seconds until all is drawn, and after some use the MB above a blank tab."""
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    devtools = browser.new_browser_cdp_session()

    def processes():
        return devtools.send("SystemInfo.getProcessInfo")["processInfo"]

    def memory():
        return megabytes(psutil.Process(process["id"]) for process in processes())

    def cpu():
        return sum(process["cpuTime"] for process in processes())

    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.wait_for_timeout(3000)  # the browser's own pages are still loading at first
    blank, idle = memory(), cpu()
    page.goto(url, wait_until="commit")
    seconds = page.wait_for_function(USABLE).json_value() / 1000
    work = cpu() - idle
    # Hear suggestions, zoom out to the whole recording, then listen on from two other places.
    for key in ["Space", "ArrowDown", "ArrowDown", *"-" * 14, "Home", "Space", "Shift+ArrowRight"]:
        page.keyboard.press(key)
        page.wait_for_timeout(50 if key == "-" else 500)
    above = memory() - blank
    browser.close()
    return seconds, work, above


def answer_rounds(api, targets, processes):
    """Seconds and CPU seconds of each round after `LABELS`, saving the last answers included."""

    def clocks():
        return np.array([time.perf_counter(), sum(sum(p.cpu_times()[:2]) for p in processes)])

    http, labels, waits = urllib3.PoolManager(), [], []
    for number in range(1, LABELS // 5 + ROUNDS + 1):
        began = clocks()
        assert http.request("POST", f"{api}labels/", json={"labels": labels}).status == 200
        suggestions = http.request("PUT", f"{api}rounds/{number}/").json()["suggestions"]
        waits.append(clocks() - began)
        labels = []
        for s in suggestions:
            hits = [t for t in targets if min(t[1], s["end"]) - max(t[0], s["start"]) > 0.2]
            onset, offset = hits[0] if hits else (s["onset"], s["offset"])
            labels.append(
                {"key": secrets.token_hex(8), "region": s["id"], "onset": onset, "offset": offset}
                | {"verdict": "target" if hits else "other"}
            )
    return np.array(waits[-ROUNDS:])


def index(site, folder, hours):
    """What `earmark search` does before it serves, which may outlast a test site's patience."""
    site.earmark("study", "list")
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    site.earmark("shell", "-c", INDEX.format(folder=str(folder)))
    after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - began
    cpu = sum(after[:2]) - sum(before[:2])
    peak = after.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"indexing, storing and the first round: {seconds:.1f} s ({cpu:.1f} s of CPU), ", end="")
    print(f"{hours * 3600 / seconds:.0f} times real time, at most {peak:.0f} MB")


def measure(site, playwright, targets):
    url = re.search(r"http://\S+", site.log.read_text())[0]
    print("first opening:", OPENING.format(*open_in_browser(playwright, url)))
    server = psutil.Process(site.process.pid)
    processes = [server, *server.children(recursive=True)]
    waits, work = answer_rounds(url.replace("/search/", "/api/searches/"), targets, processes).T
    print(f"a round, with {LABELS} to {LABELS + 5 * ROUNDS} labels given:")
    for name, times in (("waited", waits), ("server's CPU", work)):
        median, p95 = np.percentile(times, [50, 95]) * 1000
        print(f"  {name}: median {median:.0f} ms, 95th percentile {p95:.0f} ms")
    openings = [open_in_browser(playwright, url) for _ in range(OPENINGS)]
    print(f"with those labels, median of {OPENINGS}:", OPENING.format(*np.median(openings, axis=0)))
    print(f"  at most {max(above for *_, above in openings):.0f} MB")
    print(f"server: {megabytes(processes):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="20 hours instead of 2")
    hours = 20 if parser.parse_args().large else 2
    subprocess.run(["node", "build.js"], cwd=ROOT / "frontend", check=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        targets = write_recording(folder, hours)
        print(f"{hours} hours, {len(targets)} targets")
        command = ("search", folder / "long.wav", "--example", folder / "example.wav")
        site = Site(folder, command=(*command, "--no-browser"))
        index(site, folder, hours)
        with site, sync_playwright() as playwright:
            measure(site, playwright, targets)


if __name__ == "__main__":
    main()
