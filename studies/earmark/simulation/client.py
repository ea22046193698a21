"""One simulated browser's calls. Like the real one, it retries until it has an answer."""

import json
import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

import urllib3

from earmark.base import EarmarkError, Json

PATIENCE_SECONDS = 60


class CallRefused(EarmarkError):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(f"{code}: {detail}")
        self.code = code


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, name: str) -> None:
        with self.lock:
            self.counts[name] += 1


class Client:
    def __init__(self, pool: urllib3.PoolManager, url: str, tally: Tally) -> None:
        self.pool, self.url, self.tally = pool, url.rstrip("/"), tally
        self.headers = {"Content-Type": "application/json"}
        self.key, self.page = secrets.token_hex(16), secrets.token_hex(4)

    def join(self, study: str, params: dict[str, str]) -> Json:
        joined = self.call("POST", f"/api/join/{study}/", {"key": self.key, "params": params})
        self.headers["Authorization"] = f"Bearer {joined['token']}"
        state: Json = joined["state"]
        return state

    def answer(self, turn: int, answer: Json, seconds: float, log: list[Json]) -> Json:
        body = {"key": f"{self.page}-{turn}", "page": self.page, "elapsed": seconds}
        events = [event | {"page": self.page, "n": n} for n, event in enumerate(log)]
        path = f"/api/participant/answers/{turn}/"
        return self.call("PUT", path, body | {"answer": answer, "log": events})

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        response = self.request(method, path, body)
        try:
            answer: Json = json.loads(response.data or b"{}")
        except ValueError:
            raise CallRefused(
                str(response.status), f"{self.url}{path} is not Earmark's API."
            ) from None
        if response.status >= 400:
            raise CallRefused(answer.get("code", str(response.status)), answer.get("detail", ""))
        return answer

    def request(self, method: str, path: str, body: Json | None = None) -> urllib3.BaseHTTPResponse:
        content = None if body is None else json.dumps(body).encode()
        began = time.perf_counter()
        while time.perf_counter() - began < PATIENCE_SECONDS:
            try:
                response = self.pool.urlopen(
                    method, self.url + path, body=content, headers=self.headers, redirect=False
                )
                if response.status < 500 and response.status != 429:
                    self.tally.seconds.append(time.perf_counter() - began)
                    return response
            except urllib3.exceptions.HTTPError:
                pass
            self.tally.count("retries")
            time.sleep(0.25)
        raise CallRefused("no_answer", f"{self.url} gave no answer for {PATIENCE_SECONDS} s.")
