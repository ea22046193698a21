"""How a simulated person searches a track, through the same calls as the search screen.

The model is made up: it overlooks a few targets, marks edges roughly and takes time to decide.
The suggestions that it answers are real. A remedy that is switched off costs it time.
"""

import itertools
import math
import secrets

from earmark.base import Json
from earmark.tasks.search.switches import CONTEXT_SECONDS, Switches
from earmark.tasks.simulated import SimulatedPerson

NOTICED_SECONDS = 0.2
# Edges further than this from the sound's are worth correcting.
ROUGH_SECONDS = 0.4
PRACTICE_SECONDS = 30
PATIENCE_SECONDS = 1200
# With no advice, it gives up after this many rounds in a row with no find.
FRUITLESS_ROUNDS = 12
SECONDS_TO_DECIDE, SECONDS_WITH_NO_CONFIDENCE, SECONDS_TO_PRESS = 1.2, 0.3, 0.5


class Searcher:
    """After `search`, `clock` has the seconds taken and `log` the interactions."""

    def __init__(self, person: SimulatedPerson, screen: Json) -> None:
        self.rng, self.call, self.pace, self.screen = person.rng, person.call, person.pace, screen
        self.limit = screen["time_limit"] or math.inf
        self.ends = min(self.limit, PRACTICE_SECONDS if screen["practice"] else PATIENCE_SECONDS)
        self.clock = 0.0
        self.log: list[Json] = []
        self.unsent: list[Json] = []

    def search(self, truth: list[Json]) -> Json:
        state = self.call("GET", self.screen["api"])
        self.duration, self.switches = state["duration"], Switches(**state["switches"])
        targets = sorted((event["onset"], event["offset"]) for event in truth)
        self._spend(6)
        if state["suggests"]:
            self._answer_suggestions(targets)
        else:
            self._listen_through(targets)
        self._send()
        self.clock = min(max(self.clock, self.screen["min_seconds"]), self.limit)
        self._note("submit")
        return {"timed_out": self.clock == self.limit}

    def _spend(self, seconds: float) -> None:
        self.clock += self.pace * seconds * self.rng.lognormvariate(0, 0.3)

    def _note(self, kind: str, **details: object) -> None:
        if self.clock <= self.limit:
            self.log.append({"t": round(self.clock, 3), "type": kind, **details})

    def _play(self, start: float, end: float, rate: float = 1, **details: object) -> None:
        start = max(0, start)
        end = min(end, self.duration, start + (self.ends - self.clock) * rate)
        if end > start:
            self._note("play", start=start, **details)
            self.clock = min(self.clock + (end - start) / rate, self.ends)
            self._note("pause", start=start, end=end, rate=rate, **details)

    def _rough(self, onset: float, offset: float) -> tuple[float, float]:
        onset = min(max(0, self.rng.gauss(onset, 0.1)), self.duration - 0.05)
        return onset, min(max(onset + 0.05, self.rng.gauss(offset, 0.2)), self.duration)

    def _label(self, region: str, verdict: str, span: tuple[float, float]) -> None:
        if self.clock <= self.limit:
            label = {"key": secrets.token_hex(8), "region": region, "verdict": verdict}
            times = {"onset": span[0], "offset": span[1], "at": self.clock}
            self.unsent.append(label | {name: round(time, 3) for name, time in times.items()})

    def _send(self) -> None:
        while self.unsent:
            self.call("POST", f"{self.screen['api']}labels/", {"labels": self.unsent[:100]})
            del self.unsent[:100]

    def _listen_through(self, targets: list[tuple[float, float]]) -> None:
        rate, position = self.rng.choice([1, 1, 1.5, 2]), 0.0
        for onset, offset in targets:
            if self.rng.random() < 0.04 * rate:
                continue
            self._play(position, offset + 1, rate)
            if self.clock >= self.ends:
                return
            self._play(onset - 1, offset + 1)
            self._spend(5)
            span, position = self._rough(onset, offset), offset + 1
            self._label(secrets.token_hex(8), "target", span)
            self._note("create", start=span[0], end=span[1])
        self._play(position, self.duration, rate)

    def _answer_suggestions(self, targets: list[tuple[float, float]]) -> None:
        api, unmarked, fruitless = self.screen["api"], list(targets), 0
        for number in itertools.count(1):
            suggestions = self.call("PUT", f"{api}rounds/{number}/")["suggestions"]
            for suggestion in suggestions:
                shown = {"confidence": suggestion["confidence"]} if self.switches.confidence else {}
                self._note("suggest", **_logged(suggestion), **shown)
            left = len(unmarked)
            for suggestion in suggestions:
                if self.clock >= self.ends:
                    return
                self._answer(suggestion, unmarked)
            self._send()
            fruitless = fruitless + 1 if len(unmarked) == left else 0
            if not suggestions or self._stops(fruitless):
                return

    def _stops(self, fruitless: int) -> bool:
        if self.switches.stop_advice:
            return bool(self.call("GET", f"{self.screen['api']}outlook/")["stop"])
        if self.switches.estimate and fruitless >= FRUITLESS_ROUNDS / 2:
            remaining = self.call("GET", f"{self.screen['api']}outlook/")["remaining"]
            if remaining is not None and round(remaining) == 0:
                return True
        return fruitless >= FRUITLESS_ROUNDS

    def _hear(self, start: float, end: float, name: str) -> None:
        context = CONTEXT_SECONDS if self.switches.context else 0
        self._play(start - context, end + context, suggestion=name)

    def _answer(self, suggestion: Json, unmarked: list[tuple[float, float]]) -> None:
        start, end, name = suggestion["start"], suggestion["end"], suggestion["id"]
        span, switches = (suggestion["onset"], suggestion["offset"]), self.switches
        if not (switches.plays_on or switches.play_all):
            self._spend(SECONDS_TO_PRESS)
        self._hear(start, end, name)
        self._spend(SECONDS_TO_DECIDE + (0 if switches.confidence else SECONDS_WITH_NO_CONFIDENCE))
        heard = [
            (onset, offset)
            for onset, offset in unmarked
            if min(offset, end) - max(onset, start) >= min(NOTICED_SECONDS, (offset - onset) / 2)
        ]
        if not heard or self.rng.random() < 0.02:
            self._label(name, "other", span)
            return self._note("reject", **_logged(suggestion))
        unmarked.remove(event := heard[0])
        if not switches.context:  # to learn where the sound begins and ends
            self._spend(2 * SECONDS_TO_PRESS)
            self._play(event[0] - 1, event[1] + 1, suggestion=name)
        if max(abs(span[0] - event[0]), abs(span[1] - event[1])) > ROUGH_SECONDS:
            span = self._rough(*event)
            self._spend(4)
            self._note("resize", start=span[0], end=span[1])
            self._hear(*span, name)
        self._label(name, "target", span)
        self._note("accept", **_logged(suggestion), onset=span[0], offset=span[1])


def _logged(suggestion: Json) -> Json:
    return {"start": suggestion["start"], "end": suggestion["end"], "suggestion": suggestion["id"]}
