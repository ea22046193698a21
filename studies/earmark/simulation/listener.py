"""How a simulated person answers: a made-up model, with misses, jitter and a near/far bias.

It has small built-in effects of loudness, visualization and class, so that a rehearsal's report
has something to find. None of them is a claim about real listeners.
"""

import math
import random
from dataclasses import dataclass, field
from functools import cache

from earmark.simulation.client import Client, Json
from earmark.simulation.searcher import Searcher

JITTER_SECONDS = {"spectrogram": 0.05, "waveform": 0.07, "none": 0.12}
SECONDS_A_REGION = {"spectrogram": 14, "waveform": 17, "none": 23}


@dataclass
class Reply:
    answer: Json
    seconds: float
    log: list[Json] = field(default_factory=list)


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-max(-30, min(30, x))))


@cache
def _class_bias(label: str) -> float:
    return random.Random(label).gauss(0, 3)


class Listener:
    def __init__(self, rng: random.Random, client: Client) -> None:
        self.rng, self.client = rng, client
        self.care = rng.gauss(0, 0.6)
        self.near_threshold = rng.gauss(3, 3)
        self.pace = rng.lognormvariate(0, 0.3)

    def reply(self, screen: Json, hints: Json) -> Reply:
        seconds = self.pace * self.rng.uniform(8, 40)
        match screen["kind"]:
            case "consent":
                return Reply({"agree": True}, seconds)
            case "screening":
                return Reply({"responses": hints["responses"]}, seconds)
            case "calibration":
                judged = [self._proximity(item["label"], item["level"]) for item in hints["items"]]
                return Reply({"responses": judged}, seconds)
            case "questionnaire":
                answers = {q["id"]: self._opinion(q) for q in screen["questions"]}
                return Reply({"answers": answers}, seconds)
            case "annotate":
                return self._annotate(screen, hints["truth"])
            case "search":
                searcher = Searcher(self.rng, self.client, self.pace, screen)
                answer = searcher.search(hints["truth"])
                return Reply(answer, searcher.clock, searcher.log[:2000])
        return Reply({}, seconds)

    def _opinion(self, question: Json) -> object:
        rng, options = self.rng, question["options"]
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

    def _proximity(self, label: str, level: float) -> str:
        chance = _logistic((level + _class_bias(label) - self.near_threshold) / 3)
        return "near" if self.rng.random() < chance else "far"

    def _annotate(self, screen: Json, truth: list[Json]) -> Reply:
        rng, duration = self.rng, screen["duration"]
        labels = [label["value"] for label in screen["labels"]]
        jitter = JITTER_SECONDS[screen["visualization"]] * math.exp(-self.care / 2)
        heard = [
            event
            for event in truth
            if rng.random() < _logistic(1.8 + self.care + 0.15 * (event.get("eslr_l") or 0))
        ]
        while rng.random() < (0.1 if truth else 0.6):
            onset = rng.uniform(0, 0.8 * duration)
            heard.append({"onset": onset, "offset": onset + 0.15 * duration, "label": None})
        regions = []
        for event in heard:
            onset = min(max(0, rng.gauss(event["onset"], jitter)), duration - 0.05)
            offset = min(max(onset + 0.05, rng.gauss(event["offset"], 2 * jitter)), duration)
            label = event["label"] if event["label"] and rng.random() > 0.04 else rng.choice(labels)
            proximity = self._proximity(label, event.get("eslr_f") or 0)
            proximity = "not sure" if rng.random() < 0.045 else proximity
            regions.append(
                {"onset": round(onset, 3), "offset": round(offset, 3), "label": label}
                | {"proximity": proximity if screen["proximity"] else None}
            )
        each = self.pace * rng.lognormvariate(0, 0.25) * SECONDS_A_REGION[screen["visualization"]]
        return _timed(screen, regions, each)


def _timed(screen: Json, regions: list[Json], seconds_a_region: float) -> Reply:
    clock = 1 + screen["duration"]
    log = [
        {"t": 1, "type": "play", "start": 0},
        {"t": clock, "type": "pause", "start": 0, "end": screen["duration"], "rate": 1},
    ]
    limit, done = screen["time_limit"] or math.inf, []
    for region in regions:
        clock = round(clock + seconds_a_region, 2)
        if clock < limit:
            log.append({"t": clock, "type": "create", "start": region["onset"]})
            log[-1]["end"] = region["offset"]
            done.append(region)
    seconds = min(max(clock + 2, screen["min_seconds"]), limit)
    log.append({"t": seconds, "type": "submit"})
    return Reply({"regions": done, "heard": 1, "timed_out": seconds == limit}, seconds, log)
