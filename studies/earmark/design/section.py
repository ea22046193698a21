"""The base of every part of a study file, and the field types that they share."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from earmark.base.wording import few

Location = tuple[str | int, ...]
MOST_NAMED = 40


def fold(key: object) -> str:
    """`Per cell`, `per-cell` and `per_cell` are one key."""
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def fault(message: str, *at: str | int) -> PydanticCustomError:
    """An error at a place below the field being validated."""
    return PydanticCustomError("earmark", "{message}", {"at": at, "message": message})


def unknown(what: str, given: object, allowed: Iterable[str]) -> str:
    names = list(allowed)
    by_key = {fold(name): name for name in names}
    close = difflib.get_close_matches(fold(given), by_key, n=1)
    hint = f" Did you mean '{by_key[close[0]]}'?" if close else ""
    shown = ", ".join(names) if len(names) <= MOST_NAMED else few(names)
    return f"unknown {what} '{given}'.{hint} Allowed: {shown or 'none'}."


def _as_written(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


def _as_keyword(value: object) -> object:
    return fold(value).replace("_", "-") if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_written)]
Keyword = BeforeValidator(_as_keyword)
"""Annotates a Literal of lower-case, hyphenated words, so that any case is taken."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        """What a bare value in the place of this section stands for."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict | cls):
            value = {} if value is None else cls.from_shorthand(value)
        if not isinstance(value, dict):
            return value
        allowed = [field.alias or name for name, field in cls.model_fields.items()]
        folded = {}
        for key, item in value.items():
            if fold(key) not in allowed:
                raise fault(unknown("key", key, allowed), key)
            if fold(key) in folded:
                raise fault("this key is given twice.", key)
            folded[fold(key)] = item
        return folded
