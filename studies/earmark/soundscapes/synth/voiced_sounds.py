"""Voices: a talker without words, a dog and a songbird."""

import numpy as np
from numpy.random import Generator

from earmark.soundscapes.synth.signals import (
    RATE,
    Wave,
    arranged,
    curve,
    noise,
    resonate,
    shaped,
    tone,
)

# The first three formants, in Hz, of the vowels in "father", "bed", "see", "saw", "boot", "cup".
_VOWELS = np.array(
    [
        [730, 1090, 2440],
        [530, 1840, 2480],
        [290, 2250, 2950],
        [570, 840, 2410],
        [320, 870, 2240],
        [640, 1190, 2390],
    ]
)
_THROAT = 1 / np.arange(1, 60) ** 0.9


def _through(source: Wave, formants: Wave, width: float) -> Wave:
    first, second, third = (resonate(source, hz, width + hz / 40) for hz in formants)
    sound: Wave = first - 0.9 * second + 0.6 * third
    return sound


def speech(rng: Generator) -> Wave:
    """A phrase of nonsense syllables: hissed or popped consonants and gliding vowels."""
    pitch = rng.uniform(95, 230)
    vowels = _VOWELS * (0.9 + pitch / 850)
    pieces, at, seconds = [], 0.0, rng.uniform(1.1, 2.6)
    while at < seconds:
        if rng.random() < 0.55:
            lasting, hz = [(0.08, 6000), (0.07, 3200), (0.025, 1800), (0.025, 4000)][
                rng.integers(4)
            ]
            hiss = resonate(noise(rng, int(lasting * RATE)), hz, 1500)
            pieces.append((at, shaped(0.12 * hiss, lasting / 4, lasting / 2)))
            at += lasting * 0.8
        length = int(rng.uniform(0.11, 0.26) * RATE)
        melody = pitch * (1.12 - 0.25 * at / seconds) * rng.uniform(0.9, 1.15)
        source = tone(curve(melody * rng.uniform(0.94, 1.06, 3), length), _THROAT)
        source += 0.03 * noise(rng, length)
        start, end = (_through(source, vowel, 60) for vowel in rng.choice(vowels, 2))
        sound = start + (end - start) * curve([0, 0.1, 0.9, 1], length) + 0.08 * source
        pieces.append((at, shaped(sound * rng.uniform(0.6, 1), 0.025, 0.05)))
        at += length / RATE + rng.choice([-0.02, -0.01, 0.02, 0.06])
    return arranged(pieces)


def dog(rng: Generator) -> Wave:
    """Two to five hoarse barks, each leaping up in pitch and falling away."""
    size = rng.uniform(0.75, 1.4)
    mouth = np.array([650, 1350, 2500]) * size**0.7
    pieces, at = [], 0.0
    for _ in range(rng.integers(2, 6)):
        length = int(rng.uniform(0.17, 0.24) / size**0.5 * RATE)
        leap = curve(np.array([0.6, 1, 1.02, 0.9, 0.7, 0.5]) * rng.uniform(400, 470) * size, length)
        hoarse = curve(rng.uniform(-1, 1, length // 90), length)
        source = tone(leap * (1 + 0.09 * hoarse), _THROAT) * (1 + 0.5 * hoarse)
        sound = _through(source + 0.5 * noise(rng, length), mouth * rng.uniform(0.95, 1.05), 260)
        loudness = curve([0.4, 1, 0.9, 0.55, 0.25, 0.08, 0], length)
        pieces.append((at, shaped(np.tanh(2 * sound) * loudness, 0.006, 0.01)))
        at += length / RATE + rng.uniform(0.06, 0.16)
    return arranged(pieces)


def birdsong(rng: Generator) -> Wave:
    """Runs of one repeated chirp after another: slow whistles and fast trills."""
    pitch = rng.uniform(2600, 4600)
    pieces, at, seconds = [], 0.0, rng.uniform(1.1, 2.6)
    while at < seconds:
        lasting = rng.choice([0.04, 0.06, 0.1, 0.18]) * rng.uniform(0.85, 1.2)
        contour = curve(pitch * rng.uniform(0.7, 1.45, rng.integers(2, 5)), int(lasting * RATE))
        for _ in range(max(2, int(rng.uniform(0.25, 0.45) / lasting))):
            chirp = tone(contour * rng.uniform(0.98, 1.02), [1, 0.08]) * rng.uniform(0.6, 1)
            pieces.append((at, shaped(chirp, lasting / 4, lasting / 3)))
            at += lasting * 1.35
        at += rng.uniform(0.02, 0.08)
    return arranged(pieces)
