import secrets

import pytest
from click.testing import CliRunner
from django.test import Client

from earmark.cli.main import earmark
from earmark.recruit import listings, orders, sync
from tests.collect.conftest import Person, build
from tests.recruit.fake_mturk import FakeMTurk
from tests.recruit.fake_prolific import FakeProlific

STEPS = "[consent: Do you agree?, annotate: {visualization: none}]"
SCENES = (
    "soundscapes: {per_cell: 2, duration: 3, sample_rate: 8000, labels: [knock], event_count: 1}"
)
TERMS = {
    "prolific": "service: prolific, reward: 2.00, currency: GBP, minutes: 10, bonus: 1.00",
    "mturk": "service: mturk, reward: 2.00, minutes: 10, bonus: 1.00",
    "lab": "service: lab, reward: 10, currency: EUR",
}
WHY = "You marked none of the loud, clear sounds in the check scenes. " * 2


@pytest.fixture(autouse=True)
def fakes(settings):
    """No test can reach a real service, whatever the environment says."""
    with FakeProlific() as prolific, FakeMTurk() as mturk:
        for name, value in (prolific.settings | mturk.settings).items():
            setattr(settings, name, value)
        settings.PUBLIC_URL = "https://earmark.example.org"
        settings.SERVICE_BACKOFF_SECONDS = 0
        yield {"prolific": prolific, "mturk": mturk}


@pytest.fixture
def prolific(fakes):
    return fakes["prolific"]


@pytest.fixture
def mturk(fakes):
    return fakes["mturk"]


@pytest.fixture
def site_env(prolific, mturk):
    """The same fakes, for a process of its own."""
    values = prolific.settings | mturk.settings | {"MTURK_SUBMIT_ORIGINS": mturk.origin}
    return {f"EARMARK_{name}": value for name, value in values.items()}


@pytest.fixture
def run(db, monkeypatch):
    """The command, in this process and on the test's database."""
    monkeypatch.setattr("earmark.db.upgrade.migrate", lambda: None)

    def run(*args, input=None, fails=False):
        done = CliRunner().invoke(earmark, list(map(str, args)), input, catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return done.output

    return run


def study_on(service, more="", people=3, steps=STEPS, **options):
    terms = ", ".join(filter(None, [TERMS.get(service, f"service: {service}"), more]))
    return build(steps, people, f"{SCENES}\nrecruitment: {{{terms}}}", **options)


def publish(study, places=None):
    listings.confirm(study, listings.quote(study, places).confirmation, "ada")
    sync.sync(study)
    return study


def order(study, kind, *people, **fields):
    """Quote and confirm, and send nothing yet."""
    quote = orders.quote(study, orders.Order(kind=kind, people=list(people), **fields))
    assert not quote.obstacle, (quote.obstacle, quote.skipped)
    return orders.confirm(study, quote.confirmation, "ada")


def states(study, kind):
    return list(study.payments.filter(kind=kind).order_by("id").values_list("state", flat=True))


class Visitor(Person):
    """Someone who follows a link that has these parameters."""

    def __init__(self, study, params):
        self.study, self.key, self.page = study, secrets.token_hex(16), secrets.token_hex(4)
        self.params, self.http = params, Client()
        self.joined = self.join()

    @property
    def refusal(self):
        return self.joined.json().get("code")

    @property
    def reference(self):
        return self.params.get("SESSION_ID") or self.params["assignmentId"]

    @property
    def ending(self):
        return self.state["ending"]

    def finish_idly(self):
        self.go_on()
        while self.state["status"] == "active":
            self.send({"regions": []})
        return self

    def hand_in(self, fake):
        if self.ending["post"]:
            fake.hand_in(self.ending["post"]["fields"])
        else:
            fake.submit(self.reference, self.ending["redirect"].partition("?cc=")[2])
        return self


def finishers(study, fake, count):
    people = [Visitor(study, fake.accept()).finish().hand_in(fake) for _ in range(count)]
    sync.sync(study)
    return people
