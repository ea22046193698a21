"""How a simulated person answers questions. It is made up, and no claim about real listeners."""

import math
import random
from statistics import NormalDist, fmean

from earmark.base import Json
from earmark.tasks.simulated import SimulatedPerson

# Planted, so that a rehearsal's report has something to find. By a question's id: how far
# the answer moves, in SDs of its scale, for 10 dB more and for twice as many events.
EFFECTS = {
    "liking": (-0.7, 0),
    "activity": (0, 0.7),
    "stay": (-0.5, -0.5),
    "loudness": (0.9, 0),
}
USUAL_SNR, USUAL_COUNT = 6, 3
SOUND_SD, PERSON_SD, NOISE_SD = 0.25, 0.3, 0.45


def opinion(rng: random.Random, question: Json) -> object:
    """Any answer that fits the question."""
    options = question["options"]
    match question["type"]:
        case "likert":
            return rng.randint(1, question["points"])
        case "slider":
            return round(rng.betavariate(4, 2), 2)
        case "single":
            return rng.choice(options)
        case "multiple":
            return rng.sample(options, rng.randint(1, len(options)))
        case "number":
            high = math.inf if question["max"] is None else question["max"]
            low = min(0, high) if question["min"] is None else question["min"]
            return min(high, low + round(rng.gammavariate(2, 7)))
    return "A simulated answer."


def answers_about(
    person: SimulatedPerson, questions: list[Json], events: list[Json], duration: float
) -> Json:
    """About a sound that holds these events. People partly agree, and some skip what they may."""
    sound = f"{duration} {[(event['onset'], event['label']) for event in events]}"
    levels = [event["snr"] for event in events if event.get("snr") is not None]
    louder = (fmean(levels) - USUAL_SNR) / 10 if levels else 0
    busier = math.log2(len(events) / USUAL_COUNT) if events else 0
    answers = {}
    for question in questions:
        if not question["required"] and person.rng.random() < 0.5:
            continue
        name = question["id"]
        by_level, by_count = EFFECTS.get(name, (0, 0))
        leaning = (
            by_level * louder
            + by_count * busier
            + random.Random(f"{name} {sound}").gauss(0, SOUND_SD)
            + random.Random(f"{name} {person.pace}").gauss(0, PERSON_SD)
            + person.rng.gauss(0, NOISE_SD)
        )
        answers[name] = _at(min(NormalDist().cdf(leaning), 0.999), question, person.rng)
    return answers


def _at(share: float, question: Json, rng: random.Random) -> object:
    """The answer this far along the question's scale."""
    options, low, high = question["options"], question["min"], question["max"]
    match question["type"]:
        case "likert":
            return 1 + int(share * question["points"])
        case "slider":
            return round(share, 2)
        case "single":
            return options[int(share * len(options))]
        case "number" if low is not None and high is not None:
            return min(max(low, round(low + share * (high - low), 1)), high)
    return opinion(rng, question)
