"""Finer pictures for a zoomed view. At level n a sound is cut into 2**n tiles of equal length."""

import math
from dataclasses import replace
from pathlib import Path

from earmark.audio.picture_style import Style
lazy from earmark.audio import pictures
lazy from earmark.audio.frames import frames_of
lazy from earmark.base.blas import one_blas_thread

COLUMNS = 1280
# Bounds the work of one request. A longer view keeps the whole sound's picture.
MOST_FRAMES = 1 << 22
# Zooming goes on until a view is no longer than this, and to 16 times at least.
AUDIBLE_VIEW_SECONDS, ULTRASOUND_VIEW_SECONDS, FEWEST_LEVELS = 0.7, 0.08, 4
_WINDOWS_A_TILE = 64
_FEWEST_BINS = 32


def levels(duration: float, style: Style, whole_columns: int) -> range:
    """Those that are finer than the whole sound's picture, and cheap enough to draw."""
    finer = math.floor(math.log2(whole_columns / COLUMNS)) + 1
    cheap = math.ceil(math.log2(duration * style.rate / MOST_FRAMES))
    shortest = ULTRASOUND_VIEW_SECONDS if style.shows_ultrasound else AUDIBLE_VIEW_SECONDS
    deepest = max(FEWEST_LEVELS, math.ceil(math.log2(duration / shortest)))
    return range(max(1, finer, cheap), deepest + 1)


def shortest_window(style: Style) -> int:
    """In samples. One that the study set stays as it is, and a narrow range keeps its rows."""
    window = style.window
    bins_a_sample = (min(style.axis.high_hz, style.rate / 2) - style.axis.low_hz) / style.rate
    for _ in range(0 if style.is_window_fixed else 2):
        if bins_a_sample * window / 2 >= _FEWEST_BINS:
            window //= 2
    return window


def spectrogram_tile(sound: Path, whole: Path, style: Style, level: int, index: int) -> bytes:
    """In the colours of `whole`. More columns alone would show a smoother blur, and no more."""
    with frames_of(sound) as frames, one_blas_thread():
        span = _span(len(frames), level, index)
        window, shortest = style.window, max(shortest_window(style), style.window >> level // 2)
        while window > shortest and window * _WINDOWS_A_TILE > span[1] - span[0]:
            window //= 2
        finer = replace(style, window=window)
        values = pictures.shown_values(frames, finer, (COLUMNS, pictures.HEIGHT), span)
    if not style.pcen:
        # Noise has power in proportion to the window, and should keep its colour.
        values *= style.window / window
    return pictures.paint(values, style=style, levels=pictures.levels_of(whole))


def waveform_tile(sound: Path, level: int, index: int) -> bytes:
    with frames_of(sound) as frames:
        return pictures.peaks_json(frames, COLUMNS, _span(len(frames), level, index))


def _span(frames: int, level: int, index: int) -> tuple[float, float]:
    return frames * index / 2**level, frames * (index + 1) / 2**level
