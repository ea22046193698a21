"""The `prelabels` setting."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from earmark.design.section import Section, Text, fault, fold

Share = Annotated[float, Field(ge=0, le=1)]
OF_FILE = ("min_confidence", "tiers")
OF_TRUTH = ("misses", "false_alarms", "shifts", "shift_seconds")


class Prelabels(Section):
    """From a `file`, or else from the truth, with errors planted as shares of its events."""

    file: Text | None = Field(None, min_length=1)
    min_confidence: Share | None = None
    tiers: tuple[Text, ...] | None = Field(None, min_length=1)
    misses: Share = 0
    false_alarms: float = Field(0, ge=0, le=10)
    shifts: Share = 0
    shift_seconds: float = Field(0.5, ge=0.01, le=600)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        if fold(value) == "truth":
            return {}
        if isinstance(value, str) and ("." in value or "/" in value):
            return {"file": value}
        raise fault("give `none`, `truth`, a file such as model.csv, or a folder such as model/.")

    @model_validator(mode="after")
    def _of_one_source(self) -> Self:
        for name in OF_TRUTH if self.file else OF_FILE:
            if getattr(self, name) != type(self).model_fields[name].default:
                why = "errors are planted in the truth, not in" if self.file else "this needs"
                raise fault(f"{why} a `file`.", name)
        if round(self.misses + self.shifts, 9) > 1:
            raise fault(
                "a missed event cannot be shifted, so the two add up to 1 at most.", "shifts"
            )
        return self

    @property
    def errors(self) -> list[str]:
        """What is planted, in words."""
        phrases = [
            (self.misses, "of the events missing"),
            (self.shifts, f"of the events shifted by {self.shift_seconds:g} s"),
            (self.false_alarms, "as many false alarms as events"),
        ]
        return [f"{100 * share:g}% {phrase}" for share, phrase in phrases if share]

    @property
    def name(self) -> str:
        """Tells these settings from any others, in the export."""
        if not self.file:
            return ", ".join(["truth", *self.errors])
        least = [] if self.min_confidence is None else [f"confidence from {self.min_confidence:g}"]
        return ", ".join([self.file, *(f"tier {tier}" for tier in self.tiers or ()), *least])


def _none(value: object) -> object:
    return None if fold(value) in ("none", "no", "false") else value


OptionalPrelabels = Annotated[Prelabels | None, BeforeValidator(_none)]
