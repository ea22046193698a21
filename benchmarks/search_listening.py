"""Listening, stopping and boundaries of both search methods, with a simulated listener.

By default the shared benchmark's two tracks at seed 0. `--large` adds seeds 1 and 2, and
`--kinds all` the tracks of search_tracks.py. Figures do not depend on the machine.
"""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np
from search_tracks import KINDS, track

from earmark.search import Search, listener

COLUMNS = {
    "floor": "the targets themselves, at 1 s or more each",
    "ised 80%": "share of the track heard with the paper's method, to find 80% of the targets",
    "ised all": "and to find all",
    "80%": "the same two with Earmark's method",
    "all": "",
    "recall": "share of the targets found when stopping is first advised",
    "heard": "share of the track heard by then",
    "in range": "rounds up to then whose range held the number of targets left",
    "overlap": "intersection over union of fitted and true boundaries",
}


def shares(curve, task):
    curve = curve + [task.seconds] * (len(task.events) - len(curve))
    most = curve[math.ceil(0.8 * len(curve)) - 1]
    return min(most / task.seconds, 1), min(curve[-1] / task.seconds, 1)


def measure(task):
    total, search = len(task.events), Search(task.recording, task.example)
    curve, overlaps, in_range, stopped = [], [], [], None
    for steps in listener.rounds(search, task.events):
        for step in steps:
            for event in step.found:
                shared = event.overlap(step.suggestion.event)
                overlaps.append(shared / (event.length + step.suggestion.event.length - shared))
                curve.append(step.heard)
        if not stopped:
            outlook = search.outlook()
            if outlook.remaining is not None:
                in_range.append(outlook.low <= total - len(curve) <= outlook.high)
            if outlook.stop:
                stopped = len(curve) / total, steps[-1].heard / task.seconds
        if stopped and len(curve) == total:
            break
    paper = listener.oracle_curve(Search(task.recording, task.example, "ised"), task.events)
    floor = sum(max(end - start, 1) for start, end in task.events) / task.seconds
    figures = *shares(paper, task), *shares(curve, task), *stopped
    return floor, *figures, np.mean(in_range), np.mean(overlaps)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:10}{meaning}" for name, meaning in COLUMNS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--kinds", nargs="+", default=KINDS[:2], choices=[*KINDS, "all"])
    args = parser.parse_args()
    print(" " * 18 + "".join(f"{name:>10}" for name in COLUMNS))
    for kind in KINDS if "all" in args.kinds else args.kinds:
        rows, labels = [], []
        for seed in range(3 if args.large else 1):
            with tempfile.TemporaryDirectory() as folder:
                for task in track(kind, seed, Path(folder)):
                    rows.append(measure(task))
                    labels.append(task.label)
        groups = {kind: rows}
        if kind == "office":
            groups["  knock and speech"] = np.array(rows)[np.isin(labels, ["knock", "speech"])]
        for name, group in groups.items():
            print(f"{name:18}" + "".join(f"{x:10.1%}" for x in np.mean(group, axis=0)), flush=True)


if __name__ == "__main__":
    main()
