"""What a site does with no setting, and with the one setting that puts it behind HTTPS."""

import gzip
import secrets

import psutil
import pytest
import urllib3
from django.test import Client, RequestFactory

from earmark.collect import admission, saving
from earmark.collect.export import dataset_of
from earmark.collect.models import LogBatch, Participant
from earmark.http import limits
from earmark.http.api import Refusal
from tests.collect.conftest import Person, build
from tests.conftest import run_earmark
from tests.server.witnesses import STUDY
from tests.site import Site

HTTPS = {"EARMARK_URL": "https://lab.example"}
ADDRESS = "203.0.113.77"


def test_djangos_deployment_checks_pass_behind_https(tmp_path):
    run_earmark("check", "--deploy", "--fail-level", "WARNING", home=tmp_path, env=HTTPS)


def test_every_model_has_its_migration(tmp_path):
    run_earmark("makemigrations", "--check", "--dry-run", home=tmp_path)


@pytest.mark.parametrize(
    "env, advice",
    [
        ({"EARMARK_URL": "lab.example"}, "https://HOST"),
        ({"EARMARK_DATABASE_URL": "mysql://x"}, "postgres://USER"),
        ({"EARMARK_PROXIES": "yes"}, "whole number"),
        ({"EARMARK_DATABASE_URL": "postgres:///x", "EARMARK_S3_BUCKET": "b"}, "EARMARK_SECRET_KEY"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, env, advice):
    assert advice in run_earmark("study", "list", home=tmp_path, env=env, check=False).stderr


def test_a_site_behind_https(tmp_path):
    proxy = {"Host": "lab.example", "X-Forwarded-Proto": "https", "X-Forwarded-For": ADDRESS}
    with Site(tmp_path, HTTPS, ("serve", "--processes", "1")) as site:

        def ask(path, method="GET", json=None, **headers):
            options = {"headers": proxy | headers, "redirect": False, "decode_content": False}
            return urllib3.request(method, site.url + path, json=json, **options)

        site.add_study("pilot", STUDY)
        listening = {
            found.laddr.ip
            for process in psutil.Process(site.process.pid).children()
            for found in process.net_connections()
        }
        assert listening == {"127.0.0.1"}
        assert site.evaluate("User.objects.count()") == 0
        assert {p.stat().st_mode & 0o077 for p in (site.home, site.home / "secret-key")} == {0}

        page = ask("/s/pilot/")
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert "Set-Cookie" not in page.headers
        joined = ask("/api/join/pilot/", "POST", {"key": secrets.token_hex(16)})
        assert joined.status == 200 and joined.headers["Cache-Control"] == "no-store"
        for reply in (page, joined):
            assert reply.headers["Strict-Transport-Security"] == "max-age=31536000"
        for path in ("/s/pilot/", "/api/participant/"):
            plain = ask(path, **{"X-Forwarded-Proto": "http"})
            assert plain.headers["Location"] == f"https://lab.example{path}"
            assert ask(path, Host="elsewhere.example").status == 400
        assert b"DEBUG" not in ask("/nothing/").data

        script = ask("/static/participant.js").data
        packed = ask("/static/participant.js", **{"Accept-Encoding": "gzip"}).data
        assert gzip.decompress(packed) == script and len(packed) < len(script) / 2
    kept = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in kept if ADDRESS.encode() in path.read_bytes()]


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    return now


def test_a_lecture_hall_fits_behind_one_address_and_a_flood_does_not(clock):
    allowance = limits.Allowance("people", limits.ARRIVALS.burst, limits.ARRIVALS.per_second)
    for _ in range(2000):
        allowance.spend(1)
    with pytest.raises(Refusal, match="Too many people"):
        allowance.spend(1)
    allowance.spend(2)
    clock[0] += 2
    allowance.spend(1)


def test_the_limit_on_arrivals_spares_returning_and_simulated_people(db, monkeypatch):
    monkeypatch.setattr(limits, "ARRIVALS", limits.Allowance("people", 2, 0))
    study = build("[consent: Do you agree?, annotate]")
    people = [Person(study) for _ in range(3)]
    assert [person.joined.status_code for person in people] == [200, 200, 429]
    assert people[2].joined["Retry-After"] and Participant.objects.count() == 2
    assert people[0].join().status_code == 200
    people[2].params = {"pass": admission.make_pass(study, "rehearsal", simulated=True)}
    assert people[2].join().status_code == 200
    people[2].key, people[2].params = secrets.token_hex(16), {}
    people[2].http = Client(REMOTE_ADDR=ADDRESS)
    assert people[2].join().status_code == 200


def test_a_client_cannot_choose_whose_allowance_it_spends(settings):
    def client(address, forwarded=""):
        request = RequestFactory().get("/", REMOTE_ADDR=address, HTTP_X_FORWARDED_FOR=forwarded)
        return limits.client_of(request)

    assert client(ADDRESS, "192.0.2.1") == client(ADDRESS) == client(f"::ffff:{ADDRESS}")
    assert client("2001:db8::1") == client("2001:db8::2") != client("2001:db8:0:1::1")
    settings.PROXIES = 1
    assert client("127.0.0.1", f"192.0.2.1, {ADDRESS}") == client(ADDRESS) != client("127.0.0.1")


def test_a_full_log_stops_growing_and_costs_no_answer(db, monkeypatch):
    monkeypatch.setattr(saving, "MAX_LOG_BYTES", 2000)
    study = build("[annotate]")
    person = Person(study)
    for n in range(1, 30):
        log = [{"page": "tab", "n": n, "t": n, "type": "play", "note": "x" * 400}]
        assert person.put("drafts", revision=n, log=log).status_code == 200
        assert person.put("drafts", page="other", revision=1, log=log).status_code == 409
    assert LogBatch.objects.count() == 5
    assert person.send(person.right_answer(), log=log).status_code == 200
    assert person.finish().row.status == "completed"
    assert dataset_of(study).interactions.type.tolist() == ["play", "play", "log_full"]


def test_a_flood_of_drafts_is_slowed_and_the_answer_is_not(db, monkeypatch):
    monkeypatch.setattr(limits, "SIDE_WRITES", limits.Allowance("saves", 2, 0))
    person = Person(build("[annotate]"))
    assert [person.put("drafts", revision=n).status_code for n in (1, 2, 3)] == [200, 200, 429]
    assert person.finish().row.status == "completed"
