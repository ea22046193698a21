"""Tracks that try a search method where it may break. All but the office sounds are synthetic."""

import sys
from pathlib import Path

import numpy as np
import soundfile as sf
import soxr
from scipy.signal import fftconvolve

from earmark.audio import decode
from earmark.soundscapes import synth

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "tools"))
import search_bench as bench  # noqa: E402

RATE = bench.RATE


def unit(samples):
    return samples / bench.rms(samples)


def filtered(samples, gain):
    hz = np.maximum(np.fft.rfftfreq(len(samples), 1 / RATE), 20)
    return np.fft.irfft(np.fft.rfft(samples) * gain(hz), len(samples))


def band(rng, seconds, centre, octaves):
    noise = rng.standard_normal(int(seconds * RATE))
    return unit(filtered(noise, lambda hz: 1 / (1 + (np.log2(hz / centre) / octaves * 2) ** 4)))


def colour(rng, seconds, slope):
    return unit(filtered(rng.standard_normal(int(seconds * RATE)), lambda hz: hz**slope))


def clock(seconds):
    return np.arange(int(seconds * RATE)) / RATE


def harmonics(pitch, count, slope=-1.0):
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    return unit(sum(k**slope * np.sin(k * phase) for k in range(1, count + 1)))


def wander(rng, seconds, every):
    knots = np.arange(0, seconds + every, every)
    return np.interp(clock(seconds), knots, rng.standard_normal(len(knots)))


def faded(samples, seconds=0.1):
    ramp = np.minimum(np.arange(len(samples)) / (seconds * RATE), 1)
    return samples * ramp * ramp[::-1]


def steady_bank(rng, shortest=2, longest=6, count=13):
    def near(value):
        return value * 2 ** rng.uniform(-0.3, 0.3)

    def drops(s):
        clicks = rng.standard_normal(int(s * RATE)) * (rng.random(int(s * RATE)) < near(0.004))
        return fftconvolve(clicks, band(rng, 0.004, near(3000), 3), "same")

    makers = {
        "hiss": lambda s: band(rng, s, near(6000), 1.5),
        "rumble": lambda s: band(rng, s, near(120), 2),
        "vent": lambda s: band(rng, s, near(800), 2),
        "rush": lambda s: colour(rng, s, rng.uniform(-0.6, -0.3)),
        "rain": drops,
        "fan": lambda s: band(rng, s, near(600), 3) * (1 + 0.6 * np.sin(near(80) * clock(s))),
        "motor": lambda s: band(rng, s, near(1500), 3) + harmonics(near(200) + 0 * clock(s), 6) / 2,
    }
    return {
        label: [faded(make(rng.uniform(shortest, longest))) for _ in range(count)]
        for label, make in makers.items()
    }


def short_bank(rng):
    def near(value):
        return value * 2 ** rng.uniform(-0.25, 0.25)

    makers = {
        "tick": lambda s: band(rng, s, near(5000), 1.5) * np.exp(-5 * clock(s) / s),
        "tap": lambda s: band(rng, s, near(1200), 2) * np.exp(-5 * clock(s) / s),
        "thud": lambda s: band(rng, s, near(200), 2) * np.exp(-3 * clock(s) / s),
        "pip": lambda s: faded(harmonics(near(2000) + 0 * clock(s), 1), 0.005),
        "rise": lambda s: faded(harmonics(near(2000) * 2 ** (clock(s) / s), 2), 0.005),
        "fall": lambda s: faded(harmonics(near(4000) / 2 ** (clock(s) / s), 2), 0.005),
        "yip": lambda s: faded(harmonics(near(600) * (1 - clock(s)), 8), 0.01),
    }
    return {k: [make(rng.uniform(0.04, 0.15)) for _ in range(19)] for k, make in makers.items()}


def office_bank():
    folders = sorted(d for d in (SHARED / "data/office-sounds").iterdir() if d.is_dir())
    return {d.name: [decode.read(f, RATE)[0] for f in sorted(d.glob("*.wav"))] for d in folders}


def builtin_bank():
    def clip(label, number):
        return soxr.resample(synth.take(label, number).astype(float), synth.RATE, RATE)

    return {label: [clip(label, n) for n in range(synth.TAKES)] for label in synth.RECIPES}


def variants_bank(rng):
    """Each class is two unrelated sounds, and the example shows only one of them."""
    kinds = [*office_bank().values()]
    pairs = rng.permutation(len(kinds))[:10].reshape(5, 2)
    return {f"pair {i}": kinds[a] + kinds[b] for i, (a, b) in enumerate(pairs)}


def changing_background(rng, seconds):
    """Rooms of different colour and level, some with hum or gusts, for 30 to 120 s each."""
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        length = int(rng.integers(30, 120))
        room = colour(rng, length, rng.uniform(-1.1, -0.5))
        if rng.random() < 0.4:
            room += 0.4 * harmonics(rng.uniform(50, 150) + 0 * clock(length), 12)
        if rng.random() < 0.4:
            room += 0.4 * band(rng, length, 400, 3) * np.exp(0.5 * wander(rng, length, 3))
        parts.append(unit(room) * 10 ** (rng.uniform(-6, 6) / 20))
    return np.concatenate(parts)[: seconds * RATE]


def other_microphone(rng, clip):
    """Another frequency response, room and gain, and almost no noise."""
    knots, db = np.log([20, 150, 400, 1000, 2500, 6000, 11025]), rng.normal(0, 5, 7)
    db[[0, -1]] -= 20
    echo = rng.standard_normal(int(0.3 * RATE)) * np.exp(-clock(0.3) * 23) * 0.03
    echo[0] = 1
    clip = filtered(
        fftconvolve(clip, echo), lambda hz: 10 ** (np.interp(np.log(hz), knots, db) / 20)
    )
    clip = unit(clip) + 0.01 * rng.standard_normal(len(clip))
    return clip / np.abs(clip).max() * 10 ** rng.uniform(-2, 0)


def mix(name, bank, background, rng, folder, per_class=18, snr=(-6, -6), microphone=None, burst=1):
    """Like the office track, over any background; `burst` events come in a row."""
    seconds, audio = len(background) / RATE, background.copy()
    recording, tasks = folder / f"{name}.wav", []
    for label, clips in sorted(bank.items()):
        order = rng.permutation(len(clips))[: per_class + 1]
        example, *placed = (unit(clips[i]) * 10 ** (rng.uniform(*snr) / 20) for i in order)
        events = []
        for clip in placed:
            length = len(clip) / RATE
            start = rng.uniform(0, seconds - length - 0.01)
            if len(events) % burst:
                start = min(events[-1].end + rng.uniform(0.1, 0.5), seconds - length - 0.01)
            while any(e.start - 0.1 - length < start < e.end + 0.1 for e in events):
                start = rng.uniform(0, seconds - length - 0.01)
            audio[int(start * RATE) :][: len(clip)] += clip
            events.append(bench.Region(start, start + length))
        room = background[rng.integers(len(background) - len(example)) :][: len(example)]
        query = folder / f"{name}-{label}.wav"
        sf.write(query, microphone(rng, example) if microphone else 0.02 * (example + room), RATE)
        tasks.append(bench.Task(label, recording, query, events, seconds))
    sf.write(recording, 0.02 * audio, RATE, "FLOAT")
    return tasks


def track(kind, seed, folder):
    rng = np.random.default_rng(seed)
    name = f"{kind}-{seed}"
    match kind:
        case "office":
            return bench.office_track(seed, folder)
        case "street":
            return bench.street_track(seed, folder)
        case "steady":
            return mix(name, steady_bank(rng), colour(rng, 720, -0.5), rng, folder, 10, (-6, 3))
        case "variants":
            return mix(name, variants_bank(rng), colour(rng, 720, -0.8), rng, folder, 24, (-6, 3))
        case "changing":
            return mix(name, office_bank(), changing_background(rng, 720), rng, folder, 12, (-3, 3))
        case "microphone":
            room = colour(rng, 720, -0.7)
            return mix(name, office_bank(), room, rng, folder, 12, (-6, 6), other_microphone)
        case "short":
            return mix(name, short_bank(rng), colour(rng, 720, -0.5), rng, folder, 18, (-6, 6))
        case "long":
            bank = steady_bank(rng, 12, 40, 5)
            return mix(name, bank, colour(rng, 1800, -0.5), rng, folder, 4, (-3, 6))
        case "minutes":
            bank = dict(list(steady_bank(rng, 70, 150, 4).items())[1::2])
            return mix(name, bank, colour(rng, 3600, -0.5), rng, folder, 3, (-3, 6))
        case "gain":
            tasks = mix(name, office_bank(), colour(rng, 720, -0.9), rng, folder, 12, (-9, 0))
            for task in tasks:
                gain = 10 ** (rng.choice([-25, -12, 12, 25]) / 20)
                sf.write(task.example, sf.read(task.example)[0] * gain, RATE, "FLOAT")
            return tasks
        case "bursts":
            return mix(name, short_bank(rng), colour(rng, 720, -0.5), rng, folder, 18, burst=3)
        case "many":
            bank = {k: clips * 5 for k, clips in list(office_bank().items())[seed % 3 :: 3]}
            return mix(name, bank, colour(rng, 1200, -0.6), rng, folder, 80, (-12, 0))
        case "few":
            return mix(name, office_bank(), colour(rng, 720, -0.6), rng, folder, 4, (-12, 0))
        case "builtin":
            return mix(name, builtin_bank(), colour(rng, 720, -1), rng, folder, 12, (-12, -3))
    raise ValueError(kind)


KINDS = [
    "office",
    "street",
    "steady",
    "variants",
    "changing",
    "microphone",
    "short",
    "long",
    "minutes",
    "gain",
    "bursts",
    "builtin",
    "many",
    "few",
]
