"""People who take part without a break, and remember every answer that the site acknowledged."""

import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import urllib3

from earmark.simulation.client import Client, Tally
from tests.services import wait_until

TRIALS = 6
STUDY = f"""
name: pilot
participants_per_cell: 1500
between: {{visualization: [waveform, none]}}
soundscapes: {{per_cell: {TRIALS}, duration: 3, sample_rate: 8000, event_count: 2}}
steps: [consent: Do you agree?, annotate]
"""
PEOPLE = "Participant.objects.values_list('pseudonym', 'place__number', 'progress', 'standing')"


class Witnesses:
    def __init__(self, *urls, count=8):
        self.urls, self.count = itertools.cycle(urls), count
        self.acknowledged, self.tally, self.stopping = [], Tally(), threading.Event()
        self.pool = urllib3.PoolManager(maxsize=count, retries=False, timeout=30)
        self.numbers = itertools.count(1)

    def __enter__(self):
        self.threads = ThreadPoolExecutor(self.count)
        self.futures = [self.threads.submit(self._keep_coming) for _ in range(self.count)]
        return self

    def __exit__(self, *error):
        """Those under way finish first."""
        self.stopping.set()
        self.threads.shutdown()
        for future in self.futures:
            future.result()

    def wait_for(self, more):
        wanted = len(self.acknowledged) + more
        wait_until(
            lambda: len(self.acknowledged) >= wanted or any(f.done() for f in self.futures),
            f"{more} more answers",
        )

    def _keep_coming(self):
        while not self.stopping.wait(0.1):
            client = Client(self.pool, next(self.urls), self.tally)
            state = client.join("pilot", {})
            person = client.headers["Authorization"].split(".")[1]
            state = client.answer(state["turn"], {"agree": True}, 1, [])
            while state["status"] == "active":
                # Each answer is known by its length of time.
                seconds, screen = next(self.numbers), state["screen"]
                region = {"onset": 0.5, "offset": 1, "label": screen["labels"][0]["value"]}
                client.url = next(self.urls)
                state = client.answer(state["turn"], {"regions": [region], "heard": 1}, seconds, [])
                self.acknowledged.append((person, screen["number"], seconds))
                self.stopping.wait(0.02)

    def check(self, site):
        """Each answer is there once, and the places went one to a person, with none skipped."""
        assert Counter(trials_in(site)) == Counter(self.acknowledged)
        people = site.evaluate(PEOPLE)
        assert len(people) * TRIALS == len(self.acknowledged) > 0
        assert sorted(place for _, place, *_ in people) == list(range(len(people)))
        assert {tuple(person[2:]) for person in people} == {("completed", "counted")}
        assert site.evaluate("Place.objects.filter(taken=True).count()") == len(people)


def trials_in(site):
    return [
        (row["participant"], int(row["position"]), float(row["seconds"]))
        for row in site.export("pilot").get("trials", [])
    ]
