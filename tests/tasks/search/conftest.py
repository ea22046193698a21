import secrets

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from earmark.jobs.worker import run_waiting
from earmark.tasks.search import sessions
from tests.tasks.search import recordings


class Page:
    """A search's page, as the API sees it."""

    def __init__(self, api):
        self.api, self.http, self.keys = api, Client(), {}
        if owner := User.objects.filter(username="ada").first():
            self.http.force_login(owner)

    def get(self, path="", **options):
        return self.http.get(self.api + path, **options)

    @property
    def state(self):
        return self.get().json()

    def post(self, *labels):
        return self.http.post(f"{self.api}labels/", {"labels": labels}, "application/json")

    def new_label(self, region, verdict, onset, offset, at=0):
        label = {"key": secrets.token_hex(8), "region": region, "replaces": self.keys.get(region)}
        self.keys[region] = label["key"]
        return label | {"verdict": verdict, "onset": onset, "offset": offset, "at": at}

    def label(self, *details, **more):
        return self.post(self.new_label(*details, **more))

    def put_round(self, number):
        return self.http.put(f"{self.api}rounds/{number}/")

    def round(self, number):
        return self.put_round(number).json()["suggestions"]

    def answer(self, suggestions):
        for suggestion in suggestions:
            target = recordings.target_in(suggestion["start"], suggestion["end"])
            span = target or (suggestion["onset"], suggestion["offset"])
            assert self.label(suggestion["id"], "target" if target else "other", *span).json()

    def found(self):
        regions = self.state["regions"]
        return sorted((r["onset"], r["offset"]) for r in regions if r["verdict"] == "target")


@pytest.fixture
def owner(transactional_db, django_user_model):
    return django_user_model.objects.create(username="ada")


@pytest.fixture
def upload(owner):
    def start(content=None, name="garden.wav", example=True, **options):
        content = recordings.encoded(recordings.track()) if content is None else content
        clip = recordings.encoded(recordings.example()) if example is True else example
        clip = clip and SimpleUploadedFile("chirp.wav", clip)
        return sessions.start_search(owner, SimpleUploadedFile(name, content), clip, **options)

    return start


@pytest.fixture
def open_page(upload):
    def open_it(*details, **options):
        session = upload(*details, **options)
        run_waiting()
        return Page(session.api)

    return open_it


@pytest.fixture
def page(open_page):
    return open_page(label="chirp")
