"""The `soundscapes` and `recordings` sections of a study file, and the stimulus factors."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, field_validator, model_validator

from earmark.design.section import Section, Text, fault

Distribution = tuple[Any, ...]
"""Scaper's form, such as ("uniform", 3, 9), or ("between", low, high): any value in a range."""

NOISES = ("brown", "pink", "white")
LONGEST_SECONDS = 20 * 3600
MOST_EVENTS = 100_000
HIGHEST_RATE = 500_000
FORMS = {
    "const": "[const, VALUE]",
    "between": "[LOW, HIGH]",
    "uniform": "[uniform, LOW, HIGH]",
    "normal": "[normal, MEAN, SD]",
    "truncnorm": "[truncnorm, MEAN, SD, LOW, HIGH]",
    "choose": "[choose, [A, B, ...]]",
    "choose_weighted": "[choose_weighted, [A, B], [SHARE_A, SHARE_B]]",
}
_ARGUMENTS = {"const": 1, "between": 2, "uniform": 2, "normal": 2, "truncnorm": 4}


@dataclass(frozen=True)
class Quantity:
    """Parses a number, a range or a distribution whose values lie from `low` to `high`."""

    low: float
    high: float
    whole: bool = False

    def __call__(self, value: Any) -> Distribution:
        if not isinstance(value, list | tuple):
            return ("const", self._value(value))
        if value and isinstance(value[0], str):
            kind, arguments = value[0].lower(), list(value[1:])
        else:
            kind, arguments = "between", list(value)
        if kind not in FORMS:
            raise ValueError(f"'{kind}' is not a distribution; use {', '.join(FORMS.values())}")
        if kind == "choose":
            listed = len(arguments) == 1 and isinstance(arguments[0], list | tuple)
            return (kind, self._options(arguments[0] if listed else arguments))
        if kind == "choose_weighted":
            return (kind, *self._weighted(arguments))
        if len(arguments) != _ARGUMENTS[kind]:
            raise ValueError(f"write it as {FORMS[kind]}")
        spread: list[float] = []
        if kind in ("normal", "truncnorm"):
            spread = [Quantity(self.low, self.high)._value(arguments[0]), _number(arguments[1])]
            if spread[1] <= 0:
                raise ValueError("the standard deviation must be above 0")
        values = [self._value(item) for item in arguments[len(spread) :]]
        if len(values) == 2 and values[0] > values[1]:
            raise ValueError(f"the low end, {values[0]:g}, is above the high end, {values[1]:g}")
        if len(values) == 2 and values[0] == values[1]:
            return ("const", values[0])
        return (kind, *spread, *values)

    def _value(self, value: Any) -> float:
        number = _number(value)
        if not self.low <= number <= self.high:
            raise ValueError(f"{number:g} is not from {self.low:g} to {self.high:g}")
        if self.whole and not number.is_integer():
            raise ValueError(f"{number:g} is not a whole number")
        return int(number) if self.whole else number

    def _options(self, options: Any) -> tuple[float, ...]:
        values = tuple(self._value(option) for option in options)
        if not values or len(set(values)) < len(values):
            raise ValueError("list one or more values, each once; choose_weighted favours some")
        return values

    def _weighted(self, arguments: list[Any]) -> tuple[tuple[float, ...], tuple[float, ...]]:
        lists = len(arguments) == 2 and all(isinstance(item, list | tuple) for item in arguments)
        if not lists or len(arguments[0]) != len(arguments[1]):
            raise ValueError(f"write it as {FORMS['choose_weighted']}")
        shares = tuple(Quantity(0, 1)._value(share) for share in arguments[1])
        if not math.isclose(sum(shares), 1, abs_tol=1e-6):
            raise ValueError(f"the shares add up to {sum(shares):g}, not 1")
        return self._options(arguments[0]), shares


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e12:
        raise ValueError(f"{value!r} is not a number, a range [LOW, HIGH] or a distribution")
    return float(value)


QUANTITIES = {
    "max_polyphony": Quantity(1, 50, whole=True),
    "gini_polyphony": Quantity(0, 1),
    "event_count": Quantity(1, MOST_EVENTS, whole=True),
    "snr": Quantity(-30, 40),
    "event_duration": Quantity(0.05, 600),
    "event_time": Quantity(0, LONGEST_SECONDS),
    "source_time": Quantity(0, 600),
    "pitch_shift": Quantity(-24, 24),
    "time_stretch": Quantity(0.25, 4),
}
"""A normal distribution is cut off at these limits too."""

MaxPolyphony = Annotated[Distribution, BeforeValidator(QUANTITIES["max_polyphony"])]
Gini = Annotated[Distribution, BeforeValidator(QUANTITIES["gini_polyphony"])]
EventCount = Annotated[Distribution, BeforeValidator(QUANTITIES["event_count"])]
Snr = Annotated[Distribution, BeforeValidator(QUANTITIES["snr"])]
EventDuration = Annotated[Distribution, BeforeValidator(QUANTITIES["event_duration"])]
EventTime = Annotated[Distribution, BeforeValidator(QUANTITIES["event_time"])]
SourceTime = Annotated[Distribution, BeforeValidator(QUANTITIES["source_time"])]
PitchShift = Annotated[Distribution, BeforeValidator(QUANTITIES["pitch_shift"])]
TimeStretch = Annotated[Distribution, BeforeValidator(QUANTITIES["time_stretch"])]

STIMULUS_FACTORS: dict[str, TypeAdapter[Distribution]] = {
    "max_polyphony": TypeAdapter(MaxPolyphony),
    "gini_polyphony": TypeAdapter(Gini),
    "event_count": TypeAdapter(EventCount),
    "snr": TypeAdapter(Snr),
}


class Soundscapes(Section):
    """Scenes mixed from a sound bank. A stimulus factor replaces the field of the same name."""

    sounds: Text = "builtin"
    labels: tuple[Text, ...] | None = Field(None, min_length=1)
    per_cell: int = Field(10, ge=1, le=100_000)
    duration: float = Field(10, ge=1, le=LONGEST_SECONDS)
    sample_rate: int = Field(44100, ge=8000, le=HIGHEST_RATE, multiple_of=10)
    background: Text = "brown"
    ref_db: float = Field(-36, ge=-55, le=-10)
    max_polyphony: MaxPolyphony | None = None
    gini_polyphony: Gini | None = None
    event_count: EventCount | None = None
    events_per_class: int | None = Field(None, ge=1, le=MOST_EVENTS)
    snr: Snr = ("uniform", 3.0, 9.0)
    event_duration: EventDuration | None = None
    event_time: EventTime | None = None
    source_time: SourceTime = ("const", 0.0)
    pitch_shift: PitchShift | None = None
    time_stretch: TimeStretch | None = None
    protected_labels: tuple[Text, ...] = ()
    allow_repeated_label: bool = True
    allow_repeated_source: bool = True
    fade_in: float = Field(0.002, ge=0, le=5)
    fade_out: float = Field(0.01, ge=0, le=5)
    reverb: float = Field(0, ge=0, le=1)

    @field_validator("sounds", "background")
    @classmethod
    def _keyword(cls, name: str) -> str:
        return name.casefold() if name.casefold() in ("builtin", *NOISES) else name

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.events_per_class and self.event_count:
            raise fault("give event_count or events_per_class, not both.", "events_per_class")
        if (self.events_per_class or 1) > 1 and not self.allow_repeated_label:
            raise fault("this needs `allow_repeated_label: true`.", "events_per_class")
        return self


class Recordings(Section):
    """The experimenter's own recordings as the stimuli."""

    folder: Text
    table: Text | None = None
    truth: Text | None = None
    min_confidence: float | None = Field(None, ge=0, le=1)
    tiers: tuple[Text, ...] | None = Field(None, min_length=1)
    labels: tuple[Text, ...] | None = Field(None, min_length=1)
