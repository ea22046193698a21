"""The study file as a whole."""

import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PrivateAttr,
    RootModel,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from earmark.analysis.columns import RESERVED
from earmark.base import EarmarkError
from earmark.base.task_types import installed_tasks
from earmark.design.analysis_plan import Analysis
from earmark.design.factors import Factors, FactorsField, StimulusCell, built_in_factors
from earmark.design.orders import Order
from earmark.design.reading import Document, Sources
from earmark.design.recruitment import Recruitment
from earmark.design.section import Keyword, Location, Section, Text, fault, unknown
from earmark.design.steps import (
    AnyStep,
    Consent,
    EachBlock,
    OptionalStep,
    Practice,
    Questionnaire,
    Step,
    Task,
)
from earmark.design.stimuli import STIMULUS_FACTORS, Recordings, Soundscapes
from earmark.design.strings import check_rewording

STUDY_FILE = "study.yaml"
MAX_CELLS = 1000
MAX_BLOCKS = 64
MAX_PLACES = 100_000

Rewording = Annotated[dict[str, Text], AfterValidator(check_rewording)]


class StudyFile(Section):
    format: Literal[1] = 1
    name: Text
    title: Text | None = Field(None, max_length=200)
    language: Text = Field("en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    seed: int = Field(0, ge=0, lt=2**32)
    participants_per_cell: int = Field(ge=1)
    lapse_minutes: float = Field(30, gt=0, le=43_200)
    between: FactorsField = {}
    within: FactorsField = {}
    within_design: Annotated[Literal["factorial", "crossed"], Keyword] = "factorial"
    within_order: Order = "balanced-latin-square"
    soundscapes: Soundscapes | None = None
    recordings: Recordings | None = None
    labels: dict[Text, Text] = Field({}, max_length=200)
    strings: Rewording = {}
    recruitment: Recruitment = Field(default_factory=Recruitment)
    steps: list[AnyStep] = Field(min_length=1, max_length=100)
    analysis: Analysis | None = None

    _sources: Sources = PrivateAttr(default_factory=Sources)

    @field_validator("name")
    @classmethod
    def _fits_a_link(cls, name: str) -> str:
        plain = name.replace("-", "").replace("_", "")
        if not (plain.isascii() and plain.isalnum() and name[0].isalnum() and len(name) <= 50):
            raise ValueError("use up to 50 letters, digits and hyphens: it is part of the link.")
        return name

    @field_validator("labels", mode="before")
    @classmethod
    def _listed_labels(cls, labels: object) -> object:
        listed = isinstance(labels, list)
        return {str(v): label_text(str(v)) for v in labels} if listed else labels  # type: ignore[attr-defined]

    @field_validator("strings", mode="before")
    @classmethod
    def _strings_file(cls, strings: object, info: ValidationInfo) -> object:
        if not isinstance(strings, str) or not info.context:
            return strings
        document = Document(strings, info.context["sources"].read(strings))
        return document.parse(RootModel[Rewording], {}).root

    @model_validator(mode="after")
    def _holds_together(self, info: ValidationInfo) -> Self:
        if (self.soundscapes is None) == (self.recordings is None):
            raise fault("give either `soundscapes` or `recordings`.", "recordings")
        self._check_steps()
        self._check_factors()
        self._check_size()
        if self.analysis:
            self.analysis.check(self)
            if info.context and "recordings" in info.context:
                self.analysis.check_recordings(self, *info.context["recordings"])
        return self

    def _check_steps(self) -> None:
        placed = list(self.placed_steps())
        tasks = [at for at, step in placed if isinstance(step, Task)]
        if len(tasks) != 1:
            where = tasks[1] if tasks else ("steps",)
            kinds = " or ".join(f"`{kind}`" for kind in installed_tasks())
            raise fault(f"a study has one {kinds} step.", *where)
        seen: dict[str, Questionnaire] = {}
        for at, step in placed:
            in_block = "each_block" in at[:-1]
            if in_block and isinstance(step, Consent | EachBlock):
                raise fault(f"`{step.kind}` cannot stand inside `each_block`.", *at)
            if isinstance(step, EachBlock) and tasks[0][: len(at)] != at:
                raise fault(f"`each_block` must hold the `{self.task.kind}` step.", *at)
            if isinstance(step, OptionalStep):
                self._check_when(step, at, in_block)
            if isinstance(step, Practice) and step.min_score and not self.task.has_practice_score:
                message = f"a {self.task.kind}'s practice has no score; use `min_seconds`."
                raise fault(message, *at)
            for question in step.questions if isinstance(step, Questionnaire) else ():
                if question.id in seen:
                    raise fault(f"the question id '{question.id}' is used twice.", *at)
                seen[question.id] = step  # type: ignore[assignment]
        if objection := self.task.objection_to(self.factors):
            raise fault(objection, *tasks[0])

    def _check_when(self, step: OptionalStep, at: Location, in_block: bool) -> None:
        usable = self.factors if in_block else self.between
        for factor, level in step.when.items():
            if factor not in usable:
                raise fault(unknown("factor here", factor, usable), *at, "when", factor)
            if level not in usable[factor]:
                raise fault(unknown("level", level, usable[factor]), *at, "when", factor)

    def _check_factors(self) -> None:
        for factor in self.factors:
            at = ("within" if factor in self.within else "between", factor)
            if factor in self.between and factor in self.within:
                raise fault("a factor is either between or within, not both.", *at)
            if factor in RESERVED:
                raise fault("the exported tables have a column of this name; use another.", *at)
            if self.soundscapes and factor not in self._known_factors:
                hint = "A factor of your own needs a step with `when`."
                raise fault(f"{unknown('factor', factor, self._known_factors)} {hint}", *at)
            if factor in self.task.factors:
                self._check_setting(factor, at)
            elif factor == "visualization":
                raise fault(f"the `{self.task.kind}` step has no such setting.", *at)
        if self.within_design == "crossed" and len(set(map(len, self.within.values()))) != 1:
            raise fault("crossed within factors need equal numbers of levels.", "within_design")

    def _check_setting(self, factor: str, at: Location) -> None:
        for level in self.factors[factor]:
            try:
                self.task_under({factor: level})
            except ValidationError as error:
                raise fault(f"the level '{level}': {error.errors()[0]['msg']}.", *at) from None

    def _check_size(self) -> None:
        for side, limit in (("between", MAX_CELLS), ("within", MAX_BLOCKS)):
            count = math.prod(map(len, getattr(self, side).values()))
            if count > limit:
                raise fault(f"these factors make {count} cells; the limit is {limit}.", side)
        if self.places > MAX_PLACES:
            message = f"this makes {self.places} places; the limit is {MAX_PLACES}."
            raise fault(message, "participants_per_cell")

    def placed_steps(self) -> Iterator[tuple[Location, Step]]:
        """Every step, those in `each_block` too, with its place in the file."""
        for index, step in enumerate(self.steps):
            at: Location = ("steps", index, step.kind)
            yield at, step
            for position, inner in enumerate(step.steps if isinstance(step, EachBlock) else ()):
                yield (*at, position, inner.kind), inner

    @cached_property
    def step_names(self) -> dict[int, str]:
        """Names such as `consent` and `questionnaire 2`, in order, by each step's id()."""
        steps = [step for _, step in self.placed_steps() if not isinstance(step, EachBlock)]
        totals, seen = Counter(step.kind for step in steps), Counter[str]()
        names = {}
        for step in steps:
            seen[step.kind] += 1
            names[id(step)] = step.kind + (f" {seen[step.kind]}" if totals[step.kind] > 1 else "")
        return names

    @cached_property
    def task(self) -> Task:
        return next(step for _, step in self.placed_steps() if isinstance(step, Task))

    def task_under(self, levels: Mapping[str, str]) -> Task:
        """The task's settings, with those that these levels of the factors change."""
        settings = dict(self.task)
        for factor, level in levels.items():
            meaning = self.factors[factor][level]
            if factor in self.task.factors:
                settings[factor] = meaning
            elif isinstance(meaning, Section):
                given = {name: value for name, value in meaning if value is not None}
                settings |= {name: given[name] for name in given.keys() & settings.keys()}
        return self.task.model_validate(settings)

    def check_labels(self, found: list[str]) -> None:
        """`found` are those that the stimuli hold."""
        labels = [*found, *self.labels]
        if not labels:
            raise EarmarkError("These recordings have no truth, so list the `labels` to offer.")
        for name, task in self.factors.get("task", {}).items():
            for label in [*(task.labels or ()), *([task.target] if task.target else [])]:
                if label not in labels:
                    raise EarmarkError(f"The task {name}: {unknown('label', label, labels)}")

    def check_recordings(self, rows: list[dict[str, Any]], has_truth: bool) -> None:
        """`rows` has the `file` and the columns of each main recording."""
        if self.analysis:
            # The file is read again, so that a fault has its line.
            context = {"sources": self._sources, "recordings": (rows, has_truth)}
            Document(STUDY_FILE, self.texts[STUDY_FILE]).parse(StudyFile, context)

    def renamed(self, name: str) -> StudyFile:
        return read_resolved(self.model_copy(update={"name": name}).resolved())

    def resolved(self) -> str:
        """As JSON, with every default and every text in its place. `read_resolved` reads it."""
        return self.model_dump_json()

    @property
    def folder(self) -> Path:
        """Where the study's relative paths begin."""
        return self._sources.folder or Path()

    @property
    def texts(self) -> dict[str, str]:
        """The study file, under the name `study.yaml`, and every text that it names."""
        return self._sources.texts

    @cached_property
    def factors(self) -> Factors:
        return self.between | self.within

    @property
    def places(self) -> int:
        return self.participants_per_cell * math.prod(map(len, self.between.values()))

    @property
    def _known_factors(self) -> list[str]:
        """Any other factor is a column of the recordings table."""
        steps = (step for _, step in self.placed_steps() if isinstance(step, OptionalStep))
        tested = (factor for step in steps for factor in step.when)
        return list(dict.fromkeys([*built_in_factors(), *self.task.factors, *tested]))

    @property
    def stimulus_factors(self) -> list[str]:
        def shapes_stimuli(factor: str) -> bool:
            if factor == "task":
                return self.task.has_stimuli_by_task
            return factor in STIMULUS_FACTORS or factor not in self._known_factors

        return list(filter(shapes_stimuli, self.factors))

    def stimulus_cells(self) -> list[StimulusCell]:
        cells = combinations({name: self.factors[name] for name in self.stimulus_factors})
        return [
            StimulusCell(cell, {name: self.factors[name][level] for name, level in cell.items()})
            for cell in cells
        ]

    def cells(self) -> list[dict[str, str]]:
        """Every combination of the between factors' levels."""
        return combinations(self.between)


def combinations(factors: Factors) -> list[dict[str, str]]:
    rows = itertools.product(*factors.values())
    return [dict(zip(factors, levels, strict=True)) for levels in rows]


def label_text(label: str) -> str:
    words = label.replace("_", " ")
    if re.fullmatch(r"[a-z]{2,}([A-Z][a-z]+)+", words):
        words = re.sub(r"(?=[A-Z])", " ", words).lower()
    return words[:1].upper() + words[1:]


def parse_study(texts: dict[str, str], folder: Path | None = None) -> StudyFile:
    """Read `texts["study.yaml"]`. Files that it names come from `texts`, then from `folder`."""
    return _parse(STUDY_FILE, Sources(dict(texts), folder))


def read_resolved(text: str) -> StudyFile:
    try:
        return StudyFile.model_validate(json.loads(text))
    except ValidationError as error:
        # Most likely its task's package has been removed.
        raise EarmarkError(f"This study cannot run here: {error.errors()[0]['msg']}") from None


def load_study(path: str | Path) -> StudyFile:
    path = Path(path)
    if path.is_dir():
        path /= STUDY_FILE
    if not path.is_file():
        raise EarmarkError(f"There is no study file at {path}. `earmark init` writes one.")
    return _parse(path.name, Sources(folder=path.absolute().parent))


def _parse(name: str, sources: Sources) -> StudyFile:
    try:
        text = sources.read(name)
    except ValueError as error:
        raise EarmarkError(str(error)) from None
    sources.texts[STUDY_FILE] = sources.texts.pop(name)
    study = Document(name, text).parse(StudyFile, {"sources": sources})
    study._sources = sources
    return study
