"""Schemathesis sends each call of the API what its description allows, and what it does not.

Hypothesis also draws constants from whichever of our modules are loaded, so the calls differ with
the tests that ran before. Nothing that this test relies on may be within reach of a drawn call.
"""

import os
import secrets
from collections import defaultdict

import schemathesis
import urllib3
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from earmark.simulation.client import Client, Tally
from tests.server.administrator import Administrator
from tests.server.test_faults import WEB_ONLY
from tests.site import Site, Worker

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))
STUDY = """
name: {}
participants_per_cell: 200
soundscapes: {{per_cell: 2, duration: 3, sample_rate: 8000, event_count: 2}}
steps: [annotate]
"""
LATE = ("/state/", "/exclusion/")


class Scene:
    """A site with things in it, so that most calls get past "not found"."""

    def __init__(self, site):
        self.site, self.admin = site, Administrator(site)
        site.add_study("live", STUDY.format("live"))
        # Drawn calls may close or delete "live", so newcomers join a study that they cannot name.
        self.always_open = f"open-{secrets.token_hex(4)}"
        site.add_study(self.always_open, STUDY.format(self.always_open))
        site.add_study("unopened", STUDY.format("unopened"), open=False)
        self.admin.call("POST", "/api/users/", json={"name": "colleague"})
        self.admin.call("POST", "/api/account/tokens/", json={"name": "spare"})
        for kind in ("export", "archive"):
            self.admin.call("POST", "/api/studies/live/results/", json={"kind": kind})
        with Worker(site.folder, site.env):
            self.search = self.admin.start_search().split("/")[-2]
        example = {"key": "k", "region": "r", "verdict": "target", "onset": 0, "offset": 0.5}
        self.admin.call("POST", f"/api/searches/{self.search}/labels/", json={"labels": [example]})
        self.search_id = self.admin.call("GET", "/api/account/searches/")["searches"][0]["id"]
        self.finisher = self.person("live")
        for turn in (0, 1):
            self.finisher.answer(turn, {"regions": [], "heard": 1}, 5, [])

    def person(self, study):
        client = Client(urllib3.PoolManager(), self.site.url, Tally())
        client.join(study, {})
        return client

    def real_parts(self):
        token = self.finisher.headers["Authorization"]
        return {
            "name": "live",
            "turn": 0,
            "token": self.search,
            "search": self.search_id,
            "pseudonym": token.split(".")[1],
            "username": "colleague",
            "key": "s0001",
            "number": 2,
            "kind": "jams",
        }


def harm(operation):
    """What closes or erases comes late, and what may delete the token in use comes last."""
    deletes, path = operation.method == "delete", operation.path
    return deletes, deletes and "/tokens/" in path, path.endswith(LATE), -len(path)


def try_out(operation, mode, scene, statuses, faults):
    as_participant = operation.path.startswith("/api/participant/")
    headers = (scene.person(scene.always_open) if as_participant else scene.admin).headers
    headers = {"Authorization": headers["Authorization"]}
    real = scene.real_parts()

    @settings(
        max_examples=EXAMPLES,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(generation_mode=mode))
    def send(case):
        turn = len(statuses[operation.label]) % 4
        if turn < 3 and case.path_parameters:
            parts = real | ({"name": "unopened"} if turn == 2 else {})
            case.path_parameters = {name: parts[name] for name in case.path_parameters}
        reply = case.call(scene.site.url, headers=headers, allow_redirects=False, timeout=120)
        statuses[operation.label].append(reply.status_code)
        if reply.status_code >= 500:
            faults[operation.label] = (case.path_parameters, case.query, case.body)

    try:
        send()
    except Unsatisfiable, schemathesis.core.control.SkipTest:
        assert mode == GenerationMode.NEGATIVE, "only a call with no input has no wrong input"


def test_no_call_ends_in_a_server_error(tmp_path):
    statuses, faults = defaultdict(list), {}
    site = Site(tmp_path, command=WEB_ONLY)
    # Were a call to reach for a recruiting service, it would find this site instead.
    site.env["EARMARK_PROLIFIC_API_URL"] = f"{site.url}/{secrets.token_hex(4)}"
    with site:
        scene = Scene(site)
        schema = schemathesis.openapi.from_dict(scene.admin.call("GET", "/api/openapi.json"))
        operations = [result.ok() for result in schema.get_all_operations()]
        operations.sort(key=harm)
        for operation in operations:
            for mode in GenerationMode:
                try_out(operation, mode, scene, statuses, faults)
    assert not faults and "Traceback" not in site.log.read_text(), site.log.read_text()[-20_000:]
    unreached = [label for label, seen in statuses.items() if set(seen) <= {401, 403, 404}]
    assert len(statuses) == len(operations) > 60 and len(unreached) <= 5, unreached
