"""A search that is uploaded in the console is its owner's."""

import pytest
from django.test import Client

from earmark.accounts import users
from earmark.jobs.worker import run_waiting
from earmark.tasks.search import urls
from tests.console.conftest import Account, file, tone

LABEL = {"key": "k", "region": "r", "verdict": "target", "onset": 1, "offset": 2}


@pytest.fixture
def search(owner):
    given = {"recording": file("dawn.wav", tone(seconds=20)), "example": file("a.wav", tone())}
    made = owner.http.post("/api/account/searches/", given).json()
    run_waiting()
    return made


def answers(client, url):
    """The statuses that the page's every call gets."""
    api = url.replace("/search/", "/api/searches/")
    reads = ["", "outlook/", "peaks/", "audio/", "example/", "export/csv/"]
    replies = [
        client.post(f"{api}labels/", {"labels": [LABEL]}, "application/json"),
        client.put(f"{api}rounds/1/"),
        *(client.get(f"{api}{path}?start=0&end=1") for path in reads),
    ]
    assert len(replies) == len(urls.calls)
    return {reply.status_code for reply in replies}


def test_a_recording_is_uploaded_searched_and_deleted(owner, stored):
    refused = owner.pages.post("/console/search/", {"recording": file("notes.wav", "words")})
    assert refused.status_code == 400
    assert b"notes.wav" in refused.content
    given = {"recording": file("dawn.wav", tone(seconds=20)), "label": "wren", "method": "none"}
    url = owner.pages.post("/console/search/", given).url
    (search,) = owner.call("get", "/api/account/searches/")["searches"]
    assert (search["url"], search["label"], search["method"]) == (url, "wren", "")
    assert b"dawn.wav" in owner.pages.get("/console/search/").content
    owner.call("delete", f"/api/account/searches/{search['id']}/")
    assert stored() == []


def test_its_address_serves_its_owner_alone(owner, admin, search):
    url, browser = search["url"], Client(enforce_csrf_checks=True)
    browser.force_login(owner.user)
    assert browser.get(url).status_code == 200
    assert answers(browser, url) == answers(owner.http, url) == {200}
    assert Client().get(url).url.startswith("/console/login/?next=/search/")
    assert answers(Client(), url) == {401}
    for other in (Account("bo"), admin):
        assert answers(other.pages, url) == answers(other.http, url) == {403}
        refused = other.pages.get(url)
        assert refused.status_code == 403 and "dawn" not in refused.text
    users.set_active(owner.user, False)
    assert answers(browser, url) == answers(owner.http, url) == {401}


def test_a_form_on_another_site_cannot_label_it(owner, search):
    for kind in ("text/plain", "application/x-www-form-urlencoded"):
        assert owner.pages.post(f"{search['api']}labels/", "{}", kind).status_code == 415


def test_a_shared_link_works_until_it_is_revoked_or_its_owner_is_disabled(owner, search):
    guest, share = Client(), f"/api/account/searches/{search['id']}/share/"
    assert search["shared_url"] == ""
    first = owner.call("put", share)["shared_url"]
    assert owner.call("put", share)["shared_url"] == first
    assert answers(guest, guest.get(first).context["config"]["api"]) == {200}
    assert answers(guest, search["url"]) == {401}
    assert first in owner.pages.get("/console/search/").text

    owner.pages.post(f"/console/search/{search['id']}/share/")
    assert answers(guest, first) == {403}
    assert "no longer shared" in guest.get(first).text
    second = owner.call("put", share)["shared_url"]
    assert (answers(guest, first), answers(guest, second)) == ({403}, {200})
    users.set_active(owner.user, False)
    assert answers(guest, second) == {403}
