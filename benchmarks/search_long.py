"""Indexing speed, memory and round time on a long recording: 2 hours, or 20 with --large.

The recording is a 22.05 kHz FLAC file: synthetic noise that changes from room to room, with the
office sounds scattered over it, each take at a random speed and level. The targets are the knocks.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

PART_SECONDS = 600
EVENTS_PER_PART = 22
LABELS = 200


def write_recording(folder, hours):
    import soundfile as sf
    import soxr
    from search_tracks import RATE, changing_background, office_bank, unit

    rng, bank, knocks = np.random.default_rng(0), office_bank(), []
    rooms = changing_background(rng, 3 * PART_SECONDS).astype(np.float32)
    sf.write(folder / "example.wav", bank["knock"].pop(), RATE)
    with sf.SoundFile(folder / "long.flac", "w", RATE, 1, compression_level=0) as file:
        for part in range(round(hours * 3600 / PART_SECONDS)):
            audio = rooms[rng.integers(2 * PART_SECONDS * RATE) :][: PART_SECONDS * RATE].copy()
            for label in list(bank) * (EVENTS_PER_PART // len(bank)):
                clip = bank[label][rng.integers(len(bank[label]))]
                clip = soxr.resample(clip, RATE, RATE * rng.uniform(0.9, 1.1))
                at = int(rng.integers(len(audio) - len(clip)))
                audio[at : at + len(clip)] += unit(clip) * 10 ** rng.uniform(-0.3, 0.3)
                if label == "knock":
                    start = part * PART_SECONDS + at / RATE
                    knocks.append((start, start + len(clip) / RATE))
            file.write(0.01 * audio)
    (folder / "knocks.json").write_text(json.dumps(knocks))


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def index(folder):
    began, cpu = time.perf_counter(), time.process_time()
    from earmark.search import build_index

    duration = build_index(folder / "long.flac", folder / "index").duration
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    size = sum(path.stat().st_size for path in (folder / "index").iterdir())
    print(
        f"index {duration / 3600:.0f} h: {seconds:.1f} s ({cpu:.1f} s of CPU), "
        f"{duration / seconds:.0f} times real time, peak memory {peak_megabytes():.0f} MB, "
        f"{size / 2**20:.0f} MB on disk"
    )


def search(folder):
    from earmark.search import METHODS, Index, Search, listener

    knocks = json.loads((folder / "knocks.json").read_text())
    for method in METHODS:
        began = time.perf_counter()
        first = Search(Index.open(folder / "index"), folder / "example.wav", method)
        first.suggest(5)
        opened = time.perf_counter() - began
        rounds, steps, times = listener.rounds(first, knocks), [], []
        while len(steps) < LABELS:
            steps += next(rounds)
        answers = [(step.suggestion.start, step.suggestion.end) for step in steps]
        found = sum(len(step.found) for step in steps)

        began = time.perf_counter()
        resumed = Search(Index.open(folder / "index"), folder / "example.wav", method)
        for heard in answers:
            resumed.feedback(heard, listener.noticed(heard, knocks))
        resumed.suggest(5)
        restored = time.perf_counter() - began

        for _ in range(20):
            for suggestion in resumed.suggest(5):
                heard = suggestion.start, suggestion.end
                resumed.feedback(heard, listener.noticed(heard, knocks))
            began, cpu = time.perf_counter(), time.process_time()
            resumed.suggest(5)
            times.append([time.perf_counter() - began, time.process_time() - cpu])
        median, worst = 1000 * np.quantile(times, [0.5, 0.95], axis=0)
        print(
            f"{method}: round after {LABELS} to {LABELS + 100} labels {median[0]:.0f} ms, "
            f"95th percentile {worst[0]:.0f} ms ({worst[1]:.0f} ms of CPU); "
            f"first round {opened:.2f} s, resuming {restored:.2f} s; "
            f"{found} of {len(knocks)} targets in the first {LABELS} suggestions"
        )
    print(f"searching: peak memory {peak_megabytes():.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--stage", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.stage:
        stage, folder = args.stage[0], Path(args.stage[1])
        if stage == "write":
            write_recording(folder, 20 if args.large else 2)
        else:
            {"index": index, "search": search}[stage](folder)
        return
    # A process a stage, so that each one's peak memory is its own.
    with tempfile.TemporaryDirectory() as folder:
        for stage in ("write", "index", "search"):
            command = [sys.executable, __file__, "--stage", stage, folder, *sys.argv[1:]]
            subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
