"""Questions that a task asks in its trials: about the whole clip, or about each region."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from earmark.analysis.plan import Outcome
from earmark.design.questions import Question, QuestionList
from earmark.design.reading import Document
from earmark.design.section import Location, fault, fold
from earmark.design.steps import Task

MAX_QUESTIONS = 50
# A question's answers become a column beside these, in the table that the model is fitted to.
_TAKEN = ("participant", "stimulus", "log_seconds")


def from_file(value: object, context: Mapping[str, Any] | None) -> object:
    """The questions in the file that `value` names, as plain data. Anything else is left as is."""
    if not (context and isinstance(value, str) and value.lower().endswith((".yaml", ".yml"))):
        return value
    found = Document(value, context["sources"].read(value)).parse(QuestionList, {})
    return [question.model_dump() for question in found.questions]


def _listed(value: object, info: ValidationInfo) -> object:
    if isinstance(value := from_file(value, info.context), str):
        raise fault("list the questions, or name a file of them that ends in .yaml.")
    return value


def _each_once(questions: list[Question]) -> list[Question]:
    names = [fold(question.id) for question in questions]
    for index, (name, question) in enumerate(zip(names, questions, strict=True)):
        if name in names[:index]:
            raise fault(f"the question id '{question.id}' is used twice.", index, "id")
        if name in _TAKEN:
            raise fault(f"the tables have a column '{name}'; use another id.", index, "id")
    return questions


TaskQuestions = Annotated[
    list[Question],
    Field(max_length=MAX_QUESTIONS),
    BeforeValidator(_listed),
    AfterValidator(_each_once),
]
"""A setting: a list of questions, or the name of their file."""


def by_task(variants: Iterable[Task]) -> dict[str, list[Question]]:
    """Each kind of task's questions, as the first condition that asks one words it."""
    found: dict[str, dict[str, Question]] = {}
    for task in variants:
        for question in task.own_questions():
            found.setdefault(task.kind, {}).setdefault(question.id, question)
    return {kind: list(own.values()) for kind, own in found.items()}


def as_outcomes(variants: Iterable[Task]) -> dict[str, tuple[str, Outcome]]:
    """The questions that a plan may name, each with its task's kind."""
    return {
        fold(q.id): (kind, Outcome(f"rating of “{q.id}”", needs_truth=False, has_own_unit=True))
        for kind, questions in by_task(variants).items()
        for q in questions
        if q.is_ranked
    }


def check_ids(conditions: Iterable[list[Task]], factors: Iterable[str], at: Location) -> None:
    """`conditions` has each condition's tasks. Answers are pooled by id, so an id has one scale."""
    taken, meanings = set(map(fold, factors)), dict[str, object]()
    for tasks in conditions:
        asked = set()
        for kind, question in ((task.kind, q) for task in tasks for q in task.own_questions()):
            name, meaning = fold(question.id), (kind, question.id, question.scale)
            if name in taken:
                raise fault(f"a factor and a question are both named '{question.id}'.", *at)
            if name in asked:
                raise fault(f"the question id '{question.id}' is used in two task steps.", *at)
            if meanings.setdefault(name, meaning) != meaning:
                raise fault(
                    f"the question '{question.id}' has another scale or task in some condition, so "
                    "its answers cannot be compared. Give each version an id of its own.",
                    *at,
                )
            asked.add(name)
