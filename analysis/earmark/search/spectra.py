"""Turn samples into frames: a fine spectrum, and four quick coarse ones, every 45 ms."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE = 22050
HOP = 992
FRAME_SECONDS = HOP / RATE
FINE_BANDS = 128
QUICK_BANDS = 32
QUICK_PER_FRAME = 4
MFCC_COUNT = 13

_QUICK_WINDOW = 512
_MARGIN = HOP // 2
_LOWEST_DB = -150.0
_CODES_PER_DB = 1.5
_POWER_OF_CODE = (10 ** ((np.arange(256) / _CODES_PER_DB + _LOWEST_DB) / 10)).astype(np.float32)


class Spectra(NamedTuple):
    """Mel band powers. Frame i covers i to i + 1 times `FRAME_SECONDS`."""

    fine: Floats  # [frames, FINE_BANDS]
    quick: Floats  # [frames * QUICK_PER_FRAME, QUICK_BANDS]


def analyse(blocks: Iterable[Floats]) -> Iterator[tuple[Spectra, Floats]]:
    """Yield spectra and one waveform peak a quick frame, whatever the blocks' sizes."""
    waiting = np.zeros(0, np.float32)
    started = False
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        if len(waiting) < 3 * HOP:
            continue
        if not started:
            waiting, started = np.pad(waiting, (_MARGIN, 0), "reflect"), True
        count = len(waiting) // HOP - 1
        yield _frames(waiting[: (count + 1) * HOP])
        waiting = waiting[count * HOP :]
    if len(waiting):
        length = len(waiting) - _MARGIN * started
        padding = (_MARGIN * (not started), _MARGIN + -length % HOP)
        yield _frames(np.pad(waiting, padding, "reflect"))


def spectra_of(samples: Floats) -> Spectra:
    parts = [spectra for spectra, _ in analyse([samples])]
    return Spectra(*(np.concatenate(kind) for kind in zip(*parts, strict=True)))


def mfcc(fine: Floats) -> Floats:
    orders = np.arange(MFCC_COUNT)
    basis = np.cos(np.pi * np.outer(np.arange(FINE_BANDS) + 0.5, orders) / FINE_BANDS)
    basis *= np.sqrt(np.where(orders, 2, 1) / FINE_BANDS)
    return 10 * np.log10(fine + _POWER_OF_CODE[0]) @ basis.astype(np.float32)


def encode(power: Floats) -> NDArray[np.uint8]:
    """One byte a value, in steps of two thirds of a decibel."""
    codes = (10 * np.log10(power + _POWER_OF_CODE[0]) - _LOWEST_DB) * _CODES_PER_DB
    return np.asarray(np.clip(codes + 0.5, 0, 255), np.uint8)


def decode(codes: NDArray[np.uint8]) -> Floats:
    return _POWER_OF_CODE.take(codes)


def _frames(padded: Floats) -> tuple[Spectra, Floats]:
    count, step = len(padded) // HOP - 1, HOP // QUICK_PER_FRAME
    first = _MARGIN - (_QUICK_WINDOW - step) // 2
    long = sliding_window_view(padded, 2 * HOP)[::HOP]
    short = sliding_window_view(padded[first:], _QUICK_WINDOW)[::step][: count * QUICK_PER_FRAME]
    peaks = np.abs(padded[_MARGIN:-_MARGIN]).reshape(-1, step).max(1)
    return Spectra(_mel(long, 2048, FINE_BANDS), _mel(short, _QUICK_WINDOW, QUICK_BANDS)), peaks


def _mel(windows: Floats, size: int, bands: int) -> Floats:
    from scipy.fft import rfft  # Only new audio needs it, and it is slow to import.

    taper = np.hanning(windows.shape[1] + 1)[:-1]
    taper = (taper / np.linalg.norm(taper) / 8).astype(np.float32)
    power: Floats = np.square(np.abs(rfft(windows * taper, size)))
    return power @ _filters(size, bands)


@cache
def _filters(size: int, bands: int) -> Floats:
    """Triangles of unit sum on Slaney's mel scale: linear up to 1 kHz, logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / growth, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    hz = np.fft.rfftfreq(size, 1 / RATE)
    weights = np.stack([np.interp(hz, edges[b : b + 3], [0, 1, 0]) for b in range(bands)], axis=1)
    return np.asarray(weights / weights.sum(0), np.float32)
