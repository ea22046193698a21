"""Questions, and what counts as an answer to each."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from earmark.base import EarmarkError, Json
from earmark.design.section import Keyword, Section, Text, fault

MAX_ANSWER_CHARACTERS = 10_000
MAX_ORDERED_OPTIONS = 21


class Question(Section):
    id: Text
    type: Annotated[Literal["likert", "slider", "single", "multiple", "number", "text"], Keyword]
    text: Text = Field(min_length=1)
    required: bool = True
    options: list[Text] = Field([], max_length=300)
    ordered: bool = False
    low: Text | None = None
    high: Text | None = None
    points: int = Field(7, ge=2, le=11)
    min: float | None = None
    max: float | None = None

    @field_validator("id")
    @classmethod
    def _fits_a_column(cls, name: str) -> str:
        if not (name.replace("-", "_").isidentifier() and len(name) <= 64):
            raise ValueError("use a letter, then up to 63 letters, digits, hyphens or underscores.")
        return name

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        has_choices = self.type in ("single", "multiple")
        if has_choices and len(set(self.options)) < max(2, len(self.options)):
            raise fault("give two or more `options`, each once.", "options")
        if self.options and not has_choices:
            raise fault("only `single` and `multiple` questions have options.", "options")
        if self.ordered and (self.type != "single" or len(self.options) > MAX_ORDERED_OPTIONS):
            message = f"this is for a `single` question of up to {MAX_ORDERED_OPTIONS} options."
            raise fault(message, "ordered")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise fault("`min` is above `max`.", "min")
        return self

    @property
    def is_ranked(self) -> bool:
        """Whether one answer can be higher than another."""
        return self.ordered or self.type in ("likert", "slider", "number")

    @property
    def scale(self) -> object:
        """The same for two questions whose answers can be compared."""
        return self.type, self.points, self.options if self.ordered else set(self.options)

    def objection_to(self, value: object) -> str | None:
        """What an answer should have been, or None if this one will do."""
        if self.type == "text":
            fits = isinstance(value, str) and len(value) <= MAX_ANSWER_CHARACTERS
            return None if fits else f"text of up to {MAX_ANSWER_CHARACTERS} characters"
        if self.type == "single":
            return None if value in self.options else f"one of {', '.join(self.options)}"
        if self.type == "multiple":
            fits = isinstance(value, list) and sum(o in value for o in self.options) == len(value)
            return None if fits else f"a list of some of {', '.join(self.options)}"
        if self.type == "likert":
            fits = type(value) is int and 1 <= value <= self.points
            return None if fits else f"a whole number from 1 to {self.points}"
        low = -math.inf if self.min is None else self.min
        high = math.inf if self.max is None else self.max
        if self.type == "slider":
            low, high = 0, 1
        fits = isinstance(value, int | float) and type(value) is not bool and low <= value <= high
        return None if fits else f"a number from {low:g} to {high:g}"


class QuestionList(Section):
    """The contents of a questionnaire's own file."""

    title: Text | None = None
    questions: list[Question] = Field(min_length=1, max_length=200)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"questions": value}


def checked_answers(questions: Sequence[Question], given: Json, timed_out: bool = False) -> Json:
    """The answers that are not blank. Once time is up, none is required."""
    given = {name: value for name, value in given.items() if value not in (None, "", [])}
    if stray := given.keys() - {question.id for question in questions}:
        raise EarmarkError(f"There is no question '{min(stray)[:64]}' here.")
    for question in questions:
        if question.id not in given and question.required and not timed_out:
            raise EarmarkError(f"Question '{question.id}' needs an answer.")
        if question.id in given and (expected := question.objection_to(given[question.id])):
            raise EarmarkError(f"Question '{question.id}' takes {expected}.")
    return given


def answer_rows(answers: Json) -> list[Json]:
    """For an export: a row for each answer, or for each of several choices."""
    return [
        {"question": question, "value": str(choice)}
        for question, value in sorted(answers.items())
        for choice in (value if isinstance(value, list) else [value])
    ]
