from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from earmark.accounts import accounts
from earmark.accounts.models import ApiToken, LoginTry
from earmark.authoring import members
from earmark.base import EarmarkError
from tests.console.conftest import PASSWORD, Account, file, tone

TWICE = {"password": PASSWORD, "again": PASSWORD}


def log_in(name, password=PASSWORD, after=""):
    return Client().post(f"/console/login/?next={after}", {"username": name, "password": password})


def test_the_set_up_link_makes_one_administrator(client, db):
    link = accounts.set_up_path()
    assert not User.objects.exists()
    weak = client.post(link, {"username": "ada", "password": "1234567890", "again": "1234567890"})
    assert b"too common" in weak.content
    assert b"differ" in client.post(link, TWICE | {"username": "ada", "again": "other"}).content
    assert client.post(link, TWICE | {"username": "ada"}).url == "/console/"
    assert client.get("/console/users/").status_code == 200
    for again in (link, accounts.set_up_path()):
        assert Client().post(again, TWICE | {"username": "eve"}).status_code == 404
    assert User.objects.count() == 1


def test_an_invitation_works_once(admin):
    link = admin.call("post", "/api/users/", {"name": "bo"})["link"]
    assert log_in("bo", "").status_code == 200
    newcomer = Client()
    assert newcomer.post(link, TWICE).url == "/console/"
    assert newcomer.get("/console/users/").status_code == 403
    assert Client().get(link).status_code == 404
    assert log_in(" BO ").url == "/console/"
    assert "already" in admin.call("post", "/api/users/", {"name": "Bo"}, 400)["detail"]


def test_wrong_passwords_lock_an_account_for_a_while(owner, admin):
    for name in ["olive", "OLIVE"] * 5:
        assert b"is wrong" in log_in(name, "guess").content
    assert log_in("olive").status_code == 429
    assert log_in("ada").status_code == 302
    assert "olive" not in str(list(LoginTry.objects.values()))
    LoginTry.objects.update(at=timezone.now() - timedelta(minutes=11))
    assert log_in("olive").status_code == 302


def test_unknown_names_are_answered_and_limited_like_known_ones(db):
    assert [log_in("nobody").status_code for _ in range(11)] == [200] * 10 + [429]
    assert 429 in [log_in(f"name{number}").status_code for number in range(70)]


@pytest.mark.parametrize("after", ["https://elsewhere.example/", "//elsewhere.example", "x"])
def test_a_login_leads_only_to_this_site(owner, after):
    assert log_in("olive", after=after).url == "/console/"
    assert log_in("olive", after="/console/new/").url == "/console/new/"


def test_a_new_password_ends_other_logins(owner):
    elsewhere = Client()
    elsewhere.force_login(owner.user)
    change = {"password": "quite another one", "again": "quite another one"}
    assert owner.pages.post("/console/account/password/", change).status_code == 400
    owner.pages.post("/console/account/password/", change | {"current": PASSWORD})
    assert owner.pages.get("/console/").status_code == 200
    assert elsewhere.get("/console/").status_code == 302


def test_a_token_is_shown_once_and_can_be_revoked(owner):
    token = owner.pages.post("/console/account/", {"name": "script"}).context["token"]
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert script.get("/api/studies/").status_code == 200
    assert token not in owner.pages.get("/console/account/").content.decode()
    assert token not in str(list(ApiToken.objects.values()))
    owner.pages.post(f"/console/account/tokens/{ApiToken.objects.get().id}/revoke/")
    assert script.get("/api/studies/").status_code == 401


def test_the_last_administrator_and_the_last_owner_stay(owner, admin, owned):
    with pytest.raises(EarmarkError, match="only administrator"):
        accounts.set_active(admin.user, False)
    study = owned()
    assert "only owner" in owner.call("put", "members/olive/", {"role": "analyst"}, 400)["detail"]
    assert "only owner" in owner.call("delete", "members/olive/", status=400)["detail"]
    heir = Account("hal")
    members.grant(study, heir.user, "owner")
    assert heir.call("delete", "members/olive/") == {"members": {"hal": "owner"}}
    assert owner.call("get", "/api/studies/") == {"studies": []}
    assert [line["name"] for line in admin.call("get", "/api/studies/")["studies"]] == ["pilot"]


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
