"""Small synthetic recordings whose events are known."""

import numpy as np
import soundfile as sf

RATE = 22050


def sound(kind, rng, rate=RATE):
    seconds = 2.5 if kind == "hiss" else rng.uniform(0.5, 0.8)
    time = np.arange(int(seconds * rate)) / rate
    pitch = rng.uniform(0.9, 1.1)
    wave = {
        "chirp": np.sin(2 * np.pi * pitch * (900 * time + 900 * time**2)),
        "buzz": np.sign(np.sin(2 * np.pi * pitch * 140 * time)) * 0.7,
        "trill": np.sin(2 * np.pi * pitch * 3000 * time) * (np.sin(2 * np.pi * 18 * time) > 0),
        "hiss": rng.standard_normal(len(time)) * 0.4,
    }[kind]
    return wave * np.minimum(1, np.minimum(time, time[::-1]) / 0.01) * rng.uniform(0.05, 0.1)


def scene(seconds=100, rate=RATE, noise=0.01, seed=0):
    """Four kinds of event in turn, one every 4 s. Returns the samples and the events by kind."""
    rng = np.random.default_rng(seed)
    audio = noise * np.random.default_rng(seed + 1).standard_normal(seconds * rate)
    events = {"chirp": [], "buzz": [], "trill": [], "hiss": []}
    for i, slot in enumerate(range(2, seconds - 4, 4)):
        kind = list(events)[i % 4]
        events[kind].append(place(audio, sound(kind, rng, rate), slot + rng.random(), rate))
    return audio, events


def place(audio, clip, start, rate=RATE):
    audio[int(start * rate) :][: len(clip)] += clip
    return start, start + len(clip) / rate


def save(path, audio, rate=RATE):
    sf.write(path, audio, rate)
    return path


def example(path, kind, noise=0.01, gain=1.0):
    rng = np.random.default_rng(99)
    clip = sound(kind, rng)
    sf.write(path, gain * (clip + noise * rng.standard_normal(len(clip))), RATE, "FLOAT")
    return path
