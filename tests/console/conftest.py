import io
import zipfile
from functools import cached_property

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from earmark.accounts import logins, tokens, users
from earmark.audio import encode
from earmark.authoring import members
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Study
from earmark.jobs.worker import run_waiting
from tests.collect.conftest import SCENES, build

PASSWORD = "a long walk home"
STEPS = "[consent: Do you agree?, annotate]"


def study_text(name="pilot", scenes=SCENES, steps=STEPS):
    return f"name: {name}\nparticipants_per_cell: 2\n{scenes}\nsteps: {steps}\n"


def tone(hz=440, seconds=1.0, rate=8000):
    samples = 0.3 * np.sin(2 * np.pi * hz * np.arange(int(seconds * rate)) / rate)
    return encode.to_bytes(samples.astype(np.float32), rate, "wav")


def zipped(entries):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


class Account:
    """A user, with a logged-in browser and an API token."""

    def __init__(self, name, administrator=False):
        self.user = users.create_user(name, PASSWORD, administrator)
        self.pages = Client()
        self.pages.force_login(self.user)

    @cached_property
    def http(self):
        token = tokens.new_token(self.user, "tests")[1]
        return Client(headers={"Authorization": f"Bearer {token}"})

    def call(self, method, path, body=None, status=None):
        send = getattr(self.http, method)
        path = path if path.startswith("/") else f"/api/studies/pilot/{path}"
        reply = send(path) if body is None else send(path, body, "application/json")
        assert reply.status_code == status if status else reply.status_code < 300, reply.content
        return reply.json() if reply.content else None

    def start(self, text, **texts):
        body = {"name": "pilot", "texts": {"study.yaml": text, **texts}}
        self.call("post", "/api/studies/", body)
        return Study.objects.get(name="pilot")

    def upload(self, files, study="pilot", **fields):
        given = {"files": [file("any", content) for content in files.values()], "paths": [*files]}
        return self.http.post(f"/api/studies/{study}/uploads/", given | fields)

    def generate(self, study="pilot"):
        self.call("post", f"/api/studies/{study}/build/")
        run_waiting()
        return self.call("get", f"/api/studies/{study}/design/")

    def order(self, **order):
        number = self.call("post", "results/", order)["id"]
        run_waiting()
        return self.call("get", f"results/{number}/")

    def download(self, result):
        assert result["ready"], result
        return self.http.get(f"/api/studies/pilot/results/{result['id']}/download/").getvalue()


@pytest.fixture(autouse=True)
def _apart(settings, tmp_path):
    """Each test has its own stored files and allowance of logins."""
    settings.MEDIA_ROOT = tmp_path / "files"
    logins.LOGINS._left.clear()
    frozen_revision.cache_clear()


@pytest.fixture
def owner(transactional_db):
    return Account("olive")


@pytest.fixture
def admin(transactional_db):
    return Account("ada", administrator=True)


@pytest.fixture
def owned(owner):
    """Builds a study as the command line does, and gives it to `owner`."""

    def make(steps=STEPS, **options):
        study = build(steps, **options)
        members.grant(study, owner.user, "owner")
        return study

    return make


@pytest.fixture
def stored(settings):
    root = settings.MEDIA_ROOT
    return lambda top="": sorted(path for path in (root / top).rglob("*") if path.is_file())
