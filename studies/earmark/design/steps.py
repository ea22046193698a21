"""The steps that a study file can list."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from earmark.base.task_types import installed_tasks, load_task
from earmark.design.orders import Order
from earmark.design.questions import Question, QuestionList
from earmark.design.reading import Document, Sources
from earmark.design.section import Keyword, Section, Text, fault, fold, unknown

MAX_SECONDS = 86_400
MOST_SLOWDOWN = 50
OF_STIMULI = ("order", "trials", "repeat_stimuli")
"""The settings that choose a block's stimuli, which all of a study's task steps share."""

Changes = dict[str, Any]
"""New values for some of a task's settings."""
Factors = dict[str, dict[str, Any]]
"""Factor name -> level name -> what the level stands for."""


def _read(name: str, info: ValidationInfo) -> str:
    assert info.context
    sources: Sources = info.context["sources"]
    return sources.read(name)


class Step(Section):
    kind: ClassVar[str]


class OptionalStep(Step):
    """A step that can be kept for some conditions."""

    when: dict[Text, Text] = {}

    def applies(self, levels: Mapping[str, str]) -> bool:
        return self.when.items() <= levels.items()


class TextStep(Step):
    text: Text = Field(min_length=1)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"text": value}

    @field_validator("text")
    @classmethod
    def _from_file(cls, text: str, info: ValidationInfo) -> str:
        # One word with an ending is a file's name, even a misspelt one, and never the text itself.
        is_name = text.lower().endswith((".md", ".txt")) or (" " not in text and "." in text[:-1])
        return _read(text, info) if info.context and is_name and "\n" not in text else text


class Consent(TextStep):
    kind = "consent"
    version: Text | None = Field(None, max_length=50)

    @property
    def recorded_version(self) -> str:
        return self.version or hashlib.sha256(self.text.encode()).hexdigest()[:8]


class Instructions(TextStep, OptionalStep):
    kind = "instructions"


class Volume(OptionalStep):
    kind = "volume"


class Screening(OptionalStep):
    kind = "screening"
    test: Annotated[Literal["tones", "headphones", "pick-class"], Keyword]
    tries: int = Field(2, ge=1, le=10)
    items: int | None = Field(None, ge=1, le=20)
    mistakes: int | None = Field(None, ge=0)
    label: Text | None = None

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"test": value}

    @model_validator(mode="after")
    def _is_a_test(self) -> Self:
        if (self.test == "pick-class") != (self.label is not None):
            raise fault("the `pick-class` test, and no other, needs a `label`.", "label")
        if self.pass_mark < 1:
            raise fault(f"allow fewer mistakes than the {self.count} items.", "mistakes")
        return self

    @field_serializer("items")
    def _resolved_items(self, _: int | None) -> int:
        return self.count

    @field_serializer("mistakes")
    def _resolved_mistakes(self, _: int | None) -> int:
        return self.count - self.pass_mark

    @property
    def count(self) -> int:
        return self.items or {"tones": 3, "headphones": 6, "pick-class": 10}[self.test]

    @property
    def targets(self) -> int:
        """How many of a `pick-class` test's items are of the class."""
        return max(1, round(0.3 * self.count))

    @property
    def pass_mark(self) -> int:
        usual = self.count // 6 if self.test == "headphones" else 0
        return self.count - (usual if self.mistakes is None else self.mistakes)


class Calibration(OptionalStep):
    kind = "calibration"
    levels: list[Annotated[float, Field(ge=-20, le=30)]] = Field(
        [-6, 0, 6, 12, 18], min_length=2, max_length=12
    )
    labels: list[Text] = Field([], max_length=10)


class Questionnaire(OptionalStep):
    kind = "questionnaire"
    file: Text | None = Field(None, exclude=True)
    title: Text | None = None
    questions: list[Question] = Field([], max_length=200)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"questions" if isinstance(value, list) else "file": value}

    @model_validator(mode="after")
    def _with_its_file(self, info: ValidationInfo) -> Self:
        if bool(self.file) == bool(self.questions):
            raise fault("give either a `file` or a list of `questions`.")
        if not self.file:
            return self
        found = Document(self.file, _read(self.file, info)).parse(QuestionList, {})
        return self.model_copy(
            update={"title": self.title or found.title, "questions": found.questions}
        )


class Practice(OptionalStep):
    kind = "practice"
    trials: int = Field(1, ge=1, le=20)
    feedback: bool = True
    duration: float | None = Field(None, ge=1, le=3600)
    min_seconds: float = Field(0, ge=0, le=MAX_SECONDS)
    min_score: float | None = Field(None, gt=0, le=1)
    tries: int = Field(3, ge=1, le=10)


def _slowdown(value: object) -> object:
    if isinstance(value, str) and fold(value) == "auto":
        return "auto"
    if type(value) is not int or not 1 <= value <= MOST_SLOWDOWN:
        raise fault(f"give `auto`, or a whole number from 1 (as recorded) to {MOST_SLOWDOWN}.")
    return value


class Task(OptionalStep):
    """A step of trials. Each task's own settings extend these."""

    # Settings below that mean nothing for this task, and are refused.
    unused: ClassVar[frozenset[str]] = frozenset()
    # Whether each level of the `task` factor has stimuli of its own.
    has_stimuli_by_task: ClassVar[bool] = False
    has_feedback: ClassVar[bool] = False
    has_practice_score: ClassVar[bool] = True
    # If not, a study of it needs no labels, and its checks need no truth.
    needs_truth: ClassVar[bool] = True

    order: Order = "balanced-latin-square"
    trials: int | None = Field(None, ge=1)
    repeat_stimuli: bool = False
    # Whether each trial comes straight after the previous task step's trial of its stimulus.
    after_each: bool = False
    time_limit: float | None = Field(None, ge=1, le=MAX_SECONDS)
    prompt: Text | None = None
    checks: int = Field(0, ge=0, le=20)
    # How often each moment of a stimulus may be played.
    plays: int | None = Field(None, ge=1, le=20)
    slowdown: Annotated[Literal["auto"] | int, BeforeValidator(_slowdown)] = "auto"
    labels: list[Text] | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name in sorted(self.unused):
            if not self.is_default(name):
                raise fault(f"this does not apply to a `{self.kind}` step.", name)
        return self

    @property
    def takes_any_sound(self) -> bool:
        """A task that cannot slow a sound gets its stimuli in mono, at up to 96 kHz."""
        return "slowdown" not in self.unused

    @property
    def needs_bands(self) -> bool:
        """Whether mixed events must have their band of frequencies measured."""
        return False

    def is_default(self, name: str) -> bool:
        default = type(self).model_fields[name].get_default(call_default_factory=True)
        return bool(getattr(self, name) == default)

    @classmethod
    def settable(cls) -> set[str]:
        """The settings that a factor may set."""
        return cls.model_fields.keys() - cls.unused - {"when", "after_each", *OF_STIMULI}

    @classmethod
    def level_of(cls, factor: str, word: object) -> Changes | None:
        """What a bare word stands for as a level of this factor, if this task knows."""
        return None

    def changed(self, changes: Changes) -> Self:
        """With those of the changes that apply to it. A part of a section leaves the rest as is."""
        settings = dict(self)
        for name in changes.keys() & self.settable():
            old, new = settings[name], changes[name]
            if isinstance(old, Section) and isinstance(new, str):
                # A word may stand for a part. If it is wrong, validation says so below.
                with suppress(ValueError):
                    new = old.from_shorthand(new)
            if isinstance(old, Section) and isinstance(new, dict):
                new = dict(old) | {fold(key): value for key, value in new.items()}
            settings[name] = new
        return self.model_validate(settings)

    @property
    def picks_labels(self) -> bool:
        """Whether people choose among all its labels at once, with the page's label picker."""
        return False

    def asked_labels(self, offered: list[str]) -> list[str]:
        """Those that it asks about. The truth of the others is never used against an answer."""
        return self.labels or offered

    def named_files(self) -> list[str]:
        """The files or folders that these settings name, which `TaskType.read_files` reads."""
        return []

    def idle_settings(self) -> dict[str, str]:
        """Those that the others leave with no effect, each with what a task must do to use it."""
        return {}

    def own_questions(self) -> list[Question]:
        """Those that it asks in each trial."""
        return []

    def objection_to(self, factors: Factors) -> str | None:
        """Why this task cannot run with these factors, or None if it can."""
        return None


def _step(value: Any, info: ValidationInfo) -> Step:
    """Reads `- volume` and `- consent: FILE` alike."""
    if isinstance(value, str):
        value = {value: None}
    if not isinstance(value, dict) or not value:
        raise fault("a step is a name, or `name: settings`.")
    (name, settings), *others = value.items()
    kind = fold(name)
    if kind not in STEPS and kind not in installed_tasks():
        raise fault(unknown("step", name, [*STEPS, *installed_tasks()]), name)
    if others:
        raise fault(f"indent this under `{name}`, or begin a new step with `-`.", others[0][0])
    return _reader(kind).validate_python({kind: settings}, context=info.context)[kind]


@cache
def _reader(kind: str) -> TypeAdapter[dict[str, Step]]:
    """Reads a step under its name, so that a fault's location has the name in it."""
    model = STEPS.get(kind) or load_task(kind).settings
    return TypeAdapter(dict[str, model])  # type: ignore[valid-type]


AnyStep = Annotated[
    Step,
    PlainValidator(_step),
    PlainSerializer(lambda step: {step.kind: step.model_dump(mode="json")}),
]


class EachBlock(Step):
    """Steps that are repeated for each of a person's within conditions."""

    kind = "each_block"
    steps: list[AnyStep] = Field(min_length=1, max_length=50)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"steps": value}


STEPS: dict[str, type[Step]] = {
    step.kind: step
    for step in (
        Consent,
        Instructions,
        Volume,
        Screening,
        Calibration,
        Questionnaire,
        Practice,
        EachBlock,
    )
}
