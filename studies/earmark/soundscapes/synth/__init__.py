"""The built-in sound bank. Every take is synthesized, the same each time."""

import zlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark.audio.encode import to_pcm16
from earmark.soundscapes.synth import machine_sounds, voiced_sounds
from earmark.soundscapes.synth.signals import RATE as RATE

TAKES = 24
RECIPES = {
    "bell": machine_sounds.bell,
    "birdsong": voiced_sounds.birdsong,
    "dog": voiced_sounds.dog,
    "engine": machine_sounds.engine,
    "horn": machine_sounds.horn,
    "jackhammer": machine_sounds.jackhammer,
    "knock": machine_sounds.knock,
    "phone": machine_sounds.phone,
    "siren": machine_sounds.siren,
    "speech": voiced_sounds.speech,
}


@cache
def take(label: str, number: int) -> NDArray[np.int16]:
    sound = RECIPES[label](np.random.default_rng([zlib.crc32(label.encode()), number]))
    return to_pcm16(sound * (0.7 / np.abs(sound).max()))
