"""A trial of a task, and the feedback after a practice trial."""

from statistics import fmean
from typing import Any

from earmark.base import EarmarkError, Json
from earmark.collect import trial_playback
from earmark.collect.flow import Screen, Visit
from earmark.collect.models import Response
from earmark.collect.screens.base import ScreenKind, Verdict, another_try
from earmark.design.steps import Practice
from earmark.http.api import Body, validated
from earmark.tasks.base import Trial

# A browser's clock differs a little from ours.
CLOCK_SLACK = 1.0


def _time_limits(trial: Trial[Any], screen: Screen) -> Json:
    if isinstance(screen.step, Practice):
        return {"time_limit": None, "min_seconds": screen.step.min_seconds}
    return {"time_limit": trial.settings.time_limit, "min_seconds": 0}


def _check_clock(limits: Json, seconds: float, timed_out: bool) -> None:
    if timed_out and seconds + CLOCK_SLACK < (limits["time_limit"] or float("inf")):
        raise EarmarkError("The time for this trial is not up yet.")
    if seconds + CLOCK_SLACK < limits["min_seconds"]:
        raise EarmarkError(f"Practise for at least {limits['min_seconds']:g} seconds.")


def _with_score(visit: Visit, trial: Trial[Any], answer: Json) -> Json:
    if not visit.study.has_score(trial):
        return answer
    return answer | {"score": trial.task.score(trial, answer)}


def _practice_verdict(visit: Visit, screen: Screen, answer: Json) -> Verdict:
    """After a practice's last screen: go on, try again, or stop."""
    step, task = screen.step, visit.trial(screen).settings
    feedback_follows = step.feedback and task.has_feedback and screen.kind == task.kind
    if screen.number < screen.of or feedback_follows or not step.min_score:
        return Verdict(answer)
    earlier = visit.person.responses.filter(
        kind=task.kind, step=screen.step_name, block=screen.block, attempt=visit.person.attempt
    )
    answers = [*earlier.values_list("answer", flat=True), answer]
    scores = [given["score"] for given in answers if given.get("score") is not None]
    if not scores or fmean(scores) >= step.min_score:
        return Verdict(answer)
    return another_try(visit, answer, step.tries, "scored too low in practice")


class TrialScreen(ScreenKind):
    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        trial = visit.trial(screen)
        return trial.task.media(trial)

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        trial = visit.trial(screen)
        task = trial.task
        return {
            "practice": screen.role == "practice",
            "number": screen.number,
            "of": screen.of,
            "prompt": trial.settings.prompt,
            **_time_limits(trial, screen),
            **({"module": f"/api/tasks/{screen.kind}.js"} if task.module else {}),
            **trial_playback.slowing(trial),
            **trial_playback.play_limit(visit, trial),
            **task.show(trial, urls),
        }

    def shows_own_work(self, visit: Visit) -> bool:
        return any(task.saves_as_it_goes for task in visit.study.tasks.values())

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        trial = visit.trial(screen)
        task = trial.task
        given = validated(task.answer, answer)
        _check_clock(_time_limits(trial, screen), seconds, given.timed_out)
        common = {"heard": given.heard, "timed_out": given.timed_out}
        if given.plays_used is not None:
            common["plays_used"] = given.plays_used
        stored = _with_score(visit, trial, common | task.accept(trial, given))
        if screen.role == "practice":
            return _practice_verdict(visit, screen, stored)
        return Verdict(stored)

    def complete(self, visit: Visit, response: Response) -> Json:
        answer = super().complete(visit, response)
        stimulus = visit.study.stimulus(response.stimulus)
        trial = visit.study.trial(
            visit.person, response.step, response.block, stimulus, response.turn
        )
        saved = trial.task.collect_saved_work(trial)
        return _with_score(visit, trial, answer | saved) if saved else answer

    def hints(self, visit: Visit, screen: Screen) -> Json:
        return {"truth": visit.trial(screen).truth}


class FeedbackScreen(ScreenKind):
    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        trial = visit.trial(screen)
        return trial.task.media(trial)

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        answer = visit.person.responses.get(turn=visit.person.turn - 1).answer
        trial = visit.trial(screen)
        return trial.task.feedback(trial, answer, urls) | {
            **trial_playback.slowing(trial),
            "task": trial.settings.kind,
            "score": answer.get("score"),
            "again": _practice_verdict(visit, screen, {}).again,
        }

    def shows_own_work(self, visit: Visit) -> bool:
        return True

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        validated(Body, answer)
        return _practice_verdict(visit, screen, {})
