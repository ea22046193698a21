"""Screens that play the sounds of `screening_sounds`: volume, screening and calibration."""

import math
import random
from typing import Literal

from earmark.base import EarmarkError, Json
from earmark.collect.flow import Screen, Visit
from earmark.collect.screens.base import ScreenKind, Verdict, another_try
from earmark.http.api import Body, validated


def _pool(visit: Visit, screen: Screen) -> list[Json]:
    pool: list[Json] = visit.study.about["probes"][screen.step_name]
    return pool


def _draw(visit: Visit, screen: Screen, attempt: int) -> random.Random:
    return random.Random(f"{visit.person.seed} {screen.start} {attempt}")


def _one_each(responses: list[int] | list[str], items: list[Json]) -> None:
    if len(responses) != len(items):
        raise EarmarkError(f"There are {len(items)} sounds, but {len(responses)} responses.")


class VolumeScreen(ScreenKind):
    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        return [_pool(visit, screen)[0]["file"]]

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        return {"audio": urls[0]}


class ScreeningAnswer(Body):
    responses: list[int]


class ScreeningScreen(ScreenKind):
    def _items(self, visit: Visit, screen: Screen, attempt: int) -> list[Json]:
        """The sounds of one try. In `pick-class` the example follows them."""
        rng, pool, count = _draw(visit, screen, attempt), _pool(visit, screen), screen.step.count
        if screen.step.test != "pick-class":
            return rng.sample(pool * math.ceil(count / len(pool)), count)
        wanted = screen.step.targets
        example, *targets = rng.sample([item for item in pool if item["answer"]], wanted + 1)
        others = rng.sample([item for item in pool if not item["answer"]], count - wanted)
        return [*rng.sample(targets + others, count), example]

    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        return [item["file"] for item in self._items(visit, screen, attempt)]

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        step = screen.step
        return {
            "test": step.test,
            "attempt": visit.person.attempt,
            "tries": step.tries,
            "label": step.label and visit.study.label_text(step.label),
            "example": urls[-1] if step.label else None,
            "items": [{"audio": url} for url in urls[: step.count]],
        }

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        step, responses = screen.step, validated(ScreeningAnswer, answer).responses
        key = self.hints(visit, screen)["responses"]
        _one_each(responses, key)
        correct = sum(given == right for given, right in zip(responses, key, strict=True))
        stored = {"test": step.test, "responses": responses, "correct": correct, "total": len(key)}
        stored["passed"] = correct >= step.pass_mark
        if stored["passed"]:
            return Verdict(stored)
        return another_try(visit, stored, step.tries, f"failed the {step.test} test")

    def hints(self, visit: Visit, screen: Screen) -> Json:
        items = self._items(visit, screen, visit.person.attempt)[: screen.step.count]
        return {"responses": [item["answer"] for item in items]}


class CalibrationAnswer(Body):
    responses: list[Literal["near", "far"]]


class CalibrationScreen(ScreenKind):
    def _items(self, visit: Visit, screen: Screen) -> list[Json]:
        pool = _pool(visit, screen)
        return _draw(visit, screen, 1).sample(pool, len(pool))

    def media(self, visit: Visit, screen: Screen, attempt: int) -> list[str]:
        return [item["file"] for item in self._items(visit, screen)]

    def show(self, visit: Visit, screen: Screen, urls: list[str]) -> Json:
        labels = [visit.study.label_text(item["label"]) for item in self._items(visit, screen)]
        return {"items": [{"audio": u, "label": t} for u, t in zip(urls, labels, strict=True)]}

    def judge(self, visit: Visit, screen: Screen, answer: Json, seconds: float) -> Verdict:
        responses = list[str](validated(CalibrationAnswer, answer).responses)
        items = self._items(visit, screen)
        _one_each(responses, items)
        judged = [
            {"label": item["label"], "level": item["level"], "proximity": response}
            for item, response in zip(items, responses, strict=True)
        ]
        return Verdict({"items": judged})

    def hints(self, visit: Visit, screen: Screen) -> Json:
        return {"items": self._items(visit, screen)}
