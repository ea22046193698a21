"""The `picture` section of a task that shows a spectrogram."""

import hashlib
import json
from typing import Annotated, Self, get_args

from pydantic import Field, field_validator, model_validator

from earmark.audio.frequency_axis import Scale
from earmark.audio.picture_style import Style
from earmark.design.section import Keyword, Section, Text, fault, fold, unknown

# Those of matplotlib's that suit a spectrogram. Asking matplotlib would load it in web processes.
COLOUR_MAPS = (
    *("magma", "inferno", "plasma", "viridis", "cividis", "cubehelix", "turbo", "jet", "hot"),
    *("bone", "coolwarm", "gray", "Greys", "Blues"),
)
HIGHEST_HZ = 250_000
NARROWEST_HZ = 10


class Picture(Section):
    """A setting that is None follows each recording, as `Style.of` says."""

    low_hz: float | None = Field(None, ge=0, le=HIGHEST_HZ)
    high_hz: float | None = Field(None, gt=0, le=HIGHEST_HZ)
    scale: Annotated[Scale | None, Keyword] = None
    window_ms: float | None = Field(None, gt=0)
    dynamic_range_db: float | None = Field(None, ge=6, le=120)
    colour_map: Text | None = None
    pcen: bool = False

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        """A scale, a colour map or `pcen`, so that a factor's levels can be a list of words."""
        if not isinstance(value, str):
            return value
        word = fold(value)
        if word in get_args(Scale):
            return {"scale": word}
        if _colour_map(word):
            return {"colour_map": word}
        if word in ("default", "pcen"):
            return {"pcen": word == "pcen"}
        raise fault(unknown("picture", value, ["default", *get_args(Scale), "pcen", *COLOUR_MAPS]))

    @field_validator("colour_map")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name is not None and not _colour_map(name):
            raise fault(f"{unknown('colour map', name, COLOUR_MAPS)} Add `_r` to reverse one.")
        return name and _colour_map(name)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if self.high_hz and self.high_hz < (self.low_hz or 0) + NARROWEST_HZ:
            raise fault(f"this must be at least {NARROWEST_HZ} Hz above `low_hz`.", "high_hz")
        if self.scale == "log" and self.low_hz == 0:
            raise fault("a `log` scale cannot reach 0 Hz.", "low_hz")
        if self.pcen and self.dynamic_range_db:
            raise fault("this does not apply with `pcen`, which is not in dB.", "dynamic_range_db")
        return self

    def style(self, rate: int, has_ultrasound: bool) -> Style:
        return Style.of(rate, has_ultrasound, **dict(self))

    @property
    def digest(self) -> str:
        """Tells this picture's files from another's, and so must not change. Empty by default."""
        given = self.model_dump(exclude_defaults=True)
        text = json.dumps(given, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12] if given else ""


def _colour_map(name: str) -> str | None:
    """As matplotlib spells it."""
    spelt = {fold(known): known for known in COLOUR_MAPS} | {"grey": "gray", "grays": "Greys"}
    plain = fold(name).removesuffix("_r")
    return spelt[plain] + fold(name).removeprefix(plain) if plain in spelt else None
