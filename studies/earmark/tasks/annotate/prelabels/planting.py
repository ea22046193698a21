"""Makes pre-labels from the truth, with errors in known places."""

import math
import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from earmark.analysis.prelabel_errors import ERRORS, FALSE_ALARM, MISS, SHIFT, error_of, overlap
from earmark.base import Json
from earmark.tasks.annotate.prelabels.sets import PrelabelSet, as_prelabel
from earmark.tasks.annotate.prelabels.settings import Prelabels

TRIES = 200
# A false alarm keeps this far from sounds of its class, so that it cannot be taken for one.
CLEARANCE_SECONDS = 0.2


@dataclass(frozen=True)
class Scene:
    duration: float
    truth: Sequence[Json]


def plant(scenes: Mapping[str, Scene], settings: Prelabels, seed: str) -> dict[str, PrelabelSet]:
    """Each share is of all the scenes' events together, to the nearest event.

    Every condition draws in the same order, so one with more errors has those of one with fewer.
    There are fewer errors than asked for only where no more fit.
    """
    events = [
        (key, as_prelabel(event))
        for key in sorted(scenes)
        for event in scenes[key].truth
        if round(event["offset"], 3) > round(event["onset"], 3)
    ]
    rng = random.Random(seed)
    rng.shuffle(events)
    signs = [rng.choice((-1, 1)) for _ in events]
    digits = _digits([event for _, event in events])
    sets = {key: PrelabelSet() for key in scenes}

    misses, shifts = (_count(share, events) for share in (settings.misses, settings.shifts))
    for key, event in events[:misses]:
        sets[key].errors.append(error_of(MISS, None, event))
    for (key, event), sign in reversed(list(zip(events, signs, strict=True))[misses:]):
        step = sign * settings.shift_seconds
        if shifts and (moved := _shifted(event, step, scenes[key].duration, digits)):
            sets[key].add(moved, SHIFT, event)
            shifts -= 1
        else:
            sets[key].add(event)

    models = [event for _, event in events]
    for key, alarm in _false_alarms(scenes, models, settings, rng, digits):
        sets[key].add(alarm, FALSE_ALARM)
    return {key: own.numbered() for key, own in sets.items()}


def shortfalls(sets: Collection[PrelabelSet], settings: Prelabels) -> list[str]:
    """A warning for each kind of error that `plant` could not plant in full."""
    planted = Counter(error["error"] for own in sets for error in own.errors)
    events = sum(len(own.regions) for own in sets) + planted[MISS] - planted[FALSE_ALARM]
    shares = {MISS: settings.misses, SHIFT: settings.shifts, FALSE_ALARM: settings.false_alarms}
    return [
        f"The pre-labels “{settings.name}” have {planted[kind]} {ERRORS[kind]} for {events} "
        "events. Use more scenes, or longer ones."
        for kind, share in shares.items()
        if share and planted[kind] < max(1, share * events - 1)
    ]


def _count(share: float, events: Sequence[object]) -> int:
    return math.floor(round(share * len(events), 6) + 0.5)


def _digits(events: list[Json]) -> int:
    """The truth's decimals. A planted time with more of them would stand out on the screen."""
    times = [event[edge] for event in events for edge in ("onset", "offset")]
    return next((d for d in (1, 2) if all(round(time, d) == time for time in times)), 3)


def _shifted(event: Json, step: float, duration: float, digits: int) -> Json | None:
    """Moved by `step`, or the other way if it then fits. Else the scene's end cuts it short."""
    step = round(step, digits) or step
    moves = [(event["onset"] + by, event["offset"] + by) for by in (step, -step)]
    inside = [(round(max(onset, 0), 3), round(min(offset, duration), 3)) for onset, offset in moves]
    onset, offset = max(inside, key=lambda span: round(span[1] - span[0], 3))
    return event | {"onset": onset, "offset": offset} if onset < offset else None


def _false_alarms(
    scenes: Mapping[str, Scene],
    models: list[Json],
    settings: Prelabels,
    rng: random.Random,
    digits: int,
) -> Iterator[tuple[str, Json]]:
    """Each has the label, length and band of some true event, so that it looks like one."""
    keys = sorted(scenes)
    taken = {key: list(scenes[key].truth) for key in keys}
    for _ in range(_count(settings.false_alarms, models)):
        for _ in range(TRIES):
            key, model = rng.choice(keys), rng.choice(models)
            length = model["offset"] - model["onset"]
            onset = round(rng.uniform(0, scenes[key].duration - length), digits)
            alarm = model | {"onset": onset, "offset": round(onset + length, 3)}
            fits = onset >= 0 and alarm["offset"] <= scenes[key].duration
            if fits and all(overlap(alarm, other) < -CLEARANCE_SECONDS for other in taken[key]):
                taken[key].append(alarm)
                yield key, alarm
                break
