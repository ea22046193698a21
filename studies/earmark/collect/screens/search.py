"""Finding every instance of one sound in a long track."""

from typing import Any

from django.db import transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver

from earmark.collect.flow import Place, Visit
from earmark.collect.models import Participant, Response
from earmark.collect.screens.annotate import check_clock, heading
from earmark.collect.screens.base import Json, Screen, Verdict
from earmark.design.factors import Interface
from earmark.http.api import Body, Refusal, validated
from earmark.tasks.search import labelling
from earmark.tasks.search.models import Session


class SearchAnswer(Body):
    timed_out: bool = False


def _target(visit: Visit, place: Place) -> str:
    return str(visit.level(place, "task").target)


def _suggestions(visit: Visit, place: Place) -> str:
    return (visit.level(place, "interface") or Interface()).suggestions


def _session(visit: Visit, place: Place) -> Session:
    """This turn's search, which begins when its screen is first shown."""
    person, prefix = visit.person, visit.study.prefix
    if found := Session.objects.filter(participant=person.pseudonym, turn=person.turn).first():
        return found
    blocks = (person.plan or visit.study.sample_plan)["blocks"]
    # A practice has the example of the task that it prepares for.
    owner = place.stimulus if place.role == "main" else blocks[(place.block or 1) - 1]["stimuli"][0]
    suggestions = _suggestions(visit, place)
    settings = {
        "label": _target(visit, place),
        "method": "" if suggestions == "none" else suggestions,
        "source": f"{prefix}/stimuli/{place.stimulus}.wav",
        "folder": f"{prefix}/search/{place.stimulus}",
        "example": f"{prefix}/stimuli/{owner}_example.wav",
        "duration": visit.study.stimulus(place.stimulus).duration,
    }
    with transaction.atomic():
        # Else a withdrawal at this moment would leave a search behind.
        here = Participant.objects.filter(id=person.id, progress=Participant.Progress.ACTIVE)
        if not here.select_for_update(no_key=True).exists():
            raise Refusal("busy", "This person's state has just changed. Try again.", 429)
        return Session.objects.get_or_create(
            participant=person.pseudonym, turn=person.turn, defaults=settings
        )[0]


class SearchScreen(Screen):
    def show(self, visit: Visit, place: Place, urls: list[str]) -> Json:
        return heading(visit, place) | {
            "target": visit.study.label_text(_target(visit, place)),
            "api": _session(visit, place).api,
        }

    def judge(self, visit: Visit, place: Place, answer: Json, seconds: float) -> Verdict:
        timed_out = validated(SearchAnswer, answer).timed_out
        check_clock(visit, place, seconds, timed_out)
        condition = {"target": _target(visit, place), "suggestions": _suggestions(visit, place)}
        return Verdict(condition | {"timed_out": timed_out, "regions": []})

    def hints(self, visit: Visit, place: Place) -> Json:
        target, events = _target(visit, place), visit.study.stimulus(place.stimulus).events
        return {"truth": [event for event in events if event["label"] == target]}


@receiver(pre_save, sender=Response)
def _close_into_answer(instance: Response, raw: bool, **_: Any) -> None:
    """This runs in the answer's transaction, so each label is either in the answer or refused."""
    if raw or instance.kind != "search":
        return
    searches = Session.objects.filter(participant=instance.participant.pseudonym)
    if session := searches.filter(turn=instance.turn).first():
        instance.answer["regions"] = [
            {
                "onset": region.onset,
                "offset": region.offset,
                "label": session.label,
                "at": region.at,
            }
            for region in labelling.close(session)
        ]
