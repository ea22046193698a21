"""How one recording's spectrogram is drawn, with every default filled in. Needs no NumPy."""

import math
from dataclasses import dataclass
from typing import Self

from earmark.audio.frequency_axis import FrequencyAxis, Scale
from earmark.base import EarmarkError

# Higher rates are used only for ultrasound, so there even a clip without any is drawn whole.
HIGHEST_AUDIO_RATE = 192_000
AUDIBLE_TOP_HZ = 16_000
AUDIBLE_WINDOW_SECONDS = 0.023
# A picture that reaches above this is of ultrasound, whatever was found in its recording.
ULTRASOUND_HZ = 24_000
# Short enough for a bat's call, and in samples no longer than the picture's rows can use.
ULTRASOUND_WINDOW_SECONDS, ULTRASOUND_WINDOW = 0.0025, 512
LOG_LOW_HZ = 50
WINDOW_SAMPLES = (16, 16_384)
# The least and the most that the colours cover, where the noise floor decides.
RANGE_DB = (35, 70)


@dataclass(frozen=True)
class Style:
    rate: int
    axis: FrequencyAxis
    shows_ultrasound: bool
    window: int  # samples
    is_window_fixed: bool
    dynamic_range_db: float | None
    colour_map: str | None  # matplotlib's name, or None for Earmark's own
    pcen: bool

    @classmethod
    def of(
        cls,
        rate: int,
        has_ultrasound: bool = False,
        *,
        low_hz: float | None = None,
        high_hz: float | None = None,
        scale: Scale | None = None,
        window_ms: float | None = None,
        dynamic_range_db: float | None = None,
        colour_map: str | None = None,
        pcen: bool = False,
    ) -> Self:
        """What is not given follows the recording. Raises EarmarkError for what it rules out."""
        is_audible = not has_ultrasound and rate <= HIGHEST_AUDIO_RATE
        axis = _axis(rate, is_audible, low_hz, high_hz, scale)
        top = min(axis.high_hz, rate / 2)
        shows_ultrasound = top > (ULTRASOUND_HZ if is_audible else AUDIBLE_TOP_HZ)
        return cls(
            rate=rate,
            axis=axis,
            shows_ultrasound=shows_ultrasound,
            window=_window(rate, window_ms) if window_ms else _usual_window(rate, shows_ultrasound),
            is_window_fixed=window_ms is not None,
            dynamic_range_db=dynamic_range_db,
            colour_map=colour_map,
            pcen=pcen,
        )


def _axis(
    rate: int, is_audible: bool, low: float | None, high: float | None, scale: Scale | None
) -> FrequencyAxis:
    scale = scale or ("mel" if is_audible else "linear")
    if low and low >= rate / 2:
        raise EarmarkError(
            f"The picture's `low_hz` is {low:g}, but a recording at {rate} Hz holds nothing "
            f"above {rate / 2:g} Hz."
        )
    if high is None:
        stops_at_usual_top = is_audible and (low or 0) < AUDIBLE_TOP_HZ
        high = min(rate / 2, AUDIBLE_TOP_HZ) if stops_at_usual_top else rate / 2
    if low is None:
        low = min(LOG_LOW_HZ, high / 10) if scale == "log" else 0
    return FrequencyAxis(low, high, scale)


def _usual_window(rate: int, shows_ultrasound: bool) -> int:
    if shows_ultrasound:
        return min(1 << round(math.log2(rate * ULTRASOUND_WINDOW_SECONDS)), ULTRASOUND_WINDOW)
    return 1 << round(math.log2(rate * AUDIBLE_WINDOW_SECONDS))


def _window(rate: int, milliseconds: float) -> int:
    samples = 2 * round(milliseconds * rate / 2000)
    if not WINDOW_SAMPLES[0] <= samples <= WINDOW_SAMPLES[1]:
        least, most = (1000 * limit / rate for limit in WINDOW_SAMPLES)
        raise EarmarkError(
            f"The picture's `window_ms` is {milliseconds:g}, but a recording at {rate} Hz takes "
            f"from {least:.3g} to {most:.4g} ms."
        )
    return samples
