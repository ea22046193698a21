"""An administrator at the console's API."""

import numpy as np
import urllib3

from earmark.audio import encode
from tests.services import wait_until

MAKE = (
    "from earmark.accounts import tokens, users; "
    "print(tokens.new_token(users.create_user('admin', administrator=True), 'tests')[1])"
)


def beeps():
    """A WAV file of a minute, with something in it to search for."""
    time = np.arange(60 * 16_000) / 16_000
    noise = np.random.default_rng(0).normal(0, 0.01, len(time))
    samples = noise + 0.3 * np.sin(5000 * time) * (time % 7 < 0.5)
    return encode.to_bytes(samples.astype("float32"), 16_000, "wav")


class Administrator:
    def __init__(self, site):
        token = site.earmark("shell", "--no-imports", "-c", MAKE).stdout.strip()
        self.url, self.headers = site.url, {"Authorization": f"Bearer {token}"}

    def request(self, method, path, **options):
        options |= {"headers": self.headers | options.get("headers", {}), "retries": False}
        return urllib3.request(method, self.url + path, timeout=120, **options)

    def call(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.status < 300, response.data
        return response.json() if response.data else None

    def start_search(self):
        """The search's API, once a worker has indexed its recording."""
        fields = {"recording": ("beeps.wav", beeps()), "label": "beep"}
        api = self.call("POST", "/api/account/searches/", fields=fields)["api"]
        wait_until(lambda: self.call("GET", api)["status"]["state"] != "indexing", "an index", 300)
        assert self.call("GET", api)["status"]["state"] == "ready"
        return api
