"""The `analysis` section of a study file."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Annotated, Any, Protocol, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator
lazy import pandas as pd

from earmark.analysis.columns import factor_column
from earmark.analysis.flags import FLAG_NAMES
from earmark.analysis.plan import AnalysisPlan, Outcome
from earmark.analysis.tag_answers import TRUE_LABELS
from earmark.base import EarmarkError
from earmark.base.task_types import load_task
from earmark.design.questions import Question
from earmark.design.section import Location, Section, Text, fault, fold, unknown
from earmark.design.steps import Factors, Questionnaire, Step, Task
from earmark.design.stimuli import Recordings
from earmark.design.task_questions import as_outcomes
lazy from earmark.analysis.plan_model import column_values

MEASURED = ("duration", "polyphony", "gini")
"""The columns that every set of stimuli has."""
MAX_CATEGORIES = 20
_NUMERIC = ("likert", "slider", "number")
_OF_ANSWERS = ("answer", "unless", "below", "above")

Several = Annotated[
    list[Text],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    Field(min_length=1),
]
"""One name, or a list of them."""


class PlannedStudy(Protocol):
    """What a plan needs of the study file that holds it."""

    @property
    def factors(self) -> Factors: ...
    @property
    def recordings(self) -> Recordings | None: ...
    @property
    def task(self) -> Task: ...
    @property
    def task_kinds(self) -> list[str]: ...
    def variants(self) -> list[Any]: ...
    def placed_steps(self) -> Iterator[tuple[Location, Step]]: ...


class ContrastSettings(Section):
    name: Text | None = Field(None, max_length=100)
    compare: dict[Text, list[Several]] = Field(min_length=1, max_length=2)
    at: dict[Text, Several] = {}

    def check(self, factors: Factors, at: Location) -> None:
        for factor, sides in self.compare.items():
            _check_levels(factors, factor, [*chain(*sides)], (*at, "compare", factor))
            if len(sides) != 2:
                message = "give two sides, as `[a, b]`, or `[[a, b], c]` for a mean of levels."
                raise fault(message, *at, "compare", factor)
        for factor, levels in self.at.items():
            _check_levels(factors, factor, levels, (*at, "at", factor))
            if factor in self.compare:
                raise fault("this factor is compared already.", *at, "at", factor)

    @property
    def identity(self) -> object:
        """The same for two ways of writing one test."""
        sides = {factor: set(map(frozenset, own)) for factor, own in self.compare.items()}
        return sides, {factor: set(levels) for factor, levels in self.at.items()}


def _check_levels(factors: Factors, factor: str, levels: list[str], at: Location) -> None:
    if factor not in factors:
        raise fault(unknown("factor", factor, factors), *at)
    for level in levels:
        if level not in factors[factor]:
            raise fault(unknown("level", level, factors[factor]), *at)
        if levels.count(level) > 1:
            raise fault(f"the level '{level}' is given twice.", *at)


class CovariateSettings(Section):
    question: Text | None = None
    column: Text | None = None
    categories: bool = False

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        raise fault(f"write `question: {value}` or `column: {value}`.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.question) == bool(self.column):
            raise fault("give either a `question` or a `column`.")
        return self

    def check(self, study: PlannedStudy, at: Location) -> None:
        if self.question:
            question, is_asked_once = _find(study, self.question, (*at, "question"))
            if question.type in ("multiple", "text"):
                raise fault(f"a `{question.type}` question cannot be a covariate.", *at)
            if not is_asked_once:
                raise fault("ask everyone this once: outside `each_block`, with no `when`.", *at)
        elif self.column in study.factors:
            raise fault("this is a factor, so the model has it already.", *at, "column")
        elif not (study.recordings and study.recordings.table) and self.column not in MEASURED:
            raise fault(unknown("column", self.column, MEASURED), *at, "column")

    def objection_to(self, stimuli: list[dict[str, Any]]) -> str | None:
        """Why the column will not do for these stimuli, each of which is its row."""
        if self.column not in stimuli[0]:
            return unknown("column", self.column, list(stimuli[0])[1:])
        rows = pd.DataFrame(stimuli).set_index("file").fillna("")
        try:
            values = column_values(rows[self.column], self.categories)
        except EarmarkError as error:
            return f"{str(error).split(': ', 1)[-1]} For names, add `categories: true`."
        if values.isna().any():
            return f"{values.isna().idxmax()} has no {self.column}."
        if self.categories and values.nunique() > (most := min(MAX_CATEGORIES, len(values) // 2)):
            return f"{values.nunique()} categories are too many; these recordings allow {most}."
        return None


class RuleSettings(Section):
    flag: Text | None = None
    score_below: float | None = Field(None, gt=0, le=1)
    seconds_below: float | None = Field(None, gt=0)
    seconds_above: float | None = Field(None, gt=0)
    question: Text | None = None
    answer: Several | None = None
    unless: Several | None = None
    below: float | None = None
    above: float | None = None

    @field_validator("flag")
    @classmethod
    def _is_a_flag(cls, flag: str | None) -> str | None:
        if flag is not None and fold(flag) not in FLAG_NAMES[-1]:
            raise fault(unknown("flag", flag, FLAG_NAMES[-1]))
        return flag and fold(flag)

    @model_validator(mode="after")
    def _is_one_test(self) -> Self:
        given = {name for name, value in self if value is not None}
        if len(given - {*_OF_ANSWERS}) != 1:
            raise fault(
                "give each rule one of `flag`, `score_below`, `seconds_below`, `seconds_above` "
                "and `question`."
            )
        if len(given & {*_OF_ANSWERS}) != ("question" in given):
            raise fault("a `question` goes with one of `answer`, `unless`, `below` and `above`.")
        return self

    def check(self, study: PlannedStudy, at: Location) -> None:
        if self.flag == "failed_check" and not any(task.checks for task in study.variants()):
            raise fault(f"the `{study.task.kind}` step has no `checks` to fail.", *at, "flag")
        if self.score_below and not any(load_task(kind).has_score for kind in study.task_kinds):
            raise fault(f"the `{study.task.kind}` step has no score.", *at, "score_below")
        if self.question is None:
            return
        question = _find(study, self.question, (*at, "question"))[0]
        if question.type == "text":
            raise fault("a rule cannot judge free text.", *at, "question")
        key = next(key for key in _OF_ANSWERS if getattr(self, key) is not None)
        if question.type in _NUMERIC and key in ("below", "above"):
            return
        points = range(1, question.points + 1) if question.type == "likert" else ()
        options = question.options or list(map(str, points))
        if not options or key in ("below", "above"):
            instead = "`answer` or `unless`" if options else "`below` or `above`"
            raise fault(f"for a `{question.type}` question, use {instead}.", *at, key)
        for answer in getattr(self, key):
            if answer not in options:
                raise fault(unknown("answer", answer, options), *at, key)


def _find(study: PlannedStudy, name: str, at: Location) -> tuple[Question, bool]:
    """A question, and whether everyone is asked it once."""
    questions = {
        question.id: (question, not step.when and "each_block" not in place)
        for place, step in study.placed_steps()
        if isinstance(step, Questionnaire)
        for question in step.questions
    }
    if name not in questions:
        raise fault(unknown("question", name, questions), *at)
    return questions[name]


class Analysis(Section):
    hypothesis: Text | None = Field(None, max_length=5000)
    outcome: Annotated[str, BeforeValidator(fold)]
    contrasts: list[ContrastSettings] = Field(min_length=1, max_length=50)
    covariates: list[CovariateSettings] = Field([], max_length=20)
    exclude: list[RuleSettings] = Field([], max_length=50)
    smallest_effect: float | None = Field(None, gt=0)

    def check(self, study: PlannedStudy) -> None:
        if self.outcome not in (outcomes := _outcomes(study)):
            raise fault(unknown("outcome", self.outcome, outcomes), "analysis", "outcome")
        kind, outcome = outcomes[self.outcome]
        switch, variants = outcome.needs_setting, [v for v in study.variants() if v.kind == kind]
        if switch and not all(getattr(settings, switch) for settings in variants):
            raise fault(f"this needs `{switch}: true` in every condition.", "analysis", "outcome")
        if (self.smallest_effect or 0) >= 1 and not outcome.has_own_unit:
            message = "give a share below 1: 0.05 is 0.05 of a score, or 5% of a time."
            raise fault(message, "analysis", "smallest_effect")
        for index, contrast in enumerate(self.contrasts):
            contrast.check(study.factors, ("analysis", "contrasts", index))
        for index, covariate in enumerate(self.covariates):
            covariate.check(study, ("analysis", "covariates", index))
        for index, rule in enumerate(self.exclude):
            rule.check(study, ("analysis", "exclude", index))
        _check_distinct("contrasts", (contrast.identity for contrast in self.contrasts))
        _check_distinct("covariates", (c.question or c.column for c in self.covariates))
        _check_distinct("exclude", self.exclude)

    def check_recordings(
        self, study: PlannedStudy, rows: list[dict[str, Any]], has_truth: bool
    ) -> None:
        untrue = "this needs a truth, and the recordings have none."
        is_weak = TRUE_LABELS in rows[0]
        if is_weak:
            untrue = "this needs a truth with times, and the recordings have only their labels."
        weakly = [kind for kind in study.task_kinds if is_weak and load_task(kind).takes_weak_truth]
        kind, outcome = _outcomes(study)[self.outcome]
        if outcome.needs_truth and not (has_truth or kind in weakly):
            raise fault(untrue, "analysis", "outcome")
        for index, rule in enumerate(self.exclude):
            if rule.score_below and not (has_truth or weakly):
                raise fault(untrue, "analysis", "exclude", index, "score_below")
        for index, covariate in enumerate(self.covariates):
            if covariate.column and (objection := covariate.objection_to(rows)):
                raise fault(objection, "analysis", "covariates", index, "column")

    def as_plan(self, study: PlannedStudy) -> AnalysisPlan:
        """As it travels with the data."""
        given, (task, outcome) = self.model_dump(), _outcomes(study)[self.outcome]
        for contrast in given["contrasts"]:
            contrast |= {key: _by_column(contrast[key]) for key in ("compare", "at")}
        for covariate in given["covariates"]:
            if name := covariate["question"]:
                covariate["categories"] |= _find(study, name, ())[0].type == "single"
        about = {"task": task, "outcome_text": outcome.text, "is_time": outcome.is_time}
        return AnalysisPlan.from_json(given | about)


def _outcomes(study: PlannedStudy) -> dict[str, tuple[str, Outcome]]:
    """Each that a plan may name, with the kind of the first task that has it."""
    found: dict[str, tuple[str, Outcome]] = {}
    for kind in study.task_kinds:
        for name, outcome in load_task(kind).outcomes().items():
            found.setdefault(name, (kind, outcome))
    return found | as_outcomes(study.variants())


def _check_distinct(key: str, items: Iterable[object]) -> None:
    seen: list[object] = []
    for index, item in enumerate(items):
        if item in seen:
            raise fault(f"this repeats number {seen.index(item) + 1}.", "analysis", key, index)
        seen.append(item)


def _by_column(factors: Mapping[str, Any]) -> dict[str, Any]:
    return {factor_column(name): levels for name, levels in factors.items()}
