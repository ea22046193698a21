"""Small studies and banks, and measures worked out apart from Earmark's own code."""

import math

import numpy as np
import pandas as pd
import pyloudnorm
import soundfile
import yaml

from earmark.design import load_study

RATE = 16000
TEMPLATE = {
    "max_polyphony": {"low": 1, "mid": 2, "high": [3, 4]},
    "gini_polyphony": {"concentrated": [0.5, 1], "spread": [0, 0.5]},
}


def study(folder, between=None, *, seed=1, steps=("annotate",), recordings=None, **soundscapes):
    section = {"recordings": recordings} if recordings else {"soundscapes": soundscapes}
    soundscapes.setdefault("sample_rate", RATE)
    soundscapes.setdefault("per_cell", 3)
    text = {"name": "test", "seed": seed, "participants_per_cell": 1, "steps": list(steps)}
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(text | section | {"between": between or {}}, sort_keys=False))
    return load_study(path)


def tone(seconds=1.0, hz=440, rate=RATE):
    return 0.3 * np.sin(2 * np.pi * hz * np.arange(int(seconds * rate)) / rate)


def write(path, samples=None, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tone() if samples is None else samples, rate, **options)
    return path


def make_bank(folder, classes=3, clips=3, seconds=1.0):
    for number in range(classes):
        for take in range(clips):
            samples = tone(seconds, 300 * (number + 1) + 7 * take)
            write(folder / "bank" / f"class{number}" / f"{take}.wav", samples)
    return "bank"


def tables(out):
    return pd.read_csv(out / "stimuli.csv"), pd.read_csv(out / "events.csv")


def contents(out):
    return {p.relative_to(out): p.read_bytes() for p in out.rglob("*") if p.is_file()}


def complexity(spans, duration):
    """Max polyphony and Gini, by sampling every 10 ms and sorting."""
    times = (np.arange(round(duration * 100)) + 0.5) / 100
    counts = np.sort(sum((onset <= times) & (times < offset) for onset, offset in spans))
    n = len(counts)
    return counts.max(), ((2 * np.arange(1, n + 1) - n - 1) * counts).sum() / (n * counts.sum())


def lufs(samples, rate):
    tiled = np.tile(samples, math.ceil(0.5 * rate / len(samples)))
    return pyloudnorm.Meter(rate).integrated_loudness(tiled)
