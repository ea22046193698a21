"""Machines, signals and struck objects."""

import numpy as np
from numpy.random import Generator

from earmark.soundscapes.synth.signals import (
    RATE,
    Wave,
    arranged,
    clock,
    curve,
    noise,
    resonate,
    shaped,
    struck,
    tone,
)

# Hum, prime, minor third, fifth, nominal and upper partials: (ratio, strength, share of the ring).
_BELL = [(0.5, 0.4, 1), (1, 0.7, 0.8), (1.19, 0.6, 0.6), (1.5, 0.25, 0.45), (2, 1, 0.55)]
_BELL += [(2.006, 0.35, 0.5), (2.66, 0.3, 0.3), (3.01, 0.5, 0.25), (4.1, 0.35, 0.16)]
_BELL += [(5.43, 0.25, 0.1), (6.8, 0.15, 0.06)]


def siren(rng: Generator) -> Wave:
    """A wail, a yelp or a two-tone siren."""
    time, low = clock(rng.uniform(2, 3.6)), rng.uniform(550, 750)
    style = rng.integers(3)
    pace = rng.uniform(*[(0.35, 0.6), (2.5, 4), (0.9, 1.3)][style])
    swing = -np.cos(2 * np.pi * (pace * time + rng.uniform(0, 0.2)))
    rise = 0.33 if style == 2 else rng.uniform(0.8, 1.2)
    swing = np.tanh(30 * swing) if style == 2 else swing
    hz = low * (1 + rise * (swing + 1) / 2)
    return shaped(tone(hz, [1, *rng.uniform(0.3, 1, 6) / np.arange(2, 8) ** 1.2]), 0.04, 0.08)


def horn(rng: Generator) -> Wave:
    """One to three blasts of two buzzing notes a third apart."""
    low = rng.uniform(330, 450)
    notes = (low, low * rng.uniform(1.18, 1.27))
    order = np.arange(1, 22)
    colour = (1 + 2.5 * np.exp(-(((order * low - rng.uniform(2200, 3200)) / 700) ** 2))) / order
    pieces, at, blasts = [], 0.0, rng.integers(1, 4)
    for blast in range(blasts):
        seconds = rng.uniform(0.6, 1.4) if blast == blasts - 1 else rng.uniform(0.15, 0.3)
        bend = 1 - 0.06 * np.exp(-70 * clock(seconds))
        sound = tone(notes[0] * bend, colour) + tone(notes[1] * bend, colour)
        pieces.append((at, shaped(sound, 0.012, 0.03)))
        at += seconds + rng.uniform(0.06, 0.11)
    return arranged(pieces)


def engine(rng: Generator) -> Wave:
    """Uneven firing pulses through an exhaust pipe, idling or revving."""
    length = int(rng.uniform(2, 3.6) * RATE)
    revs = curve([1, 1.03, rng.uniform(1, 2.2), rng.uniform(1.1, 1.9), 1.05], length)
    order = np.arange(1, 400)
    # One cycle fires four cylinders; the harmonics between theirs make the beat uneven.
    firing = (
        np.where(order % 4, rng.uniform(0, 0.25, len(order)), 1)
        / order**0.45
        * np.exp(-order / 110)
    )
    pulses = tone(revs * rng.uniform(6.5, 10), firing)
    rough = pulses * (1 + 0.9 * noise(rng, length))
    sound = resonate(pulses, rng.uniform(90, 160), 130)
    sound += 0.8 * resonate(rough, rng.uniform(350, 650), 400)
    sound += 0.07 * rough * np.abs(pulses)
    return shaped(sound * np.sqrt(revs), 0.05, 0.1)


def jackhammer(rng: Generator) -> Wave:
    """Fast blows of ringing steel on stone, over escaping air."""
    seconds, gap = rng.uniform(1.4, 3.2), 1 / rng.uniform(13, 22)
    steel = [(hz, rng.uniform(0.1, 0.3), 0.09) for hz in rng.uniform(1500, 6500, 6)]
    blow = struck(
        [(rng.uniform(110, 190), 1, 0.06), (rng.uniform(400, 700), 0.6, 0.04), *steel], 0.1
    )
    decay = np.exp(-110 * clock(0.1))
    blows = [
        (at + rng.uniform(0, 0.003), rng.uniform(0.7, 1) * (blow + noise(rng, len(blow)) * decay))
        for at in np.arange(0, seconds, gap)
    ]
    sound = arranged(blows)
    return shaped(sound + 0.05 * noise(rng, len(sound)), 0.001, 0.04)


def knock(rng: Generator) -> Wave:
    """Three to six raps on a wooden door."""
    low, gap = rng.uniform(105, 175), rng.uniform(0.15, 0.23)
    panel = low * np.array([1, 1.7, 2.6, 3.7, 5.2, 7.3, 10.1]) * rng.uniform(0.92, 1.08, 7)
    raps = []
    for rap in range(rng.integers(3, 7)):
        sound = struck([(hz, rng.uniform(0.5, 1), 0.2 * (low / hz) ** 0.6) for hz in panel], 0.2)
        knuckle = resonate(noise(rng, len(sound)), 1500, 1800) * np.exp(-250 * clock(0.2))
        at = rap * gap + rng.uniform(0, 0.015)
        raps.append((at, shaped(sound + 3 * knuckle, 0.001, 0.01) * rng.uniform(0.7, 1)))
    return arranged(raps)


def phone(rng: Generator) -> Wave:
    """An electronic trill, or a clapper between two small bells, in one ring or two."""
    pitch, pace, electronic = rng.uniform(900, 1500), rng.uniform(14, 22), rng.random() < 0.5
    double = rng.random() < 0.5
    time = clock(rng.uniform(0.45, 0.7) if double else rng.uniform(1.1, 2))
    if electronic:
        hz = pitch * (1.13 + 0.13 * np.sign(np.sin(2 * np.pi * pace * time)))
        ring = shaped(tone(hz, [1, 0.1, 0.4, 0.05, 0.2]), 0.005, 0.015)
    else:
        ring = np.zeros_like(time)
        for side, size in enumerate((pitch, pitch * 1.21)):
            strikes = np.exp(-1.6 * ((pace * time + side / 2) % 1))
            ring += (
                strikes * struck([(size * r, 1 / r, 600) for r in (1, 2.32, 4.25)], 2)[: len(time)]
            )
        ring = shaped(ring, 0.003, 0.12)
    return arranged([(0, ring), (len(ring) / RATE + 0.18, ring)]) if double else ring


def bell(rng: Generator) -> Wave:
    """A church bell, struck once or twice."""
    prime, ring = rng.uniform(300, 720), rng.uniform(3, 4.5)
    modes = [(prime * r, loud * rng.uniform(0.6, 1.2), ring * share) for r, loud, share in _BELL]
    stroke = shaped(struck(modes, ring * 0.42), 0.001, 0.3)
    return arranged([(0, stroke), (rng.uniform(0.6, 1), stroke)]) if rng.random() < 0.5 else stroke
