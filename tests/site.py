"""A real `earmark serve` with a data folder of its own, for tests and benchmarks."""

import csv
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import urllib3

from tests import preloaded
from tests.conftest import clean_environment, run_earmark


def free_port():
    """A port left in TIME_WAIT: a server can take it, but the system hands it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


def new_database(server_url):
    """The setting for an empty database on this PostgreSQL server."""
    import psycopg

    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return {"EARMARK_DATABASE_URL": f"{server_url.rpartition('/')[0]}/{name}"}


class Site:
    def __init__(self, folder, env=None, command=("serve",)):
        self.folder, self.command = Path(folder), command
        self.home = self.folder / "home"
        self.env = {"EARMARK_HOME": str(self.home)} | (env or {})
        if (server := os.environ.get("TEST_POSTGRES")) and "EARMARK_DATABASE_URL" not in self.env:
            self.env |= new_database(server)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def earmark(self, *args, **options):
        return run_earmark(*args, env=self.env, **options)

    def _quickly(self, *args):
        return preloaded.run(args, clean_environment() | self.env)

    def add_study(self, name, text, files=None, open=True):
        """Create the study that `text` describes, and give its link."""
        folder = self.folder / name
        folder.mkdir(parents=True)
        for file, content in {"study.yaml": text, **(files or {})}.items():
            (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        self._quickly("study", "create", folder / "study.yaml")
        if open:
            self._quickly("study", "open", name)
        return f"{self.url}/s/{name}/"

    def export(self, name, *options):
        """Each exported table, as a list of rows of text."""
        out = self.folder / f"{name}-export"
        self._quickly("export", name, "--out", out, "--format", "csv", *options)
        return {
            path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))
            for path in out.glob("*.csv")
        }

    def evaluate(self, expression):
        """The value, as JSON, of Python that can name any of the site's models."""
        code = f"import json; print(json.dumps({expression}, default=list))"
        return json.loads(self._quickly("shell", "-c", code).splitlines()[-1])

    def spawn(self, *args):
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "earmark.cli", *args],
                env=clean_environment() | self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self):
        self.spawn(*self.command, "--port", str(self.port))
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(urllib3.exceptions.HTTPError):
                if urllib3.request("GET", f"{self.url}/healthz", retries=False).status == 200:
                    return self
            time.sleep(0.05)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        """kill -9 the server and all its processes."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
            self._wait_for_port()

    def _wait_for_port(self):
        for _ in range(200):
            with suppress(OSError), socket.create_server(("127.0.0.1", self.port)):
                return
            time.sleep(0.025)


class Worker(Site):
    """A real `earmark worker`."""

    def start(self):
        self.spawn("worker")
        return self
