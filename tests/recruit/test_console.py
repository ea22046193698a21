"""The console's pages and the API."""

import html
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from earmark.accounts.models import ApiToken
from earmark.accounts.tokens import digest_of
from earmark.authoring.models import Member
from earmark.collect.export import dataset_of
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Study
from earmark.console.api.urls import recruiting_calls
from earmark.console.pages.urls import recruiting as recruiting_pages
from earmark.deliverables.archive.packing import pack
from earmark.deliverables.archive.unpacking import unpack
from earmark.jobs.worker import run_waiting
from earmark.recruit import overview, sync
from tests.recruit.conftest import WHY, Visitor, finishers, order, publish, states, study_on
from tests.recruit.fake_prolific import TOKEN
from tests.recruit.fake_server import DROP

pytestmark = pytest.mark.django_db
# A running job keeps its heartbeat from another thread, which must see committed rows.
runs_jobs = pytest.mark.django_db(transaction=True)
PAGES, API = "/console/studies/pilot/", "/api/studies/pilot/"
JSON = "application/json"


def member(name, study, role="owner"):
    """A client that is logged in to the pages, and has a token for the API."""
    user = User.objects.create_user(name)
    Member.objects.create(study=study, user=user, role=role)
    ApiToken.objects.create(user=user, name="test", digest=digest_of(name))
    client = Client(headers={"Authorization": f"Bearer {name}"})
    client.force_login(user)
    return client


def text_of(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def confirmation_in(response):
    return {"confirmation": re.search('name="confirmation" value="([^"]+)"', response.text)[1]}


def test_every_route_is_for_the_studys_owners_alone(prolific):
    study = publish(study_on("prolific"))
    (person,) = finishers(study, prolific, 1)
    outsider = member("outsider", Study.objects.create(name="other"))
    analyst = member("analyst", study, "analyst")
    expected = [(Client(), 302, 401), (person.http, 302, 401)]
    expected += [(outsider, 404, 404), (analyst, 403, 403)]
    before = (study.audit_entries.count(), len(prolific.calls))
    for client, on_pages, on_api in expected:
        for start, routes, status in (
            (PAGES, recruiting_pages, on_pages),
            (API, recruiting_calls, on_api),
        ):
            for route in routes:
                for method in ("GET", "POST", "PATCH"):
                    response = client.generic(method, f"{start}{route.pattern}")
                    assert response.status_code == status, (method, route)
    assert (study.audit_entries.count(), len(prolific.calls)) == before


@runs_jobs
def test_publishing_and_paying_from_the_pages(prolific):
    study = study_on("prolific")
    ada = member("ada", study)
    quoted = ada.get(f"{PAGES}recruit/publish/", {"places": " 3"})
    assert "Confirm 8.58 GBP" in text_of(quoted) and not prolific.calls
    ada.post(f"{PAGES}recruit/publish/", confirmation_in(quoted))
    assert not prolific.calls and ada.get(f"{PAGES}recruit/")["Refresh"]
    run_waiting()
    *good, bad = finishers(study, prolific, 3)

    asked = {"kind": "rejection", "people": bad.reference, "selected": ""}
    assert "<textarea" in ada.get(f"{PAGES}payments/order/", asked).text
    too_short = ada.get(f"{PAGES}payments/order/", asked | {"message": "<b>No"})
    assert "100 to 2000" in too_short.text and "&lt;b&gt;No</textarea>" in too_short.text
    for fields in (asked | {"message": WHY}, {"kind": "reward"}, {"kind": "bonus"}):
        form = confirmation_in(ada.get(f"{PAGES}payments/order/", fields))
        ada.post(f"{PAGES}payments/order/", form)
        second_click = text_of(ada.post(f"{PAGES}payments/order/", form, follow=True))
        assert "Confirmed." in second_click and "already confirmed" in second_click
    assert states(study, "bonus") == ["recorded"] * 2
    run_waiting()
    assert [prolific.paid(person.reference) for person in (*good, bad)] == [[1], [1], []]
    assert "Settled 3" in text_of(ada.get(f"{PAGES}payments/"))
    log = text_of(ada.get(f"{PAGES}payments/log/"))
    assert "ada Confirmed Bonus for 2 people: 2.86 GBP in all" in log


def test_ticking_nobody_does_not_mean_everybody():
    study = study_on("link", "reward: 1")
    Visitor(study, {}).finish()
    page = member("ada", study).get(f"{PAGES}payments/order/?selected=&kind=reward")
    assert "Nobody is selected" in page.text and "confirmation" not in page.text


@runs_jobs
def test_publishing_and_paying_through_the_api(mturk):
    study = study_on("mturk")
    ada = member("ada", study)
    quote = ada.post(f"{API}recruit/quote/", {}, JSON).json()
    assert (quote["amount"], quote["fees"], quote["total"]) == ("6.00", "1.20", "7.20")
    confirmed = {"confirmation": quote["confirmation"]}
    assert ada.post(f"{API}payments/", confirmed, JSON).status_code == 409
    assert ada.post(f"{API}recruit/publish/", confirmed, JSON).status_code == 202
    run_waiting()
    person = Visitor(study, mturk.accept()).finish().hand_in(mturk)
    assert ada.post(f"{API}recruit/sync/").json()["recruiting"]["syncing"]
    run_waiting()

    misspelt = ada.post(f"{API}payments/quote/", {"kind": "reward", "peple": ["a"]}, JSON)
    assert misspelt.status_code == 400
    extra = {"kind": "extra", "people": [person.reference], "amount": "4"}
    assert "over the budget" in ada.post(f"{API}payments/quote/", extra, JSON).json()["obstacle"]
    assert ada.patch(f"{API}payments/budget/", {"cap": "12"}, JSON).json()["left"] == "4.80"
    confirmed = {
        "confirmation": ada.post(f"{API}payments/quote/", extra, JSON).json()["confirmation"]
    }
    assert [ada.post(f"{API}payments/", confirmed, JSON).status_code for _ in range(2)] == [
        202,
        409,
    ]
    mturk.slow = True
    mturk.fail("SendBonus", DROP, after=True)
    run_waiting()
    (row,) = ada.get(f"{API}payments/?group=unconfirmed").json()["people"]
    assert row["bonus_in_doubt"] and row["worker_id"] == ""
    ada.post(f"{API}payments/resolve/", {"person": row["name"], "paid": True}, JSON)
    assert states(study, "extra") == ["done"] and mturk.paid(person.reference) == [4]
    assert ada.get(f"{API}payments/log/").json()["entries"][0]["actor"] == "ada"


def test_links_from_the_pages_and_the_api(settings):
    settings.PUBLIC_URL = ""
    ada = member("ada", study_on("lab"))
    ada.post(f"{PAGES}recruit/links/", {"count": "2"})
    (made,) = ada.post(f"{API}recruit/links/", {"count": 1}, JSON).json()["links"]
    assert made["name"] == "L003" and made["address"].startswith("http://testserver/s/pilot/?")
    ada.post(f"{PAGES}recruit/revoke/", {"link": "L001"})
    ada.post(f"{API}recruit/revoke/", {"link": "L002"}, JSON)
    for start in (PAGES, API):
        assert ada.get(f"{start}recruit/sheet/").text.count("<img") == 1
    assert "whole number" in ada.post(f"{PAGES}recruit/links/", {"count": "ten"}).text


@pytest.mark.parametrize("service", ["link", "lab", "panel", "prolific", "mturk", None])
def test_no_route_breaks_on_an_empty_request(service):
    ada = member("ada", study_on(service) if service else Study.objects.create(name="pilot"))
    for start, routes in ((PAGES, recruiting_pages), (API, recruiting_calls)):
        for route in routes:
            for method in ("GET", "POST", "PATCH"):
                address = f"{start}{route.pattern}?page=x&places=²"
                assert ada.generic(method, address).status_code < 500
    assert (
        ada.get(f"{PAGES}recruit/").status_code == ada.get(f"{PAGES}payments/").status_code == 200
    )


@runs_jobs
def test_tokens_and_worker_ids_reach_no_page_log_or_export(prolific, caplog):
    study = publish(study_on("prolific"))
    ada, (person,) = member("ada", study), finishers(study, prolific, 1)
    order(study, "bonus")
    # The fake quotes the token in its refusals.
    prolific.fail("/pay/", 400)
    prolific.fail("GET /studies/", 400)
    ada.post(f"{API}recruit/sync/")
    run_waiting()
    prolific.fail(r"GET /submissions/\w", 429)
    Visitor(study, prolific.accept())
    shown = [ada.get(f"{PAGES}{route.pattern}").text for route in recruiting_pages]
    shown += [ada.get(f"{API}{route.pattern}").text for route in recruiting_calls]
    everything = " ".join([*shown, caplog.text, dataset_of(study).participants.to_csv()])
    assert "No, …" in caplog.text and "No, …" in shown[0]
    assert TOKEN not in everything and person.params["PROLIFIC_PID"] not in everything


def test_the_api_is_described(client):
    described = client.get("/api/openapi.json").json()
    for route in recruiting_calls:
        assert f"/api/studies/{{name}}/{route.pattern}" in described["paths"]
    schemas = described["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", str(described))) <= schemas.keys()
    assert "confirmation" in schemas["Quote"]["properties"]


def test_a_study_that_has_moved_pays_nobody_again(prolific, tmp_path):
    study = publish(study_on("prolific"))
    paid, unpaid = finishers(study, prolific, 2)
    order(study, "bonus", paid.reference)
    sync.sync(study)
    codes = overview.recruiting(study).codes
    pack(study, tmp_path / "pilot.zip", False, lambda *_: None)
    study.payments.all().delete()
    study.participants.all().delete()
    study.delete()
    frozen_revision.cache_clear()
    moved = unpack(tmp_path / "pilot.zip", "", None, "ada", lambda *_: None)
    assert [line.payee for line in order(moved, "bonus").lines] == [unpaid.reference]
    sync.sync(moved)
    assert [prolific.paid(person.reference) for person in (paid, unpaid)] == [[1], [1]]
    assert overview.recruiting(moved).codes == codes
