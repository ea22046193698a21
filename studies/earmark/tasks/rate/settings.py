"""The settings of the `rate` step."""

from typing import Any, Self

from pydantic import model_validator

from earmark.design.analysis_plan import Several
from earmark.design.questions import Question
from earmark.design.section import Text, fault, fold, unknown
from earmark.design.task_questions import TaskQuestions
from earmark.tasks.base import Json
from earmark.tasks.clips import ClipSettings


class RateSettings(ClipSettings):
    kind = "rate"
    unused = frozenset({"labels"})
    has_practice_score = False
    needs_truth = False

    after_each: bool = True
    questions: TaskQuestions
    # By question, what passes a check: some options, or a number, or the lowest and the highest.
    expected: dict[Text, Several] = {}

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"questions": value}

    @model_validator(mode="before")
    @classmethod
    def _file_as_a_questionnaire_names_it(cls, value: Any) -> Any:
        if not isinstance(value, dict) or "questions" in map(fold, value):
            return value
        return {"questions" if fold(key) == "file" else key: item for key, item in value.items()}

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not self.questions:
            raise fault("give one or more questions.", "questions")
        if self.checks and not self.expected:
            raise fault("say which answers pass a check, as `expected: {id: [1, 2]}`.", "checks")
        questions = {question.id: question for question in self.questions}
        for name, passing in self.expected.items():
            if name not in questions:
                raise fault(unknown("question", name, questions), "expected", name)
            if objection := _objection_to(passing, questions[name]):
                raise fault(objection, "expected", name)
        return self

    def own_questions(self) -> list[Question]:
        return self.questions

    def check_score(self, answers: Json) -> float:
        """The share of the `expected` answers that were given."""
        questions = [question for question in self.questions if question.id in self.expected]
        passed = (_passes(answers.get(q.id), self.expected[q.id], q) for q in questions)
        return sum(passed) / len(questions)


def _objection_to(passing: list[str], question: Question) -> str | None:
    if question.type == "text":
        return "a check cannot judge free text."
    if question.options:
        strange = (option for option in passing if option not in question.options)
        return next((unknown("option", option, question.options) for option in strange), None)
    try:
        ends = [int(end) if end.is_integer() else end for end in map(float, passing)]
    except ValueError:
        ends = []
    if not 1 <= len(ends) <= 2 or ends[0] > ends[-1]:
        return "give a number, or the lowest and the highest, as `[1, 2]`."
    wanted = next(filter(None, map(question.objection_to, ends)), None)
    return wanted and f"this question takes {wanted}."


def _passes(answer: Any, passing: list[str], question: Question) -> bool:
    if answer is None:
        return False
    if question.type == "multiple":
        return set(answer) == set(passing)
    if question.type == "single":
        return answer in passing
    return bool(float(passing[0]) <= answer <= float(passing[-1]))
