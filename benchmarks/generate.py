"""`earmark generate` beside Scaper 1.6.5, each as one whole command, on the office sounds.

Scaper gets the same number of scenes, events in each, SNRs, background and reverb. It steers
nothing, and makes no ESLR, tables or page. Run .ci/scaper-peer first.

--large adds ten times the scenes and a 20-hour track, and needs 7 GB of disk.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SOUNDS = ROOT.parent / "shared/data/office-sounds"
PEER = ROOT / ".peers/scaper/bin/python"
EARMARK = [sys.executable, "-m", "earmark.cli"]
SCAPER = """
import collections, csv, sys, warnings
import scaper

sounds, ours, out = sys.argv[1:]
warnings.simplefilter("ignore")
counts = collections.Counter(row["stimulus"] for row in csv.DictReader(open(ours + "/events.csv")))
sc = scaper.Scaper(10, sounds, ours + "/sources/background", random_state=0)
sc.ref_db = -45
any_one = ("choose", [])
sc.add_background(any_one, any_one, ("uniform", 0, 20))
for name, count in counts.items():
    sc.reset_fg_event_spec()
    for _ in range(count):
        sc.add_event(any_one, any_one, ("const", 0), ("uniform", 0, 9), ("const", 4),
                     ("uniform", 3, 9), None, None)
    sc.generate(f"{out}/{name}.wav", f"{out}/{name}.jams", reverb=0.2)
"""
TRACK = """
name: track
participants_per_cell: 1
soundscapes: {per_cell: 1, duration: %d, events_per_class: %d, max_polyphony: 1, snr: -6}
steps: [annotate]
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s, {self.cpu:6.1f} s of CPU, {self.megabytes:4.0f} MB"


def run(*command: object) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def main(folder: Path, large: bool) -> None:
    out = folder / "out"

    def generate(title: str, study: Path, *options: object) -> Cost:
        shutil.rmtree(out, ignore_errors=True)
        cost = run(*EARMARK, "generate", study, "--out", out, *options)
        print(f"{title:40}{cost}", flush=True)
        return cost

    run(*EARMARK, "init", "seeing-sound", folder / "study")
    template, track = folder / "study/study.yaml", folder / "track.yaml"
    generate("The template, 60 built-in scenes", template)
    ours = generate("600 office scenes", template, "--sounds", SOUNDS, "--per-cell", 100)
    if PEER.exists():
        (folder / "peer").mkdir()
        theirs = run(PEER, "-c", SCAPER, SOUNDS, out, folder / "peer")
        shutil.rmtree(folder / "peer")
        print(f"{'600 office scenes, Scaper 1.6.5':40}{theirs}")
        print(
            f"Earmark is {theirs.seconds / ours.seconds:.1f} times as fast "
            f"({theirs.cpu / ours.cpu:.1f} by CPU time)."
        )
    else:
        print("Scaper 1.6.5 was not timed: run .ci/scaper-peer.")
    track.write_text(TRACK % (720, 18))
    generate("A 12-minute track", track, "--sounds", SOUNDS)
    if large:
        generate("6,000 office scenes", template, "--sounds", SOUNDS, "--per-cell", 1000)
        track.write_text(TRACK % (72000, 1800))
        generate("A 20-hour track", track, "--sounds", SOUNDS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().large)
