"""Questions about each region. Proximity is a built-in one, stored in a field of its own."""

from operator import itemgetter
from typing import Annotated

from pydantic import AfterValidator

from earmark.analysis.answer_cells import as_cell
from earmark.analysis.columns import SCHEMA
from earmark.base import EarmarkError, Json
from earmark.design.questions import Question, checked_answers
from earmark.design.section import fault, fold
from earmark.design.task_questions import TaskQuestions
from earmark.tasks.questions import in_words

# An answer's column stands beside these.
_TAKEN = {*SCHEMA["annotations"], "trial", "provenance", "prelabel", "answers"}


def _have_free_columns(questions: list[Question]) -> list[Question]:
    for index, question in enumerate(questions):
        if (name := fold(question.id)) == "proximity":
            raise fault("this question is built in: write `proximity: true`.", index, "id")
        if name in _TAKEN:
            raise fault(f"annotations.csv has a column '{name}'; use another id.", index, "id")
    return questions


RegionQuestions = Annotated[TaskQuestions, AfterValidator(_have_free_columns)]


def checked(regions: list[Json], questions: list[Question], timed_out: bool) -> list[Json]:
    """As they are stored: with `answers` only where there are questions."""
    stored = []
    for number, region in enumerate(map(dict, regions), 1):
        try:
            answers = checked_answers(questions, region.pop("answers"), timed_out)
        except EarmarkError as error:
            raise EarmarkError(f"Region {number} ({_span(region)}): {error}") from None
        stored.append(region | {"answers": answers} if questions else region)
    return stored


def as_rows(regions: list[Json], questions: list[Question]) -> list[Json]:
    """Stored regions, with a column for each question."""
    rows = []
    for row in map(dict, regions):
        answers = row.pop("answers", {})
        rows.append(row | {q.id: as_cell(answers.get(q.id, "")) for q in questions})
    return rows


def described(regions: list[Json], questions: list[Question]) -> str:
    """For the console: a line for each region that has answers."""
    return "\n".join(
        f"{region['label']} ({_span(region)}) – {in_words(questions, region['answers'])}"
        for region in sorted(regions, key=itemgetter("onset"))
        if region.get("answers")
    )


def _span(region: Json) -> str:
    return f"{region['onset']:g} s to {region['offset']:g} s"
