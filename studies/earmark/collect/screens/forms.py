"""Screens to read or fill in."""

from earmark.base import Json
from earmark.collect.flow import Screen, Visit
from earmark.collect.markdown import render
from earmark.collect.screens.base import ScreenKind, Verdict
from earmark.design.questions import checked_answers
from earmark.http.api import Body, validated


class InstructionsScreen(ScreenKind):
    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        return [f"assets/{name}" for name in render(screen.step.text).files]

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        return {"html": render(screen.step.text).html(urls)}


class ConsentAnswer(Body):
    agree: bool


class ConsentScreen(InstructionsScreen):
    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        return super().show(visit, screen, urls) | {"version": screen.step.recorded_version}

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        agree = validated(ConsentAnswer, answer).agree
        stored = {"agree": agree, "version": screen.step.recorded_version}
        return Verdict(stored, ending=None if agree else "declined")


class QuestionnaireAnswer(Body):
    answers: Json


class QuestionnaireScreen(ScreenKind):
    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        questions = [question.model_dump() for question in screen.step.questions]
        return {"title": screen.step.title, "questions": questions}

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        given = validated(QuestionnaireAnswer, answer).answers
        return Verdict({"answers": checked_answers(screen.step.questions, given)})
