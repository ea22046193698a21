"""PostgreSQL, Redis and an S3 server of the tests' own, on free loopback ports.

`python -m tests.services COMMAND...` runs a command with EARMARK_DATABASE_URL set to a new
PostgreSQL server, which is how the suite runs on that database.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.site import free_port, new_database

# So that boto3 looks nowhere else for credentials.
DUMMY_AWS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(debian[-1]) if debian else pytest.skip(f"No {name} on PATH"))


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(0.05)
    return result


class Service:
    user = None
    process = None

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="earmark-service-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def spawn(self, command):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | DUMMY_AWS,
                user=self.user,
                stdout=log,
                stderr=log,
            )

    def start(self):
        self.process = self.spawn(self.command())

        def is_up():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            return self.answers()

        wait_until(is_up, type(self).__name__)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Postgres(Service):
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None

    def prepare(self):
        initdb = [program("initdb"), "data", "-U", "earmark", "-A", "trust", "-E", "UTF8", "-N"]
        if self.user:
            shutil.chown(self.folder, self.user)
        assert self.spawn([*initdb, "--no-locale"]).wait() == 0, (self.folder / "log").read_text()

    def command(self):
        address = ["-h", "127.0.0.1", f"-p{self.port}", "-k", ""]
        # Every test worker's sites share this server.
        return [program("postgres"), "-D", "data", *address, "-c", "max_connections=400"]

    def url(self, name="postgres"):
        return f"postgres://earmark@127.0.0.1:{self.port}/{name}"

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def new_database(self):
        return new_database(self.url())

    def kill(self):
        """PostgreSQL's own way to crash: it writes nothing more, and must recover on starting."""
        if self.process and self.process.poll() is None:
            children = psutil.Process(self.process.pid).children()
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
            psutil.wait_procs(children, timeout=10)


class Redis(Service):
    """It saves nothing, so a restart loses the queue."""

    def command(self):
        return [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]

    @property
    def env(self):
        return {"EARMARK_REDIS_URL": f"redis://127.0.0.1:{self.port}"}


class S3(Service):
    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def new_bucket(self):
        import boto3

        name = f"site-{secrets.token_hex(4)}"
        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        client = boto3.client("s3", "us-east-1", endpoint_url=self.url, **keys)
        client.create_bucket(Bucket=name)
        return DUMMY_AWS | {"EARMARK_S3_BUCKET": f"{name}/lab", "EARMARK_S3_ENDPOINT": self.url}


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Postgres() as postgres:
        # The path lets pytest load a plugin from this folder.
        ours = {"TEST_POSTGRES": postgres.url(), "PYTHONPATH": str(Path(__file__).parents[1])}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | ours | postgres.new_database()))
