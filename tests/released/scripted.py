"""Scripted people and a scripted experimenter, who make the calls that the release documents."""

import time

import urllib3


class Caller:
    def __init__(self, url, token=""):
        self.url, self.token = url, token

    def request(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        response = urllib3.request(
            method, self.url + path, headers=headers, retries=False, timeout=120, **options
        )
        assert response.status < 300, (method, path, response.data)
        return response

    def call(self, method, path, json=None, **options):
        response = self.request(method, path, json=json, **options)
        return response.json() if response.data else None

    def wait_for(self, path, is_done):
        deadline = time.monotonic() + 300
        while not is_done(found := self.call("GET", path)):
            assert time.monotonic() < deadline, (path, found)
            time.sleep(0.1)
        return found


class Person(Caller):
    """Their browser's key follows from their name, so the same name comes back as them."""

    def __init__(self, url, study, name):
        super().__init__(url)
        self.name = name
        join = {"key": name.ljust(32, "-"), "params": {"id": f"worker-{name}"}}
        joined = self.call("POST", f"/api/join/{study}/", join)
        self.token, self.state = joined["token"], joined["state"]

    @property
    def screen(self):
        return self.state["screen"]

    def regions(self):
        return [{"onset": 0.25, "offset": 0.75, "label": self.screen["labels"][0]["value"]}]

    def _put(self, kind, answer, **more):
        turn, base = self.state["turn"], (self.state["draft"] or {}).get("revision", 0)
        log = [{"page": "page", "n": turn, "t": 1, "type": "play", "start": 0}]
        body = {"page": "page", "base": base, "elapsed": 5, "answer": answer, "log": log}
        return self.call("PUT", f"/api/participant/{kind}/{turn}/", body | more)

    def draft(self, answer):
        self._put("drafts", answer, revision=1)

    def answer(self, count=100):
        """Answer this many screens, or all that are left."""
        while count and self.state["status"] == "active":
            self.state = self._put("answers", self._work(), key=f"key-{self.state['turn']}")
            count -= 1
        return self

    def _work(self):
        match self.screen["kind"]:
            case "consent":
                return {"agree": True}
            case "annotate":
                return {"regions": self.regions(), "heard": 1}
            case "search":
                judge_round(self, self.screen["api"], 2)
                return {"timed_out": False}
        return {"answers": {"remarks": f"Scripted words of {self.name}"}}


def judge_round(caller, api, number):
    """Say yes to the first suggestion of each round up to this one, and no to the others."""
    for each in range(1, number + 1):
        labels = [
            {"key": f"key-{found['id']}", "region": found["id"], "at": each}
            | {"verdict": "other" if rank else "target"}
            | {edge: found[edge] for edge in ("onset", "offset")}
            for rank, found in enumerate(caller.call("PUT", f"{api}rounds/{each}/")["suggestions"])
        ]
        if labels:
            caller.call("POST", f"{api}labels/", {"labels": labels})
