"""The study file as a whole."""

import itertools
import json
import math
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
from earmark.design.factors import StimulusCell, read_factors, relocated
from earmark.design.orders import Order
from earmark.design.reading import Document, Sources
from earmark.design.recruitment import Recruitment
from earmark.design.section import Keyword, Location, Section, Text, fault, unknown
from earmark.design.steps import (
    OF_STIMULI,
    AnyStep,
    Consent,
    EachBlock,
    Factors,
    OptionalStep,
    Practice,
    Questionnaire,
    Step,
    Task,
)
from earmark.design.stimuli import STIMULUS_FACTORS, Recordings, Soundscapes
from earmark.design.strings import check_rewording
from earmark.design.task_questions import check_ids
from earmark.design.vocabulary import Labels, Vocabulary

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
    # Before the factors, whose levels are read as settings of these steps.
    steps: list[AnyStep] = Field(min_length=1, max_length=100)
    between: Factors = {}
    within: Factors = {}
    within_design: Annotated[Literal["factorial", "crossed"], Keyword] = "factorial"
    within_order: Order = "balanced-latin-square"
    soundscapes: Soundscapes | None = None
    recordings: Recordings | None = None
    labels: Labels = Field(default_factory=Vocabulary)
    strings: Rewording = {}
    recruitment: Recruitment = Field(default_factory=Recruitment)
    analysis: Analysis | None = None

    _sources: Sources = PrivateAttr(default_factory=Sources)

    @field_validator("name")
    @classmethod
    def _fits_a_link(cls, name: str) -> str:
        plain = name.replace("-", "").replace("_", "")
        if not (plain.isascii() and plain.isalnum() and name[0].isalnum() and len(name) <= 50):
            raise ValueError("use up to 50 letters, digits and hyphens: it is part of the link.")
        return name

    @field_validator("between", "within", mode="before")
    @classmethod
    def _factors(cls, given: object, info: ValidationInfo) -> object:
        tasks = [step for _, step in _placed(info.data.get("steps", [])) if isinstance(step, Task)]
        if given is None or not tasks:
            return {}
        return read_factors(given, tasks, info.context) if isinstance(given, dict) else given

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
        self._check_conditions()
        if info.context:
            self._check_questions()
            self._check_all_take_effect()
        if self.analysis:
            self.analysis.check(self)
            if info.context and "recordings" in info.context:
                self.analysis.check_recordings(self, *info.context["recordings"])
        return self

    def _check_steps(self) -> None:
        if not self.tasks:
            kinds = " or ".join(f"`{kind}`" for kind in installed_tasks())
            raise fault(f"a study needs a task step: {kinds}.", "steps")
        asked = set()
        for at, step in self.placed_steps():
            in_block = "each_block" in at[:-1]
            if in_block and isinstance(step, Consent | EachBlock):
                raise fault(f"`{step.kind}` cannot stand inside `each_block`.", *at)
            if isinstance(step, EachBlock) and not any(isinstance(s, Task) for s in step.steps):
                raise fault("`each_block` must hold a task step.", *at)
            if isinstance(step, Task):
                self._check_task(step, at)
                # Tasks with other steps between them cannot keep to a person's order of blocks.
                in_block = sum(repeats for _, repeats in self.runs) == 1 or in_block
            if isinstance(step, OptionalStep):
                self._check_when(step, at, in_block)
            is_scored = any(task.has_practice_score for task in self.tasks)
            if isinstance(step, Practice) and step.min_score and not is_scored:
                message = f"a {self.task.kind}'s practice has no score; use `min_seconds`."
                raise fault(message, *at)
            for question in step.questions if isinstance(step, Questionnaire) else ():
                if question.id in asked:
                    raise fault(f"the question id '{question.id}' is used twice.", *at)
                asked.add(question.id)

    def _check_task(self, task: Task, at: Location) -> None:
        if objection := task.objection_to(self.factors):
            raise fault(objection, *at)
        if task.has_stimuli_by_task and len(self.tasks) > 1:
            raise fault(f"a `{task.kind}` step must be the study's only task.", *at)
        if task.checks and self.follows_each(task):
            raise fault("this step shares the checks of the step before it.", *at, "checks")
        for name in OF_STIMULI:
            if not task.is_default(name) and getattr(task, name) != getattr(self.task, name):
                raise fault(
                    "all task steps play the same stimuli: set this in the first.", *at, name
                )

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
            if self._is_column(factor) and (self.soundscapes or factor == "visualization"):
                known = [*STIMULUS_FACTORS, *sorted({n for t in self.tasks for n in t.settable()})]
                if factor in known:
                    raise fault("none of these levels is a value that this setting takes.", *at)
                hint = "A factor of your own needs settings for its levels, or a step with `when`."
                raise fault(f"{unknown('factor', factor, known)} {hint}", *at)
        if self.within_design == "crossed" and len(set(map(len, self.within.values()))) != 1:
            raise fault("crossed within factors need equal numbers of levels.", "within_design")

    def _check_conditions(self) -> None:
        for levels in self.task_conditions():
            named = ", ".join(f"{factor}={level}" for factor, level in levels.items())
            if not (tasks := [task for task in self.tasks if task.applies(levels)]):
                raise fault(f"no task step is for {named}.", "steps")
            for task in tasks:
                try:
                    self.asked_labels(self.under(task, levels), [])
                except ValidationError as error:
                    raise fault(f"with {named}: {relocated(error).message()}", "steps") from None
                except ValueError as error:
                    raise fault(f"the `{task.kind}` step's labels: {error}", "steps") from None

    def _check_all_take_effect(self) -> None:
        """A setting that no condition can use is refused, whether a step gives it or a level."""
        placed = [(at, step) for at, step in self.placed_steps() if isinstance(step, Task)]
        idle: dict[tuple[Location, str], str] = {}
        used = set()
        for levels, (at, task) in itertools.product(self.task_conditions(), placed):
            if not task.applies(levels):
                continue
            settings = self.under(task, levels)
            given = [(at, name) for name in task.settable() if not task.is_default(name)]
            for factor in self.setting_factors:
                level = ("within" if factor in self.within else "between", factor, levels[factor])
                names = self.factors[factor][levels[factor]].keys() & task.settable()
                given += [(level, name) for name in names if not settings.is_default(name)]
            needs = settings.idle_settings()
            idle |= {(where, name): needs[name] for where, name in given if name in needs}
            used |= {(where, name) for where, name in given if name not in needs}
        for (where, name), need in idle.items():
            if (where, name) not in used:
                message = f"`{name}` does not apply, since no condition that has it {need}."
                raise fault(message, *where, name)

    def _check_questions(self) -> None:
        conditions = (
            [self.under(task, levels) for task in self.tasks if task.applies(levels)]
            for levels in self.task_conditions()
        )
        check_ids(conditions, self.factors, ("steps",))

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
        return _placed(self.steps)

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
    def runs(self) -> list[tuple[list[Step], bool]]:
        """The steps in groups, each with whether it repeats for every block."""
        runs: list[tuple[list[Step], bool]] = []
        for is_task, steps in itertools.groupby(self.steps, lambda step: isinstance(step, Task)):
            if is_task:
                runs.append((list(steps), True))
            else:
                runs += [
                    (s.steps, True) if isinstance(s, EachBlock) else ([s], False) for s in steps
                ]
        return runs

    @cached_property
    def tasks(self) -> list[Task]:
        return [step for _, step in self.placed_steps() if isinstance(step, Task)]

    @property
    def task(self) -> Task:
        """The first task step, which chooses the stimuli for all."""
        return self.tasks[0]

    @property
    def task_kinds(self) -> list[str]:
        return list(dict.fromkeys(task.kind for task in self.tasks))

    def under(self, task: Task, levels: Mapping[str, str]) -> Task:
        """A task step's settings, with what these levels of the factors change."""
        for factor, level in levels.items():
            if isinstance(changes := self.factors[factor][level], dict):
                task = task.changed(changes)
        return task

    def task_at(self, step_name: str, levels: Mapping[str, str]) -> Task:
        """The settings of a trial in this step. A practice is of the task that follows it."""
        key = (step_name, *levels.items())
        if key not in self._tasks_found:
            self._tasks_found[key] = self._find_task(step_name, levels)
        return self._tasks_found[key]

    @cached_property
    def _tasks_found(self) -> dict[tuple[object, ...], Task]:
        """Every person's flow asks, and validating the settings again is slow."""
        return {}

    def _find_task(self, step_name: str, levels: Mapping[str, str]) -> Task:
        steps = [step for _, step in self.placed_steps() if id(step) in self.step_names]
        at = list(self.step_names.values()).index(step_name)
        nearest = (*steps[at:], *reversed(steps[:at]))
        task = next(step for step in nearest if isinstance(step, Task) and step.applies(levels))
        return self.under(task, levels)

    def follows_each(self, task: Task) -> bool:
        """Whether each of its trials comes straight after another task's, in every condition."""
        run = next(steps for steps, _ in self.runs if any(step is task for step in steps))
        for step in reversed(list(itertools.takewhile(lambda step: step is not task, run))):
            when = getattr(step, "when", {})
            if all(task.when.get(factor, level) == level for factor, level in when.items()):
                return task.after_each and isinstance(step, Task) and step.applies(task.when)
        return False

    def has_played(self, step_name: str, levels: Mapping[str, str]) -> bool:
        """Whether a task step before this one has played the main stimuli."""
        steps = (step for _, step in self.placed_steps())
        before = itertools.takewhile(lambda step: self.step_names.get(id(step)) != step_name, steps)
        return any(isinstance(step, Task) and step.applies(levels) for step in before)

    def variants(self, kind: str | None = None) -> list[Any]:
        """The settings that some condition gives a task step, or a step of this kind."""
        found = {}
        for levels in self.task_conditions():
            for task in self.tasks:
                if task.applies(levels) and kind in (None, task.kind):
                    settings = self.under(task, levels)
                    found[task.kind, settings.model_dump_json()] = settings
        return list(found.values())

    def task_conditions(self) -> list[dict[str, str]]:
        """Every combination of the levels that choose or change a task."""
        names = {*self.setting_factors, *(name for task in self.tasks for name in task.when)}
        return combinations({name: own for name, own in self.factors.items() if name in names})

    @cached_property
    def setting_factors(self) -> list[str]:
        """Those whose levels change a task's settings."""
        first_levels = {name: next(iter(own.values())) for name, own in self.factors.items()}
        return [name for name, level in first_levels.items() if isinstance(level, dict)]

    def asked_labels(self, task: Task, offered: list[str]) -> list[str]:
        """Those that a task asks about. Its `labels` setting may name groups of them."""
        asked = task.asked_labels(offered)
        return self.labels.expand(asked) if task.labels else asked

    def check_labels(self, found: list[str]) -> None:
        """`found` are those that the stimuli hold."""
        labels = [*found, *self.labels]
        if not labels and any(task.needs_truth for task in self.tasks):
            raise EarmarkError("These recordings have no truth, so list the `labels` to offer.")
        for task in self.variants():
            for label in self.asked_labels(task, labels):
                if label not in labels:
                    known = dict.fromkeys([*(path[-1] for path in self.labels.groups), *labels])
                    raise EarmarkError(f"The `{task.kind}` step: {unknown('label', label, known)}")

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

    def _is_column(self, factor: str) -> bool:
        """Whether the factor can only be a column of the recordings table."""
        steps = (step for _, step in self.placed_steps() if isinstance(step, OptionalStep))
        tested = (name for step in steps for name in step.when)
        return factor not in (*STIMULUS_FACTORS, *self.setting_factors, *tested)

    @property
    def stimulus_factors(self) -> list[str]:
        by_task = ["task"] if self.task.has_stimuli_by_task else []
        shaping = (*STIMULUS_FACTORS, *by_task)
        return [name for name in self.factors if name in shaping or self._is_column(name)]

    def stimulus_cells(self) -> list[StimulusCell]:
        cells = combinations({name: self.factors[name] for name in self.stimulus_factors})
        return [
            StimulusCell(cell, {name: self.factors[name][level] for name, level in cell.items()})
            for cell in cells
        ]

    def cells(self) -> list[dict[str, str]]:
        """Every combination of the between factors' levels."""
        return combinations(self.between)


def _placed(steps: list[Step]) -> Iterator[tuple[Location, Step]]:
    for index, step in enumerate(steps):
        at: Location = ("steps", index, step.kind)
        yield at, step
        for position, inner in enumerate(step.steps if isinstance(step, EachBlock) else ()):
            yield (*at, position, inner.kind), inner


def combinations(factors: Factors) -> list[dict[str, str]]:
    rows = itertools.product(*factors.values())
    return [dict(zip(factors, levels, strict=True)) for levels in rows]


def parse_study(texts: dict[str, str], folder: Path | None = None) -> StudyFile:
    """Read `texts["study.yaml"]`. Files that it names come from `texts`, then from `folder`."""
    return _parse(STUDY_FILE, Sources(dict(texts), folder))


def resolve_version_1(texts: dict[str, str]) -> str:
    """The resolved design of a study that version 1 built, as that version read its file."""
    context = {"sources": Sources(dict(texts)), "version_1": True}
    return Document(STUDY_FILE, texts[STUDY_FILE]).parse(StudyFile, context).resolved()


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
