"""The rules of the `rate` step."""

from collections.abc import Callable, Sequence
from typing import Any

lazy import pandas as pd

from earmark.analysis.flags import Flag
from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.design.questions import answer_rows, checked_answers
from earmark.tasks.base import Answer, Json, Reply, SimulatedPerson, Trial
from earmark.tasks.clips import ClipTask, clip_methods
from earmark.tasks.questions import as_asked, in_words
from earmark.tasks.rate.settings import RateSettings
from earmark.tasks.simulated_answers import answers_about
lazy from earmark.analysis import Dataset
lazy from earmark.analysis.task_answers import about_clips
lazy from earmark.report.sections.task_answers import of_clips

SECONDS_A_QUESTION = 4


class RateAnswer(Answer):
    answers: Json


RateTrial = Trial[RateSettings]


class RateTask(ClipTask[RateSettings, RateAnswer]):
    settings = RateSettings
    answer = RateAnswer
    has_score = False
    marks_regions = False

    def show(self, trial: RateTrial, urls: list[str]) -> Json:
        questions = [question.model_dump() for question in trial.settings.questions]
        return super().show(trial, urls) | {"questions": questions, "labels": [], "wide": False}

    def accept(self, trial: RateTrial, answer: RateAnswer) -> Json:
        self.check_heard(trial, answer)
        settings = trial.settings
        answers = checked_answers(settings.questions, answer.answers, answer.timed_out)
        if trial.role == "check" and settings.expected:
            return {"answers": answers, "score": settings.check_score(answers)}
        return {"answers": answers}

    def flags(self, trial: RateTrial, answer: Json, seconds: float) -> int:
        raised = super().flags(trial, answer, seconds)
        # Someone who has just worked on this clip need not play it again.
        return raised & Flag.FAILED_CHECK if trial.heard_before else raised

    def rows(self, trial: RateTrial, answer: Json) -> dict[str, list[Json]]:
        return {"ratings": answer_rows(answer["answers"])}

    def outcome_table(self, data: Dataset, outcome: str) -> pd.DataFrame:
        return about_clips(data).outcome_table(outcome)

    def methods(self, design: StudyFile) -> list[str]:
        return [*by_condition(design, "rate", _asked), *clip_methods(design, "rate")]

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return [of_clips]

    def describe(self, trial: RateTrial, answer: Json) -> str:
        return in_words(trial.settings.questions, answer["answers"]) or "No answers."

    def expected_seconds(self, trial: RateTrial) -> float:
        listening = 0 if trial.heard_before else trial.listening_seconds
        return listening + SECONDS_A_QUESTION * len(trial.settings.questions)

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        duration = screen["duration"]
        answers = answers_about(person, screen["questions"], truth, duration)
        each = person.pace * person.rng.lognormvariate(0, 0.25) * SECONDS_A_QUESTION
        log = [
            {"t": 1, "type": "play", "start": 0},
            {"t": 1 + duration, "type": "pause", "start": 0, "end": duration, "rate": 1},
        ]
        return Reply({"answers": answers, "heard": 1}, 1 + duration + each * len(answers), log)


def _asked(settings: RateSettings) -> str:
    prompt = f", under the prompt “{settings.prompt}”," if settings.prompt else ""
    return f"participants were asked{prompt} about each clip: {as_asked(settings.questions)}"
