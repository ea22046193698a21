"""How a simulated person annotates: a made-up model, with misses, jitter and a near/far bias.

It has small built-in effects of loudness, visualization and class, so that a rehearsal's report
has something to find. None of them is a claim about real listeners.
"""

import math

from earmark.base import Json
from earmark.tasks.annotate.boxes import simulated_band
from earmark.tasks.annotate.prelabels.simulation import Action, anchored
from earmark.tasks.simulated import Reply, SimulatedPerson
from earmark.tasks.simulated_answers import answers_about

JITTER_SECONDS = {"spectrogram": 0.05, "waveform": 0.07, "none": 0.12}
SECONDS_A_REGION = {"spectrogram": 14, "waveform": 17, "none": 23}


def annotate(person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
    rng, duration = person.rng, screen["duration"]
    labels = [label["value"] for label in screen["labels"]]
    jitter = JITTER_SECONDS[screen["visualization"]] * math.exp(-person.care / 2)
    prelabels, asked = screen.get("prelabels") or [], screen.get("questions")

    def mark(event: Json) -> Json:
        onset = min(max(0, rng.gauss(event["onset"], jitter)), duration - 0.05)
        offset = min(max(onset + 0.05, rng.gauss(event["offset"], 2 * jitter)), duration)
        label = event["label"] if event["label"] and rng.random() > 0.04 else rng.choice(labels)
        label = person.names(label, screen)
        proximity = person.proximity(label, event.get("eslr_f") or 0)
        proximity = "not sure" if rng.random() < 0.045 else proximity
        return (
            {"onset": round(onset, 3), "offset": round(offset, 3), "label": label}
            | {"proximity": proximity if screen["proximity"] else None}
            | simulated_band(person, screen, event)
            | ({"answers": answers_about(person, asked, [event], duration)} if asked else {})
        )

    actions = anchored(person, prelabels, truth, mark) if prelabels else []
    heard = [] if prelabels else [event for event in truth if person.notices(event)]
    while rng.random() < (0.1 if truth else 0.6):
        onset = rng.uniform(0, 0.8 * duration)
        heard.append({"onset": onset, "offset": onset + 0.15 * duration, "label": None})
    actions += [("create", mark(event), 1) for event in heard]
    each = person.pace * rng.lognormvariate(0, 0.25) * SECONDS_A_REGION[screen["visualization"]]
    return _timed(screen, prelabels, actions, each)


def _timed(
    screen: Json, prelabels: list[Json], actions: list[Action], seconds_a_region: float
) -> Reply:
    clock = 1 + screen["duration"]
    log = [
        {"t": 1, "type": "play", "start": 0},
        {"t": clock, "type": "pause", "start": 0, "end": screen["duration"], "rate": 1},
    ]
    limit = screen["time_limit"] or math.inf
    given, drawn = {region["prelabel"]: dict(region) for region in prelabels}, []
    for action, region, effort in actions:
        clock = round(clock + effort * seconds_a_region, 2)
        if clock >= limit:
            break
        if action == "create":
            drawn.append(region)
        elif action == "delete":
            del given[region["prelabel"]]
        else:
            given[region["prelabel"]] = region
        if action != "keep":
            log.append({"t": clock, "type": action, "start": region["onset"]})
            log[-1]["end"] = region["offset"]
    seconds = min(max(clock + 2, screen["min_seconds"]), limit)
    log.append({"t": seconds, "type": "submit"})
    regions = [*given.values(), *drawn]
    return Reply({"regions": regions, "heard": 1, "timed_out": seconds == limit}, seconds, log)
