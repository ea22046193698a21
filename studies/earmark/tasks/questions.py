"""What the tasks that ask questions say of them: in the console, and in a paper's methods."""

from collections.abc import Sequence

from earmark.base import Json
from earmark.design.questions import Question
from earmark.report.wording import listed


def in_words(questions: Sequence[Question], answers: Json) -> str:
    """Such as "liking: 4 of 5; sources: dog, bell"."""
    parts = []
    for question in (question for question in questions if question.id in answers):
        value = answers[question.id]
        if question.type == "likert":
            value = f"{value} of {question.points}"
        elif question.type == "multiple":
            value = ", ".join(value)
        elif question.type == "text":
            value = f"“{value}”"
        parts.append(f"{question.id}: {value}")
    return "; ".join(parts)


def as_asked(questions: Sequence[Question]) -> str:
    return listed(f"“{question.text}” ({_scale(question)})" for question in questions)


def _scale(question: Question) -> str:
    ends = f", from “{question.low}” to “{question.high}”" if question.low and question.high else ""
    options = [f"“{option}”" for option in question.options]
    scales = {
        "likert": f"{question.points} points{ends}",
        "slider": f"a slider{ends}",
        "single": listed(options, "or"),
        "multiple": f"any of {listed(options)}",
        "number": "a number",
        "text": "free text",
    }
    return scales[question.type] + ("" if question.required else "; optional")
