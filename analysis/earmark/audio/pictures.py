"""Waveform peaks and spectrogram images, drawn from the samples that are played."""

import io
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.fft import rfft

HIGHEST_HZ = 16000
RANGE_DB = (35, 70)
_TICKS_HZ = (250, 500, 1000, 2000, 4000, 8000)
# Lightness rises steadily from night blue to pale yellow, so no two levels differ by hue alone.
_COLOURS = ("040414", "231151", "5f187f", "982d80", "d3436e", "f8765c", "febb81", "fcfdbf")


def peaks(samples: NDArray[Any], count: int) -> NDArray[np.float32]:
    """The largest magnitude in each of `count` equal bins."""
    if not len(samples):
        return np.zeros(count, np.float32)
    starts = np.arange(count) * len(samples) // count
    return np.maximum.reduceat(np.abs(samples), starts).astype(np.float32)


def frequency_ticks(rate: int) -> list[tuple[int, float]]:
    """(Hz, share of the spectrogram's height from its bottom edge)."""
    top = _top(rate)
    return [(hz, round(float(_mel(hz) / _mel(top)), 4)) for hz in _TICKS_HZ if hz < 0.9 * top]


def spectrogram(samples: NDArray[Any], rate: int, width: int = 1600, height: int = 320) -> bytes:
    """A WebP image whose columns divide the sound evenly, with low frequencies at the bottom."""
    return paint(band_powers(samples, rate, width, height))


def band_powers(samples: NDArray[Any], rate: int, width: int, height: int) -> NDArray[np.float32]:
    """[width, height] powers on a mel axis. Every sample counts, however wide a column is."""
    size = 1 << round(np.log2(rate * 0.023))
    step = len(samples) / width
    repeats = max(1, int(np.ceil(step / size)))
    centres = ((np.arange(width * repeats) + 0.5) * step / repeats).astype(np.intp)
    padded = np.pad(samples.astype(np.float32, copy=False), size // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, size)
    window = np.hanning(size).astype(np.float32)
    batch = max(1, 64 // repeats) * repeats
    columns = []
    for start in range(0, len(centres), batch):
        chosen = frames[centres[start : start + batch]]
        chosen *= window
        squares = np.square(rfft(chosen, overwrite_x=True).view(np.float32))
        bands = (squares[:, ::2] + squares[:, 1::2]) @ _bands(rate, size, height)
        columns.append(bands.reshape(-1, repeats, height).max(axis=1))
    powers: NDArray[np.float32] = np.concatenate(columns)
    return powers


def paint(powers: NDArray[np.float32], format: str = "WEBP") -> bytes:
    """The image of `band_powers`, from its loudest point down to its noise floor."""
    shares = powers / max(float(powers.max()), 1e-9)
    decibels = 10 * np.log10(shares + np.float32(1e-12))
    sampled = np.sort(decibels[::7], axis=None)
    depth = min(max(-float(sampled[len(sampled) // 20]), RANGE_DB[0]), RANGE_DB[1])
    levels = decibels * (255 / depth) + 255
    image = Image.fromarray(levels.clip(0, 255).astype(np.uint8).T[::-1].copy())
    image.putpalette(_palette())
    out = io.BytesIO()
    image.convert("RGB").save(out, format, quality=70, method=0)
    return out.getvalue()


def _top(rate: int) -> float:
    return min(rate / 2, HIGHEST_HZ)


def _mel(hz: Any) -> Any:
    return np.log1p(hz / 700)


@cache
def _bands(rate: int, size: int, height: int) -> NDArray[np.float32]:
    """Triangles from FFT bins to rows, each at least a bin wide so that no row is empty."""
    centres = 700 * np.expm1((np.arange(height) + 0.5) / height * _mel(_top(rate)))
    widths = np.maximum(np.gradient(centres), rate / size)
    hz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    weights = np.maximum(0, 1 - np.abs(hz - centres) / widths)
    # A tilt of 3 dB an octave keeps low rumble from hiding everything above it.
    tilted: NDArray[np.float32] = (weights / weights.sum(axis=0) * (centres + 100)).astype("f4")
    return tilted


@cache
def _palette() -> bytes:
    stops = np.array([list(bytes.fromhex(colour)) for colour in _COLOURS])
    at = np.linspace(0, len(stops) - 1, 256)
    channels = [np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]
    return np.stack(channels, axis=1).round().astype(np.uint8).tobytes()
