"""The built-in sound bank. Every take is synthesized, the same each time."""

import zlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark.audio.encode import to_pcm16
from earmark.soundscapes.synth import creatures, things
from earmark.soundscapes.synth.parts import RATE as RATE

TAKES = 24
RECIPES = {
    "bell": things.bell,
    "birdsong": creatures.birdsong,
    "dog": creatures.dog,
    "engine": things.engine,
    "horn": things.horn,
    "jackhammer": things.jackhammer,
    "knock": things.knock,
    "phone": things.phone,
    "siren": things.siren,
    "speech": creatures.speech,
}


@cache
def take(label: str, number: int) -> NDArray[np.int16]:
    sound = RECIPES[label](np.random.default_rng([zlib.crc32(label.encode()), number]))
    return to_pcm16(sound * (0.7 / np.abs(sound).max()))
