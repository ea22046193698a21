"""Between hertz and height in a spectrogram. frontend/src/timeline/frequency.ts does the same."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Scale = Literal["mel", "linear", "log"]

# From hertz to a measure that rises evenly with height, and back.
_WARPS: dict[Scale, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "mel": (lambda hz: math.log1p(hz / 700), lambda mel: 700 * math.expm1(mel)),
    "linear": (float, float),
    "log": (lambda hz: math.log(hz) if hz > 0 else -math.inf, math.exp),
}
_OCTAVES_HZ = (16, 32, 63, *(125 * 2**octave for octave in range(11)))
_LOWEST_TICK = 0.09
_FEWEST_TICKS, _MOST_TICKS = 4, 7


@dataclass(frozen=True)
class FrequencyAxis:
    low_hz: float
    high_hz: float
    scale: Scale

    def share_of(self, hertz: float) -> float:
        """0 at the bottom edge and 1 at the top, and beyond those outside the range."""
        warp, _ = _WARPS[self.scale]
        return (warp(hertz) - warp(self.low_hz)) / (warp(self.high_hz) - warp(self.low_hz))

    def hertz_at(self, share: float) -> float:
        warp, unwarp = _WARPS[self.scale]
        return unwarp(warp(self.low_hz) + share * (warp(self.high_hz) - warp(self.low_hz)))

    def ticks(self) -> list[tuple[float, float]]:
        """(Hz, share): octaves, or round numbers where the axis is linear or nearly so."""
        octaves: list[float] = [
            hz for hz in _OCTAVES_HZ if self.share_of(hz) > _LOWEST_TICK and hz < 0.9 * self.high_hz
        ]
        is_even = self.scale == "linear" or len(octaves) < _FEWEST_TICKS
        chosen = self._round_numbers() if is_even else octaves
        return [(hz, round(self.share_of(hz), 4)) for hz in chosen]

    def _round_numbers(self) -> list[float]:
        least = (self.high_hz - self.low_hz) / _MOST_TICKS
        unit = 10 ** math.floor(math.log10(least))
        step = next(times * unit for times in (1, 2, 5, 10) if times * unit >= least)
        numbers = range(int(self.low_hz / step), int(self.high_hz / step) + 1)
        return [round(n * step, 6) for n in numbers if 0.04 < self.share_of(n * step) < 0.96]


def hertz_text(value: float) -> str:
    return f"{value:g} Hz" if value < 1000 else f"{value / 1000:g} kHz"
