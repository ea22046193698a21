"""Sends simulated people to a study, a few at a time, until they are through or it is full."""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial

import urllib3

from earmark.base import EarmarkError, Json, Progress
from earmark.simulation.client import CallRefused, Client, Tally
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import SimulatedPerson


@dataclass
class Crowd:
    url: str
    study: str
    params: dict[str, str]
    dropout: float = 0
    seed: int = 0
    tally: Tally = field(default_factory=Tally)
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._changed = threading.Condition()
        self._inside = self._departures = 0
        self._stopped = False

    def send(self, participants: int, concurrency: int, progress: Progress | None = None) -> Json:
        pool = urllib3.PoolManager(maxsize=concurrency, retries=False, timeout=30)
        try:
            pool.request("GET", f"{self.url.rstrip('/')}/healthz")
        except urllib3.exceptions.HTTPError:
            raise EarmarkError(f"Nothing answers at {self.url}. Run `earmark serve`.") from None
        numbers = itertools.count()

        def work() -> None:
            while not self._stopped and (number := next(numbers)) < participants:
                self._arrive(Client(pool, self.url, self.tally), number)
                if progress:
                    progress(min(self._departures, participants), participants)

        began = time.perf_counter()
        with ThreadPoolExecutor(concurrency) as threads:
            try:
                for future in [threads.submit(work) for _ in range(concurrency)]:
                    future.result()
            finally:
                self._stopped = True
        return self._summary(time.perf_counter() - began)

    def _summary(self, seconds: float) -> Json:
        counts, waits = self.tally.counts, sorted(self.tally.seconds)
        names = ("completed", "dropped_out", "screened_out", "trials_saved", "retries")
        return {
            "simulated": True,
            **{name: counts[name] for name in names},
            "full": counts["full"] > 0,
            "errors": len(self.problems),
            "seconds": round(seconds, 2),
            "saves_per_second": round(counts["trials_saved"] / seconds, 1),
            "p99_ms": round(1000 * waits[int(0.99 * (len(waits) - 1))], 1) if waits else None,
        }

    def _arrive(self, client: Client, number: int) -> None:
        while not self._stopped:
            with self._changed:
                self._inside += 1
                departures = self._departures
            outcome = self._try(client, random.Random(f"{self.seed} {number}"))
            with self._changed:
                self._inside -= 1
                self._departures += outcome != "full"
                self._changed.notify_all()
                if outcome != "full":
                    return self.tally.count(outcome)
                # Someone still inside may yet drop out, and so free a place.
                while self._inside and self._departures == departures:
                    self._changed.wait()
                if self._departures == departures:
                    self._stopped = True
                    self.tally.count("full")

    def _try(self, client: Client, rng: random.Random) -> str:
        try:
            return self._take_part(client, rng)
        except CallRefused as refusal:
            if refusal.code == "full":
                return "full"
            self.problems.append(str(refusal))
            self._stopped |= refusal.code in ("bad_link", "not_found", "no_answer")
            return "failed"

    def _take_part(self, client: Client, rng: random.Random) -> str:
        person, state = SimulatedPerson(rng, client.call), client.join(self.study, self.params)
        fetch = cache(partial(client.call, "GET"))
        screens = state["progress"]["total"]
        leaves_at = rng.randrange(min(1, screens - 1), screens)
        drops_out = rng.random() < self.dropout
        while state["status"] == "active":
            if drops_out and state["progress"]["done"] >= leaves_at:
                client.call("POST", "/api/participant/leave/")
                return "dropped_out"
            screen = state["screen"]
            if "vocabulary" in screen:
                screen |= fetch(screen["vocabulary"])
            reply = reply_to(screen, state["hints"], person)
            state = client.answer(state["turn"], reply.answer, reply.seconds, reply.log)
            if screen.get("practice") is False:
                self.tally.count("trials_saved")
        return str(state["status"])
