"""Scoring and the whole report against sed_eval, on the 5,400 Seeing Sound trials.

--large adds ten copies of the data, each with people and scenes of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared/data/seeing-sound"


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - wall, time.process_time() - cpu


def scoring():
    """Times of Earmark and sed_eval, each from regions in memory to segment and event scores."""
    import sed_eval

    from earmark.analysis import Dataset
    from earmark.analysis.scores import Scoring

    data = Dataset.load(DATA)

    def lists(table, key):
        named = table.rename(columns={"label": "event_label"})
        columns = ["onset", "offset", "event_label"]
        return {name: rows[columns].to_dict("records") for name, rows in named.groupby(key)}

    truth, answers = lists(data.events, "stimulus"), lists(data.regions, "trial")

    def peer():
        segments = sed_eval.sound_event.SegmentBasedMetrics(data.labels, time_resolution=0.1)
        events = sed_eval.sound_event.EventBasedMetrics(data.labels, percentage_of_length=0.2)
        for trial, stimulus in enumerate(data.analysed["stimulus"]):
            for metrics in (segments, events):
                metrics.evaluate(truth[stimulus], answers.get(trial, []))
        return [m.overall_f_measure()["f_measure"] for m in (segments, events)]

    fresh = data.replace()
    ours = timed(lambda: Scoring(fresh).by().loc[0, ["segment_f", "event_f"]].tolist())
    theirs = timed(peer)
    for name, (scores, wall, cpu) in (("Earmark", ours), ("sed_eval", theirs)):
        print(f"{name} scoring: {wall:.3f} s ({cpu:.3f} s CPU), F {scores[0]:.4f}, {scores[1]:.4f}")
    print(f"  {theirs[1] / ours[1]:.0f} times as fast ({theirs[2] / ours[2]:.0f} by CPU)")
    return theirs[1:]


def command(source):
    """Wall seconds, CPU seconds and peak MB (of its larger process) of `earmark report`."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        arguments = [sys.executable, "-m", "earmark.cli", "report", source, "--out", out]
        child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    if status:
        sys.exit(f"earmark report {source} failed")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return wall, usage.ru_utime + usage.ru_stime, peak


def copy_ten_times(folder):
    for path in DATA.glob("annotations/*.jams"):
        document = json.loads(path.read_text())
        for copy in range(10):
            for annotation in document["annotations"][1:]:
                annotation["annotation_metadata"]["annotator"]["participant_id"] += 1000
            (folder / f"{path.stem}-{copy}.jams").write_text(json.dumps(document))
            (folder / f"{path.stem}-{copy}.wav").symlink_to(DATA / f"audio/{path.stem}.wav")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    large = parser.parse_args().large
    # The commands run first: a child's peak memory starts from its parent's.
    wall, cpu, peak = min(command(DATA) for _ in range(3))
    print(f"earmark report, best of 3: {wall:.2f} s ({cpu:.2f} s CPU), {peak:.0f} MB")
    if large:
        with tempfile.TemporaryDirectory() as folder:
            copy_ten_times(Path(folder))
            more, more_cpu, peak = command(folder)
        print(f"Ten times the data: {more:.2f} s ({more_cpu:.2f} s CPU), {peak:.0f} MB")
        print(f"  {more / wall:.1f} times as long ({more_cpu / cpu:.1f} by CPU)")
    peer_wall, peer_cpu = scoring()
    print(
        f"The command takes {wall / peer_wall:.2f} of sed_eval's time ({cpu / peer_cpu:.2f} by CPU)"
    )


if __name__ == "__main__":
    main()
