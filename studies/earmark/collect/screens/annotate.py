"""Marking the sounds of a scene, and the feedback after a practice scene."""

from statistics import fmean
from typing import Literal

from pydantic import Field

from earmark.analysis.segments import segment_f
from earmark.base import EarmarkError
from earmark.collect.flow import Place, Visit
from earmark.collect.models import Response
from earmark.collect.screens.base import Json, Screen, Verdict, another_try
from earmark.db import rows
from earmark.design.steps import Annotate, Practice
from earmark.http.api import Body, validated

MAX_REGIONS = 2000
ENOUGH_HEARD = 0.95
# A browser's idea of the duration and of the clock differs a little from ours.
END_SLACK, CLOCK_SLACK = 0.05, 1.0


class Region(Body):
    onset: float
    offset: float
    label: str | None = None
    proximity: Literal["near", "far", "not sure"] | None = None


class AnnotateAnswer(Body):
    regions: list[Region] = Field(max_length=MAX_REGIONS)
    heard: float | None = Field(None, ge=0, le=1.001)
    timed_out: bool = False


def check_clock(visit: Visit, place: Place, seconds: float, timed_out: bool) -> None:
    limits = time_limits(visit, place)
    if timed_out and seconds + CLOCK_SLACK < (limits["time_limit"] or float("inf")):
        raise EarmarkError("The time for this trial is not up yet.")
    if seconds + CLOCK_SLACK < limits["min_seconds"]:
        raise EarmarkError(f"Practise for at least {limits['min_seconds']:g} seconds.")


def time_limits(visit: Visit, place: Place) -> Json:
    if isinstance(place.step, Practice):
        return {"time_limit": None, "min_seconds": place.step.min_seconds}
    return {"time_limit": visit.study.design.task.time_limit, "min_seconds": 0}


def heading(visit: Visit, place: Place) -> Json:
    task = visit.level(place, "task")
    return {
        "practice": place.role == "practice",
        "number": place.number,
        "of": place.of,
        "prompt": (task and task.prompt) or visit.study.design.task.prompt,
        **time_limits(visit, place),
    }


def _settings(visit: Visit) -> Annotate:
    assert isinstance(visit.study.design.task, Annotate)
    return visit.study.design.task


def _labels(visit: Visit, place: Place) -> list[str]:
    task = visit.level(place, "task")
    return (task and task.labels) or visit.study.labels


def _asks_proximity(visit: Visit, place: Place) -> bool:
    task = visit.level(place, "task")
    return _settings(visit).proximity if not task or task.proximity is None else task.proximity


def _truth(visit: Visit, place: Place) -> list[Json]:
    labels = _labels(visit, place)
    return [e for e in visit.study.stimulus(place.stimulus).events if e["label"] in labels]


def _spans(regions: list[Json]) -> list[tuple[float, float, str]]:
    return [(region["onset"], region["offset"], region["label"]) for region in regions]


def trial_score(truth: list[Json], regions: list[Json]) -> float | None:
    return segment_f(_spans(truth), _spans(regions))


def _practice_verdict(visit: Visit, place: Place, answer: Json) -> Verdict:
    """After a practice's last screen: go on, try again, or stop."""
    step = place.step
    is_last = place.number == place.of and (place.kind == "feedback" or not step.feedback)
    if not (is_last and step.min_score):
        return Verdict(answer)
    earlier = visit.person.responses.filter(
        kind="annotate", step=place.step_name, block=place.block, attempt=visit.person.attempt
    )
    answers = [*earlier.values_list("answer", flat=True), answer]
    scores = [given["score"] for given in answers if given.get("score") is not None]
    if not scores or fmean(scores) >= step.min_score:
        return Verdict(answer)
    return another_try(visit, answer, step.tries, "scored too low in practice")


class SceneScreen(Screen):
    def _visualization(self, visit: Visit, place: Place) -> str:
        return visit.level(place, "visualization") or _settings(visit).visualization

    def media(self, visit: Visit, place: Place, attempt: int) -> list[str]:
        pictures = {"waveform": [".json"], "spectrogram": [".webp"], "none": []}
        endings = [".flac", *pictures[self._visualization(visit, place)]]
        return [f"media/{place.stimulus}{ending}" for ending in endings]

    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        stimulus, picture = visit.study.stimulus(place.stimulus), self._visualization(visit, place)
        ticks = visit.study.about["frequency_ticks"][str(stimulus.rate)]
        return {
            "audio": urls[0],
            "duration": stimulus.duration,
            "visualization": picture,
            "peaks": urls[1] if picture == "waveform" else None,
            "spectrogram": urls[1] if picture == "spectrogram" else None,
            "frequency_ticks": ticks if picture == "spectrogram" else [],
            "labels": [
                {"value": label, "text": visit.study.label_text(label)}
                for label in _labels(visit, place)
            ],
        }


class AnnotateScreen(SceneScreen):
    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        interface = visit.level(place, "interface")
        return {
            **super().show(visit, place, urls),
            **heading(visit, place),
            "proximity": _asks_proximity(visit, place),
            "aids": ((interface and interface.aids) or _settings(visit).aids).model_dump(),
            "must_listen": _settings(visit).must_listen,
        }

    def judge(self, visit: Visit, place: Place, answer: Json, seconds: float) -> Verdict:
        given = validated(AnnotateAnswer, answer)
        check_clock(visit, place, seconds, given.timed_out)
        if (
            _settings(visit).must_listen
            and not given.timed_out
            and (given.heard or 0) < ENOUGH_HEARD
        ):
            raise EarmarkError("Listen to the whole scene before submitting.")
        regions = self._regions(visit, place, given)
        stored: Json = {
            "regions": [region for region in regions if region["label"]],
            "heard": given.heard,
            "timed_out": given.timed_out,
        }
        if unlabelled := [region for region in regions if not region["label"]]:
            stored["unlabelled"] = unlabelled
        if visit.study.about["has_truth"]:
            stored["score"] = trial_score(_truth(visit, place), stored["regions"])
        if place.role == "practice":
            return _practice_verdict(visit, place, stored)
        return Verdict(stored)

    def _regions(self, visit: Visit, place: Place, given: AnnotateAnswer) -> list[Json]:
        duration = visit.study.stimulus(place.stimulus).duration
        labels, asks_proximity = _labels(visit, place), _asks_proximity(visit, place)
        for number, region in enumerate(given.regions, 1):
            if region.onset >= region.offset:
                fault = "must end after it begins"
            elif not (0 <= region.onset < duration and region.offset <= duration + END_SLACK):
                fault = f"is outside the scene's {duration:g} s"
            elif region.label is None and not given.timed_out:
                fault = "needs a label"
            elif region.label is not None and region.label not in labels:
                fault = f"has the label '{region.label[:60]}'; use {', '.join(labels)}"
            elif asks_proximity and region.proximity is None and not given.timed_out:
                fault = "needs a proximity: near, far or not sure"
            elif region.proximity and not asks_proximity:
                fault = "has a proximity, which this task does not ask for"
            else:
                continue
            span = f"{region.onset:g} s to {region.offset:g} s"
            raise EarmarkError(f"Region {number} ({span}) {fault}.")
        return [vars(r) | {"offset": min(r.offset, duration)} for r in given.regions]

    def hints(self, visit: Visit, place: Place) -> Json:
        return {"truth": _truth(visit, place)}


class FeedbackScreen(SceneScreen):
    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        last = ("participant_id = %s AND turn = %s", visit.person.id, visit.person.turn - 1)
        answer = rows.value(Response, "answer", *last)
        truth = [
            {"onset": onset, "offset": offset, "label": label, "proximity": None}
            for onset, offset, label in _spans(_truth(visit, place))
        ]
        return super().show(visit, place, urls) | {
            "truth": truth,
            "regions": answer["regions"],
            "score": answer.get("score"),
            "again": _practice_verdict(visit, place, {}).again,
        }

    def judge(self, visit: Visit, place: Place, answer: Json, seconds: float) -> Verdict:
        return _practice_verdict(visit, place, {})
