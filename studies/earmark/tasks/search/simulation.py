"""How a simulated person searches a track, through the same calls as the search screen.

The model is made up: it overlooks a few targets, marks edges roughly and takes time to decide.
The suggestions that it answers are real.
"""

import itertools
import math
import secrets

from earmark.base import Json
from earmark.tasks.simulated import SimulatedPerson

CONTEXT_SECONDS = 0.5
NOTICED_SECONDS = 0.2
# Edges further than this from the sound's are worth correcting.
ROUGH_SECONDS = 0.4
PRACTICE_SECONDS = 30
PATIENCE_SECONDS = 1200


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
        self.duration = state["duration"]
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
        api, unmarked = self.screen["api"], list(targets)
        for number in itertools.count(1):
            suggestions = self.call("PUT", f"{api}rounds/{number}/")["suggestions"]
            for suggestion in suggestions:
                self._note("suggest", **_logged(suggestion), confidence=suggestion["confidence"])
            for suggestion in suggestions:
                if self.clock >= self.ends:
                    return
                self._answer(suggestion, unmarked)
            self._send()
            if not suggestions or self.call("GET", f"{api}outlook/")["stop"]:
                return

    def _answer(self, suggestion: Json, unmarked: list[tuple[float, float]]) -> None:
        start, end, name = suggestion["start"], suggestion["end"], suggestion["id"]
        span = (suggestion["onset"], suggestion["offset"])
        self._play(start - CONTEXT_SECONDS, end + CONTEXT_SECONDS, suggestion=name)
        self._spend(1.2)
        heard = [
            (onset, offset)
            for onset, offset in unmarked
            if min(offset, end) - max(onset, start) >= min(NOTICED_SECONDS, (offset - onset) / 2)
        ]
        if not heard or self.rng.random() < 0.02:
            self._label(name, "other", span)
            return self._note("reject", **_logged(suggestion))
        unmarked.remove(event := heard[0])
        if max(abs(span[0] - event[0]), abs(span[1] - event[1])) > ROUGH_SECONDS:
            span = self._rough(*event)
            self._spend(4)
            self._note("resize", start=span[0], end=span[1])
            self._play(span[0] - CONTEXT_SECONDS, span[1] + CONTEXT_SECONDS, suggestion=name)
        self._label(name, "target", span)
        self._note("accept", **_logged(suggestion), onset=span[0], offset=span[1])


def _logged(suggestion: Json) -> Json:
    return {"start": suggestion["start"], "end": suggestion["end"], "suggestion": suggestion["id"]}
