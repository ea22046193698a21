"""A synthetic recording whose targets are known: chirps, among hums, over noise."""

import io

import numpy as np
import soundfile

RATE = 16000
TARGETS = [(onset, onset + 0.8) for onset in (5.0, 19.0, 33.5, 47.0, 62.0, 78.5)]
HUMS = (11, 26, 40, 55, 70, 85)


def chirp(rate=RATE):
    time = np.arange(round(0.8 * rate)) / rate
    return 0.3 * np.sin(2 * np.pi * (1500 + 600 * time) * time) * np.sin(np.pi * time / 0.8) ** 0.3


def noise(seconds, rate=RATE, seed=0):
    return np.random.default_rng(seed).normal(0, 0.01, round(seconds * rate))


def track(rate=RATE):
    samples = noise(90, rate)
    hum = 0.2 * np.sin(2 * np.pi * 220 * np.arange(rate) / rate) * np.hanning(rate)
    sounds = [*((onset, chirp(rate)) for onset, _ in TARGETS), *((onset, hum) for onset in HUMS)]
    for onset, sound in sounds:
        samples[round(onset * rate) :][: len(sound)] += sound
    return samples


def example():
    return chirp() + noise(0.8, seed=1)


def encoded(samples, rate=RATE, format="WAV"):
    out = io.BytesIO()
    soundfile.write(out, samples, rate, format=format)
    return out.getvalue()


def target_in(start, end):
    return next((t for t in TARGETS if min(end, t[1]) - max(start, t[0]) >= 0.2), None)
