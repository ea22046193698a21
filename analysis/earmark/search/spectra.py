"""Turn samples into frames: a fine spectrum, and four quick coarse ones, every 45 ms."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
lazy import librosa
lazy from scipy.fft import dct, rfft

Floats = NDArray[np.float32]
Codes = NDArray[np.uint8]

RATE = 22050
HOP = 992
FRAME_SECONDS = HOP / RATE
FINE_BANDS = 128
QUICK_BANDS = 32
QUICK_PER_FRAME = 4
MEL_BANDS = 128
MFCC_COUNT = 13

_FINE_SIZE = 2048
_QUICK_WINDOW = 512
_KNEE_HZ = 400  # Below mel's 1 kHz: thumps and engines differ mostly in the lowest octaves.
_BATCH_SAMPLES = 2**16  # Small enough to stay in the processor's cache.
_MARGIN = HOP // 2
_LOWEST_DB = -150.0
_CODES_PER_DB = 1.5
_POWER_OF_CODE = (10 ** ((np.arange(256) / _CODES_PER_DB + _LOWEST_DB) / 10)).astype(np.float32)


class Spectra(NamedTuple):
    """Band powers. Frame i covers i to i + 1 times `FRAME_SECONDS`."""

    fine: Floats  # [frames, FINE_BANDS]
    quick: Floats  # [frames * QUICK_PER_FRAME, QUICK_BANDS]

    def cut(self, first: int, last: int) -> Spectra:
        quick = self.quick[first * QUICK_PER_FRAME : last * QUICK_PER_FRAME]
        return Spectra(self.fine[first:last], quick)


class Frames(NamedTuple):
    spectra: Spectra
    mfcc: Floats  # [frames, MFCC_COUNT]
    peaks: Floats  # The largest magnitude in each quick frame.


class Filters(NamedTuple):
    """Each is [FFT bins, bands], and a band's weights sum to 1."""

    fine: Floats
    quick: Floats
    mel: Floats


@cache
def mel_filters() -> Filters:
    def bank(bands: int, size: int, rate: float, htk: bool) -> Floats:
        # Asking librosa for this norm would set off seconds of compiling.
        weights = librosa.filters.mel(sr=rate, n_fft=size, n_mels=bands, htk=htk)
        return np.ascontiguousarray(weights.T / weights.sum(axis=1))

    scaled = RATE * 700 / _KNEE_HZ  # HTK's mel scale has its knee at 700 Hz.
    return Filters(
        bank(FINE_BANDS, _FINE_SIZE, scaled, htk=True),
        bank(QUICK_BANDS, _QUICK_WINDOW, scaled, htk=True),
        bank(MEL_BANDS, _FINE_SIZE, RATE, htk=False),
    )


def analyse(blocks: Iterable[Floats], filters: Filters) -> Iterator[Frames]:
    """Frame a stream. The result does not depend on the sizes of its blocks."""
    waiting = np.zeros(0, np.float32)
    started = False
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        if len(waiting) < 3 * HOP:
            continue
        if not started:
            waiting, started = np.pad(waiting, (_MARGIN, 0), "reflect"), True
        count = len(waiting) // HOP - 1
        yield _frames(waiting[: (count + 1) * HOP], filters)
        waiting = waiting[count * HOP :]
    if len(waiting):
        length = len(waiting) - _MARGIN * started
        padding = (_MARGIN * (not started), _MARGIN + -length % HOP)
        yield _frames(np.pad(waiting, padding, "reflect"), filters)


def frames_of(samples: Floats, filters: Filters) -> Frames:
    spectra, mfccs, peaks = zip(*analyse([samples], filters), strict=True)
    return Frames(joined(spectra), np.concatenate(mfccs), np.concatenate(peaks))


def joined(parts: Iterable[Spectra]) -> Spectra:
    return Spectra(*(np.concatenate(kind) for kind in zip(*parts, strict=True)))


def pooled(rows: Floats, size: int) -> Floats:
    """The mean of each `size` rows; the last row fills out the last group."""
    if missing := -len(rows) % size:
        rows = np.concatenate([rows, np.repeat(rows[-1:], missing, axis=0)])
    return np.full(size, 1 / size, np.float32) @ rows.reshape(-1, size, rows.shape[1])


def encode(power: Floats) -> Codes:
    """One byte a value, in steps of two thirds of a decibel."""
    codes = (10 * np.log10(power + _POWER_OF_CODE[0]) - _LOWEST_DB) * _CODES_PER_DB
    return np.asarray(np.clip(codes + 0.5, 0, 255), np.uint8)


def decode(codes: Codes) -> Floats:
    return _POWER_OF_CODE.take(codes)


def _frames(padded: Floats, filters: Filters) -> Frames:
    count, step = len(padded) // HOP - 1, HOP // QUICK_PER_FRAME
    first = _MARGIN - (_QUICK_WINDOW - step) // 2
    long = _power(sliding_window_view(padded, 2 * HOP)[::HOP], _FINE_SIZE)
    windows = sliding_window_view(padded[first:], _QUICK_WINDOW)[::step]
    short = _power(windows[: count * QUICK_PER_FRAME], _QUICK_WINDOW)
    peaks = np.abs(padded[_MARGIN:-_MARGIN]).reshape(-1, step).max(1)
    return Frames(
        Spectra(long @ filters.fine, short @ filters.quick), _mfcc(long @ filters.mel), peaks
    )


def _mfcc(mel_power: Floats) -> Floats:
    """As `librosa.feature.mfcc`, whose first import compiles for many seconds."""
    decibels = 10 * np.log10(mel_power + _POWER_OF_CODE[0])
    return np.asarray(dct(decibels, norm="ortho")[:, :MFCC_COUNT])


def _power(windows: Floats, size: int) -> Floats:
    taper = np.hanning(windows.shape[1] + 1)[:-1]
    # Scaled so that a full-scale tone stays within the range of `encode`.
    taper = (taper / np.linalg.norm(taper) / 8).astype(np.float32)
    power = np.empty((len(windows), size // 2 + 1), np.float32)
    batch = np.zeros((_BATCH_SAMPLES // size, size), np.float32)
    for first in range(0, len(windows), len(batch)):
        part = windows[first : first + len(batch)]
        np.multiply(part, taper, out=batch[: len(part), : len(taper)])
        np.abs(rfft(batch[: len(part)]), out=power[first : first + len(part)])
    return np.square(power, out=power)
