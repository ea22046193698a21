"""How a simulated person tags: a made-up model, so that a rehearsal's report has effects to find.

Asked about each label in turn, they miss fewer sounds, give more false tags and take longer. None
of this is a claim about real listeners.
"""

import math
from typing import NamedTuple

from earmark.analysis.tag_answers import NO, NOT_SURE, YES
from earmark.base import Json
from earmark.tasks.simulated import Reply, SimulatedPerson
from earmark.tasks.tag.settings import CONFIDENCE_POINTS


class Habits(NamedTuple):
    recall: float
    false_share: float
    seconds_a_label: float


HABITS = {
    "all-at-once": Habits(recall=0.70, false_share=0.02, seconds_a_label=0.5),
    "one-at-a-time": Habits(recall=0.90, false_share=0.08, seconds_a_label=2.0),
    "exactly-one": Habits(recall=0.85, false_share=0.02, seconds_a_label=0.3),
}
# Among hundreds of labels, people neither read them all nor are tempted by each.
MOST_CONSIDERED = 20
DOUBT_WHEN_RIGHT, DOUBT_WHEN_WRONG = 0.02, 0.25


def tag(person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
    rng, ask, habits = person.rng, screen["ask"], HABITS[screen["ask"]]
    labels = [label["value"] for label in screen["labels"]]
    true = {event["label"] for event in truth}
    considered = len(labels) if ask == "one-at-a-time" else min(len(labels), MOST_CONSIDERED)
    chances = {
        True: habits.recall + 0.05 * person.care,
        False: habits.false_share * considered / len(labels),
    }
    noticed = [label for label in labels if rng.random() < chances[label in true]]
    heard = list(dict.fromkeys(person.names(label, screen) for label in noticed))
    slowness = 1 + 0.4 * person.pace * rng.lognormvariate(0, 0.4)
    listening, each = slowness * screen["duration"], slowness * habits.seconds_a_label
    seconds = round(listening + each * considered, 2)
    limit = screen["time_limit"] or math.inf

    def judged(label: str, answer: str) -> Json:
        is_right = (answer == YES) == (label in true)
        doubt = DOUBT_WHEN_RIGHT if is_right else DOUBT_WHEN_WRONG
        if screen["not_sure"] and rng.random() < doubt:
            return {"label": label, "answer": NOT_SURE}
        felt = round(rng.gauss(4.2 if is_right else 2.5, 1))
        confidence = min(max(felt, 1), CONFIDENCE_POINTS) if screen["confidence"] else None
        return {"label": label, "answer": answer, "confidence": confidence}

    answer: Json = {"heard": 1}
    if ask == "one-at-a-time":
        answer["tags"] = [
            judged(label, YES if label in heard else NO)
            | {"seconds": round(each + (0 if number else listening), 2)}
            for number, label in enumerate(labels)
            if listening + each * (number + 1) <= limit + 0.01
        ]
    elif ask == "all-at-once":
        answer["tags"] = [judged(label, YES) for label in heard]
    else:
        chosen = judged(rng.choice(heard or labels), YES)
        is_unsure = chosen["answer"] == NOT_SURE
        answer |= {"tags": [] if is_unsure else [chosen], "not_sure": is_unsure}
    played = min(screen["duration"], limit)
    log = [
        {"t": 0, "type": "play", "start": 0},
        {"t": played, "type": "pause", "start": 0, "end": played, "rate": 1},
        {"t": min(seconds, limit), "type": "submit"},
    ]
    return Reply(answer, seconds, log)
