"""Factors, and what each of their levels stands for."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from earmark.design.section import Keyword, Section, Text, fault, fold, unknown
from earmark.design.stimuli import STIMULUS_FACTORS

MAX_LEVELS = 100
INTERFACES = {"manual": "none", "interactive": "earmark", "ised": "ised"}

Factors = dict[str, dict[str, Any]]
"""Factor name -> level name -> what the level stands for."""


@dataclass(frozen=True)
class StimulusCell:
    levels: dict[str, str]
    values: dict[str, Any]


Visualization = Annotated[Literal["waveform", "spectrogram", "none"], Keyword]


class Aids(Section):
    zoom: bool = True
    speed: bool = True
    loop: bool = True
    region_playback: bool = True
    undo: bool = True


class Interface(Section):
    suggestions: Annotated[Literal["none", "earmark", "ised"], Keyword] = "earmark"
    aids: Aids | None = None

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        if fold(value) not in INTERFACES:
            raise fault(unknown("interface", value, INTERFACES))
        return {"suggestions": INTERFACES[fold(value)]}


class TaskLevel(Section):
    target: Text | None = None
    prompt: Text | None = None
    labels: list[Text] | None = Field(None, min_length=1)
    proximity: bool | None = None

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"target": value}


@cache
def built_in_factors() -> dict[str, TypeAdapter[Any]]:
    return {
        "visualization": TypeAdapter(Visualization),
        "interface": TypeAdapter(Interface),
        "task": TypeAdapter(TaskLevel),
        **STIMULUS_FACTORS,
    }


def _levels(factor: str, given: object) -> dict[str, Any]:
    if isinstance(given, list):
        places: list[Any] = list(range(len(given)))
        names = ["-".join(map(str, v)) if isinstance(v, list) else str(v) for v in given]
        values = given
    elif isinstance(given, dict):
        places, names, values = list(given), list(given), list(given.values())
    else:
        raise fault("list the levels, as `[a, b]` or `{low: 1, high: 3}`.", factor)
    if not 1 <= len(names) <= MAX_LEVELS:
        raise fault(f"give from 1 to {MAX_LEVELS} levels.", factor)
    adapter = built_in_factors().get(factor) or TypeAdapter(Text)
    levels = {}
    for place, name, value in zip(places, names, values, strict=True):
        try:
            parsed = adapter.validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
            below = (*first["loc"], *first.get("ctx", {}).get("at", ()))
            raise fault(message, factor, place, *below) from None
        if isinstance(given, list) and isinstance(value, dict):
            raise fault("name each level, as `name: {…}`, with no `-` before it.", factor, place)
        name = parsed if factor == "visualization" and isinstance(given, list) else name
        if name in levels or not 0 < len(name.strip()) <= 60:
            raise fault("each level needs a name of its own, up to 60 characters.", factor, place)
        levels[name] = parsed
    return levels


def _factors(given: object) -> object:
    if not isinstance(given, dict):
        return {} if given is None else given
    named = {fold(name) if fold(name) in built_in_factors() else name: name for name in given}
    return {factor: _levels(factor, given[name]) for factor, name in named.items()}


FactorsField = Annotated[Factors, BeforeValidator(_factors)]
