"""Screens that play the sounds of `collect.probes`: volume, screening and calibration."""

import random
from typing import Literal

from earmark.base import EarmarkError
from earmark.collect.flow import Place, Visit
from earmark.collect.screens.base import Json, Screen, Verdict, another_try
from earmark.http.api import Body, validated


def _pool(visit: Visit, place: Place) -> list[Json]:
    pool: list[Json] = visit.study.about["probes"][place.step_name]
    return pool


def _draw(visit: Visit, place: Place, attempt: int) -> random.Random:
    return random.Random(f"{visit.person.seed} {place.start} {attempt}")


def _one_each(responses: list[int] | list[str], items: list[Json]) -> None:
    if len(responses) != len(items):
        raise EarmarkError(f"There are {len(items)} sounds, but {len(responses)} responses.")


class VolumeScreen(Screen):
    def media(self, visit: Visit, place: Place, attempt: int) -> list[str]:
        return [_pool(visit, place)[0]["file"]]

    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        return {"audio": urls[0]}


class ScreeningAnswer(Body):
    responses: list[int]


class ScreeningScreen(Screen):
    def _items(self, visit: Visit, place: Place, attempt: int) -> list[Json]:
        """The sounds of one try. In `pick-class` the example follows them."""
        rng, pool, count = _draw(visit, place, attempt), _pool(visit, place), place.step.count
        if place.step.test != "pick-class":
            return rng.sample(pool * -(-count // len(pool)), count)
        wanted = place.step.targets
        example, *targets = rng.sample([item for item in pool if item["answer"]], wanted + 1)
        others = rng.sample([item for item in pool if not item["answer"]], count - wanted)
        return [*rng.sample(targets + others, count), example]

    def media(self, visit: Visit, place: Place, attempt: int) -> list[str]:
        return [item["file"] for item in self._items(visit, place, attempt)]

    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        step = place.step
        return {
            "test": step.test,
            "attempt": visit.person.attempt,
            "tries": step.tries,
            "label": step.label and visit.study.label_text(step.label),
            "example": urls[-1] if step.label else None,
            "items": [{"audio": url} for url in urls[: step.count]],
        }

    def judge(self, visit: Visit, place: Place, answer: Json, seconds: float) -> Verdict:
        step, responses = place.step, validated(ScreeningAnswer, answer).responses
        key = self.hints(visit, place)["responses"]
        _one_each(responses, key)
        correct = sum(given == right for given, right in zip(responses, key, strict=True))
        stored = {"test": step.test, "responses": responses, "correct": correct, "total": len(key)}
        stored["passed"] = correct >= step.pass_mark
        if stored["passed"]:
            return Verdict(stored)
        return another_try(visit, stored, step.tries, f"failed the {step.test} test")

    def hints(self, visit: Visit, place: Place) -> Json:
        items = self._items(visit, place, visit.person.attempt)[: place.step.count]
        return {"responses": [item["answer"] for item in items]}


class CalibrationAnswer(Body):
    responses: list[Literal["near", "far"]]


class CalibrationScreen(Screen):
    def _items(self, visit: Visit, place: Place) -> list[Json]:
        pool = _pool(visit, place)
        return _draw(visit, place, 1).sample(pool, len(pool))

    def media(self, visit: Visit, place: Place, attempt: int) -> list[str]:
        return [item["file"] for item in self._items(visit, place)]

    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        labels = [visit.study.label_text(item["label"]) for item in self._items(visit, place)]
        return {"items": [{"audio": u, "label": t} for u, t in zip(urls, labels, strict=True)]}

    def judge(self, visit: Visit, place: Place, answer: Json, seconds: float) -> Verdict:
        responses = list[str](validated(CalibrationAnswer, answer).responses)
        items = self._items(visit, place)
        _one_each(responses, items)
        judged = [
            {"label": item["label"], "level": item["level"], "proximity": response}
            for item, response in zip(items, responses, strict=True)
        ]
        return Verdict({"items": judged})

    def hints(self, visit: Visit, place: Place) -> Json:
        return {"items": self._items(visit, place)}
