from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from earmark.accounts import links, logins, users
from earmark.accounts.models import ApiToken, LoginTry
from earmark.authoring import members
from earmark.base import EarmarkError
from earmark.http import limits
from tests.console.conftest import PASSWORD, Account


def twice(password=PASSWORD, prefix=""):
    return {f"{prefix}password1": password, f"{prefix}password2": password}


def log_in(name, password=PASSWORD, after="", browser=None, network=1):
    given = {"username": name, "password": password}
    url = f"/console/login/?next={after}"
    return (browser or Client()).post(url, given, REMOTE_ADDR=f"192.0.2.{network}")


@pytest.fixture
def clock(monkeypatch):
    """Stands still, and `clock(seconds)` moves it on."""
    now = [timezone.now()]
    monkeypatch.setattr(logins, "timezone", SimpleNamespace(now=lambda: now[0]))
    monkeypatch.setattr(logins, "LOGINS", limits.Allowance("logins", 10_000, 0))
    return lambda seconds: now.insert(0, now[0] + timedelta(seconds=seconds))


def test_the_set_up_link_makes_one_administrator(client, db):
    link = links.set_up_path()
    assert not User.objects.exists()
    weak = client.post(link, {"username": "ada"} | twice("1234567890"))
    assert b"too common" in weak.content
    assert (
        b"match" in client.post(link, twice() | {"username": "ada", "password2": "other"}).content
    )
    assert client.post(link, twice() | {"username": "ada"}).url == "/console/"
    assert client.get("/console/users/").status_code == 200
    for again in (link, links.set_up_path()):
        assert Client().post(again, twice() | {"username": "eve"}).status_code == 404
    assert User.objects.count() == 1


def test_an_invitation_works_once(admin):
    link = admin.call("post", "/api/users/", {"name": "bo"})["link"]
    assert log_in("bo", "").status_code == 200
    newcomer = Client()
    form = newcomer.get(link).url
    assert b"too short" in newcomer.post(form, twice("tiny owl", "new_")).content
    assert newcomer.post(form, twice(prefix="new_")).url == "/console/"
    assert newcomer.get("/console/users/").status_code == 403
    assert Client().get(link).status_code == 404
    assert log_in(" BO ").url == "/console/"
    assert "already" in admin.call("post", "/api/users/", {"name": "Bo"}, 400)["detail"]


def test_a_strangers_wrong_passwords_do_not_lock_the_owner_out(owner, clock):
    for name in ["olive", "OLIVE"] * 5:
        assert b"is wrong" in log_in(name, "guess").content
    assert "olive" not in str(list(LoginTry.objects.values()))
    assert log_in("olive", network=2).status_code == 302
    # A new browser on the stranger's own network is the stranger, for all that we can tell.
    assert b"Try again in 2 s" in log_in("olive").content
    clock(2)
    assert log_in("olive").status_code == 302


def test_a_known_browser_gets_in_whatever_strangers_do(owner, clock):
    laptop = Client()
    log_in("olive", browser=laptop)
    laptop.post("/console/logout/")
    answered = [log_in("olive", "guess", network=n % 20).status_code for n in range(70)]
    assert answered == [200] * 60 + [429] * 10
    logins.LOGINS.burst = 0
    assert log_in("olive", browser=laptop).status_code == 302


def test_guessing_stays_slow(owner, clock):
    checked = 0
    for _ in range(120):
        while log_in("olive", "guess").status_code == 200:
            checked += 1
        log_in("olive", "")
        clock(30)
    assert 10 < checked < logins.MOST_FROM_NETWORKS / 2


def test_a_browser_is_known_to_one_account_until_its_password_changes(owner, admin, clock):
    browser = Client()
    log_in("ada", browser=browser)
    browser.cookies[f"browser-{owner.user.id}"] = browser.cookies[f"browser-{admin.user.id}"].value
    users.set_password(admin.user, "quite another one")
    for name in ("olive", "ada"):
        for _ in range(10):
            log_in(name, "guess")
        assert log_in(name, "guess", browser=browser).status_code == 429


def test_whoever_sits_down_at_a_known_browser_guesses_slowly_too(owner, clock):
    log_in("olive", browser=owner.pages)
    change = twice("quite another one", "new_") | {"old_password": "guess"}
    pages = [owner.pages.post("/console/account/password/", change).text for _ in range(11)]
    assert ["Too many" in page for page in pages] == [False] * 10 + [True]


def test_unknown_names_are_answered_and_limited_like_known_ones(db, clock):
    assert [log_in("nobody").status_code for _ in range(11)] == [200] * 10 + [429]


def test_one_network_cannot_try_name_after_name(db):
    assert 429 in [log_in(f"name{number}").status_code for number in range(70)]


@pytest.mark.parametrize("after", ["https://elsewhere.example/", "//elsewhere.example"])
def test_a_login_leads_only_to_this_site(owner, after):
    assert log_in("olive", after=after).url == "/console/"
    assert log_in("olive", after="/console/new/").url == "/console/new/"


def test_a_new_password_ends_other_logins(owner):
    elsewhere = Client()
    elsewhere.force_login(owner.user)
    change = twice("quite another one", "new_")
    refused = owner.pages.post("/console/account/password/", change | {"old_password": "guess"})
    assert b"incorrectly" in refused.content
    owner.pages.post("/console/account/password/", change | {"old_password": PASSWORD})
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
        users.set_active(admin.user, False)
    study = owned()
    assert "only owner" in owner.call("put", "members/olive/", {"role": "analyst"}, 400)["detail"]
    assert "only owner" in owner.call("delete", "members/olive/", status=400)["detail"]
    heir = Account("hal")
    members.grant(study, heir.user, "owner")
    assert heir.call("delete", "members/olive/") == {"members": {"hal": "owner"}}
    assert owner.call("get", "/api/studies/") == {"studies": []}
    assert [line["name"] for line in admin.call("get", "/api/studies/")["studies"]] == ["pilot"]
