"""Waveform peaks and spectrogram images, drawn from the samples that are played.

A sound is [frames] or [frames, channels]. Channels are combined as magnitudes, never as samples,
so a sound in antiphase shows.
"""

import io
import json
import math
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from scipy.fft import rfft
lazy import matplotlib

from earmark.audio import pcen
from earmark.audio.frames import Frames
from earmark.audio.frequency_axis import FrequencyAxis
from earmark.audio.picture_style import AUDIBLE_TOP_HZ, RANGE_DB, Style

HEIGHT = 320
# Lightness rises steadily from night blue to pale yellow, so no two levels differ by hue alone.
_COLOURS = ("040414", "231151", "5f187f", "982d80", "d3436e", "f8765c", "febb81", "fcfdbf")
_BLOCK_FRAMES = 1 << 18
_PCEN_HOP_SECONDS = 0.025
# The running level has forgotten what is further back than this.
_PCEN_MEMORY_SECONDS = 10 * pcen.TIME_CONSTANT
# Steady noise is not stretched over every colour.
_LEAST_PCEN_DEPTH = 2

Sound = NDArray[Any] | Frames
Span = tuple[float, float]
"""A start and a stop, in frames."""
Values = NDArray[np.float32]


class Levels(NamedTuple):
    """What the colours cover: from `top` down by `depth`, in decibels or else in PCEN's units."""

    top: float
    depth: float


def peaks(sound: Sound, count: int, span: Span | None = None) -> Values:
    """The largest magnitude in each of `count` equal bins."""
    if not len(sound):
        return np.zeros(count, np.float32)
    start, stop = map(round, span or (0, len(sound)))
    edges = start + np.arange(count + 1) * (stop - start) // count
    batch = max(1, count * _BLOCK_FRAMES // max(1, stop - start))
    parts = []
    for first in range(0, count, batch):
        own = edges[first : first + batch + 1]
        magnitudes = np.abs(_channels(sound, own[0], max(own[-1], own[-2] + 1)))
        parts.append(np.maximum.reduceat(magnitudes, own[:-1] - own[0], axis=1).max(axis=0))
    return np.concatenate(parts)


def peaks_json(sound: Sound, count: int, span: Span | None = None) -> bytes:
    rounded = peaks(sound, count, span).astype(float).round(4)
    return json.dumps(rounded.tolist(), separators=(",", ":")).encode()


def spectrogram(
    sound: Sound, rate: int, width: int = 1600, height: int = HEIGHT, style: Style | None = None
) -> bytes:
    """A WebP image whose columns divide the sound evenly, with low frequencies at the bottom."""
    style = style or Style.of(rate)
    values = shown_values(sound, style, (width, height), (0, len(sound)))
    # Rows above half the rate are blank, and are no noise floor.
    rows = max(1, int(np.sum(_row_hertz(style.axis, height) <= rate / 2)))
    return paint(values, style=style, levels=_levels(values[:, :rows], style))


def band_powers(sound: Sound, rate: int, width: int, height: int) -> Values:
    """[width, height] powers, on the usual axis for this rate."""
    return shown_values(sound, Style.of(rate), (width, height), (0, len(sound)))


def shown_values(sound: Sound, style: Style, shape: tuple[int, int], span: Span) -> Values:
    """The powers of a span, or their PCEN. `shape` is (width, height)."""
    powers = _powers(sound, style, shape, span, np.max)
    if not style.pcen:
        return powers
    return pcen.normalised(np.sqrt(powers), _running_levels(sound, style, shape, span))


def paint(
    values: Values, format: str = "WEBP", style: Style | None = None, levels: Levels | None = None
) -> bytes:
    """The image of `shown_values`. It carries its levels, so that a zoomed part can match it."""
    levels = levels or _levels(values, style)
    below_top = values - levels.top if style and style.pcen else _decibels(values, levels.top)
    shades = below_top * (255 / levels.depth) + 255
    image = Image.fromarray(shades.clip(0, 255).astype(np.uint8).T[::-1].copy())
    image.putpalette(_palette(style.colour_map if style else None))
    notes = Image.Exif()
    notes[ExifTags.Base.ImageDescription] = json.dumps(levels._asdict())
    out = io.BytesIO()
    image.convert("RGB").save(out, format, quality=70, method=0, exif=notes)
    return out.getvalue()


def levels_of(image: Path) -> Levels:
    with Image.open(image) as opened:
        return Levels(**json.loads(opened.getexif()[ExifTags.Base.ImageDescription]))


def _channels(sound: Sound, start: int, stop: int) -> Values:
    """[channels, frames], silent before the sound begins and after it ends."""
    part = np.atleast_2d(sound[max(start, 0) : stop].T).astype(np.float32, copy=False)
    before = max(-start, 0)
    after = stop - start - before - part.shape[1]
    return np.pad(part, [(0, 0), (before, after)]) if before or after else part


def _powers(
    sound: Sound, style: Style, shape: tuple[int, int], span: Span, pool: Callable[..., Any]
) -> Values:
    """Every sample counts, however wide a column is: `pool` makes one value of its windows."""
    (width, height), size = shape, style.window
    step = (span[1] - span[0]) / width
    repeats = max(1, int(np.ceil(step / size)))
    centres = (span[0] + (np.arange(width * repeats) + 0.5) * step / repeats).astype(np.intp)
    if style.pcen and len(sound) > size:
        # A window over either end would hold a click, which PCEN makes the brightest thing.
        centres = centres.clip(size // 2, len(sound) - size // 2)
    window = np.hanning(size).astype(np.float32)
    weights = _bands(style.axis, style.rate, size, height)
    batch = max(1, _BLOCK_FRAMES // size // repeats) * repeats
    columns = []
    for first in range(0, len(centres), batch):
        own = centres[first : first + batch]
        channels = _channels(sound, own[0] - size // 2, own[-1] + size // 2)
        frames = np.lib.stride_tricks.sliding_window_view(channels, size, axis=1)[:, own - own[0]]
        frames *= window
        parts = np.square(rfft(frames, overwrite_x=True).view(np.float32))
        squares = reduce(np.add, parts[..., ::2] + parts[..., 1::2])
        columns.append(pool((squares @ weights).reshape(-1, repeats, height), axis=1))
    powers: Values = np.concatenate(columns) / len(channels)
    return powers


def _running_levels(sound: Sound, style: Style, shape: tuple[int, int], span: Span) -> Values:
    """PCEN's level under each column. Its steps fall at the same moments at any zoom."""
    (width, height), (start, stop) = shape, span
    hop = max(round(style.rate * _PCEN_HOP_SECONDS), style.window // 2)
    first = max(0, int((start - _PCEN_MEMORY_SECONDS * style.rate) / hop))
    end = min(stop + pcen.TIME_CONSTANT * style.rate, len(sound))
    steps = np.arange(first, math.ceil(end / hop))
    known = (first * hop, (first + len(steps)) * hop)
    means = _powers(sound, style, (len(steps), height), known, np.mean)
    levels = pcen.smoothed(np.sqrt(means), hop / style.rate)
    at = (start + (np.arange(width) + 0.5) * (stop - start) / width) / hop - 0.5
    return np.stack([np.interp(at, steps, band) for band in levels.T], axis=1, dtype=np.float32)


def _levels(values: Values, style: Style | None) -> Levels:
    """From the loudest point down to the noise floor, unless the style says how far."""
    top = max(float(values.max()), 1e-9)
    if style and style.dynamic_range_db:
        return Levels(top, style.dynamic_range_db)
    sampled = np.sort(values[::7], axis=None)
    floor = sampled[len(sampled) // 20 :][:1]
    if style and style.pcen:
        # The few sharpest onsets would leave all else dark.
        depth = max(float(sampled[len(sampled) * 995 // 1000] - floor[0]), _LEAST_PCEN_DEPTH)
        return Levels(float(floor[0]) + depth, depth)
    return Levels(top, min(max(-float(_decibels(floor, top)[0]), RANGE_DB[0]), RANGE_DB[1]))


def _decibels(powers: Values, top: float) -> Values:
    return 10 * np.log10(powers / top + np.float32(1e-12))


@lru_cache(maxsize=16)
def _row_hertz(axis: FrequencyAxis, height: int) -> NDArray[np.float64]:
    return np.array([axis.hertz_at((row + 0.5) / height) for row in range(height)])


@lru_cache(maxsize=16)
def _bands(axis: FrequencyAxis, rate: int, size: int, height: int) -> Values:
    """Triangles from FFT bins to rows, each at least a bin wide so that no row is empty."""
    centres = _row_hertz(axis, height)
    widths = np.maximum(np.gradient(centres), rate / size)
    hz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    weights = np.maximum(0, 1 - np.abs(hz - centres) / widths)
    # A tilt of 3 dB an octave keeps low rumble from hiding everything above it.
    tilt = np.where(centres <= rate / 2, np.minimum(centres, AUDIBLE_TOP_HZ) + 100, 0)
    tilted: Values = (weights / np.maximum(weights.sum(axis=0), 1e-9) * tilt).astype("f4")
    return tilted


@cache
def _palette(colour_map: str | None) -> bytes:
    if colour_map:
        colours = matplotlib.colormaps[colour_map](np.linspace(0, 1, 256), bytes=True)
        return np.asarray(colours)[:, :3].tobytes()
    stops = np.array([list(bytes.fromhex(colour)) for colour in _COLOURS])
    at = np.linspace(0, len(stops) - 1, 256)
    channels = [np.interp(at, np.arange(len(stops)), channel) for channel in stops.T]
    return np.stack(channels, axis=1).round().astype(np.uint8).tobytes()
