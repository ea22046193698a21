"""A simulated person's traits. They are made up, and no claim about real listeners."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from earmark.base import Json

CONFUSED_IN_A_GROUP = 0.25


@dataclass
class Reply:
    answer: Json
    seconds: float
    log: list[Json] = field(default_factory=list)


class SimulatedPerson:
    """`call(method, path, body)` reaches the site as this person's browser would."""

    def __init__(self, rng: random.Random, call: Callable[..., Json]) -> None:
        self.rng, self.call = rng, call
        self.care = rng.gauss(0, 0.6)
        self.near_threshold = rng.gauss(3, 3)
        self.pace = rng.lognormvariate(0, 0.3)

    def notices(self, event: Json) -> bool:
        """Louder events are noticed more often."""
        return self.rng.random() < _logistic(1.8 + self.care + 0.15 * (event.get("eslr_l") or 0))

    def names(self, label: str, screen: Json) -> str:
        """Where the screen's labels are in groups, one is at times taken for its neighbour."""
        if not screen.get("label_groups") or self.rng.random() > CONFUSED_IN_A_GROUP:
            return label
        groups: dict[str, int | None]
        groups = {choice["value"]: choice.get("group") for choice in screen["labels"]}
        if (own := groups.get(label)) is None:
            return label
        return self.rng.choice([value for value, group in groups.items() if group == own])

    def proximity(self, label: str, level: float) -> str:
        chance = _logistic((level + _class_bias(label) - self.near_threshold) / 3)
        return "near" if self.rng.random() < chance else "far"


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-max(-30, min(30, x))))


@cache
def _class_bias(label: str) -> float:
    return random.Random(label).gauss(0, 3)
