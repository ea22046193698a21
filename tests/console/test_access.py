"""Every route of the console and its API, found by walking the URL patterns, as each outsider."""

import re
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from earmark.accounts import users
from earmark.authoring import members, new_studies
from earmark.tasks.search import sessions
from tests.collect.conftest import Person
from tests.console.conftest import Account, file, study_text, tone

METHODS = ("get", "post", "put", "patch", "delete")
# These are guarded by a signed address or a participant's token, and tested beside their code.
NOT_OURS = ("api/participant/", "api/media/", "api/join/", "api/searches/")
# These hold no data.
NOT_OURS += ("api/openapi", "api/tasks/")
BEFORE_LOGIN = ("console/login/", "console/logout/", "console/set-up/", "console/welcome/")
FOR_ADMINISTRATORS = ("console/users/", "console/import/", "api/users/", "api/imports/")
FOR_OWNERS = re.compile(
    "/(rehears|launch|check|recruit|payments|manage|members"
    "|generate|discard|remove|exclude|reinstate)"
)


def walk(patterns, before=""):
    for entry in patterns:
        route = before + str(entry.pattern)
        yield from walk(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def routes():
    found = walk(get_resolver().url_patterns)
    ours = [r for r in found if r.startswith(("console/", "api/")) and not r.startswith(NOT_OURS)]
    assert len(ours) > 80
    return ours


def of_the_study(route):
    return "/studies/<" in route


def everything():
    kept = [
        m for m in apps.get_models() if m._meta.model_name not in ("session", "summary", "logintry")
    ]
    kept.append(apps.get_model("finder.Session"))
    return {model: list(model.objects.order_by("pk").values()) for model in kept}


@pytest.fixture
def world(owner, owned):
    study = owned()
    person = Person(study).finish()
    search = sessions.start_search(owner.user, file("field.wav", tone(seconds=20)))
    values = {
        "name": study.name,
        "pseudonym": person.row.pseudonym,
        "key": study.stimuli.first().key,
        "number": owner.order(kind="export", format="csv")["id"],
        "part": "bundle.zip",
        "cell": 0,
        "username": owner.user.username,
        "uidb64": owner.user.id,
        "search": search.id,
        "token": "guess",
    }

    def path_of(route):
        """Fails on a parameter that has no value above, so that no route goes untested."""
        return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values[found[1]]), route)

    def replies(pages, api, chosen):
        before = everything()
        for route in chosen:
            for method in METHODS:
                client = api if route.startswith("api/") else pages
                yield route, method, getattr(client, method)(path_of(route))
        assert everything() == before

    return SimpleNamespace(study=study, person=person, replies=replies, path=path_of)


@pytest.mark.parametrize("who", ["stranger", "participant", "disabled owner"])
def test_nobody_gets_past_the_login_without_an_account(world, owner, who):
    pages = api = world.person.http if who == "participant" else Client()
    if who == "disabled owner":
        pages, api = owner.pages, owner.http
        users.set_active(owner.user, False)
    guarded = [route for route in routes() if not route.startswith(BEFORE_LOGIN)]
    for route, method, reply in world.replies(pages, api, guarded):
        if route.startswith("api/"):
            assert reply.status_code == 401, (route, method)
        else:
            assert reply.status_code == 302, (route, method)
            assert reply.url.startswith("/console/login/"), (route, method)


@pytest.mark.parametrize("who", ["stranger", "participant", "other owner"])
def test_guessed_one_time_links_lead_nowhere(world, who):
    client = {"stranger": Client(), "participant": world.person.http}.get(who)
    client = client or Account("mallory").pages
    links = [route for route in routes() if "<str:token>" in route]
    assert {reply.status_code for _, _, reply in world.replies(client, client, links)} == {404}


def test_a_login_is_no_api_token_and_a_token_is_no_login(world, owner):
    assert owner.pages.get("/api/studies/").status_code == 401
    assert owner.http.get("/console/").status_code == 302


def test_to_another_studys_owner_the_study_does_not_exist(world):
    other = Account("mallory")
    new_studies.from_texts("theirs", {"study.yaml": study_text()}, other.user)
    guarded = [route for route in routes() if not route.startswith(BEFORE_LOGIN)]
    for route, method, reply in world.replies(other.pages, other.http, guarded):
        if of_the_study(route):
            assert reply.status_code == 404, (route, method)
        elif route.startswith(FOR_ADMINISTRATORS):
            assert reply.status_code == 403, (route, method)
        elif "<" in route:
            assert reply.status_code in (404, 405), (route, method)
        else:
            assert reply.status_code < 500, (route, method)
            assert not re.search(rb"pilot(?!-1)|field\.wav|olive", reply.content), (route, method)


def test_another_owner_cannot_reach_this_studys_things_through_their_own(world):
    other = Account("mallory")
    new_studies.from_texts("theirs", {"study.yaml": study_text()}, other.user)
    other.generate("theirs")
    named = [r for r in routes() if of_the_study(r) and re.search("pseudonym|number", r)]
    theirs = [route.replace("<slug:name>", "theirs") for route in named]
    for route, method, reply in world.replies(other.pages, other.http, theirs):
        assert reply.status_code in (400, 404, 405), (route, method)


def test_an_analyst_reads_and_changes_nothing(world):
    analyst = Account("ana")
    members.grant(world.study, analyst.user, "analyst")
    chosen = filter(of_the_study, routes())
    for route, method, reply in world.replies(analyst.pages, analyst.http, chosen):
        if route.endswith("/results/") and method != "get":
            continue
        if method != "get" or FOR_OWNERS.search(route):
            assert reply.status_code == 403, (route, method)
        else:
            assert reply.status_code in (200, 405), (route, method)


@pytest.mark.parametrize("built", [True, False])
def test_owners_and_administrators_can_open_every_page(world, owner, admin, built):
    name = "pilot" if built else new_studies.copy(world.study, "draft", owner.user).name
    chosen = [route.replace("<slug:name>", name) for route in routes() if of_the_study(route)]
    for account in (owner, admin):
        for route in chosen:
            client = account.http if route.startswith("api/") else account.pages
            reply = client.get(world.path(route))
            assert reply.status_code not in (401, 403, 500), route
            assert reply.status_code != 404 or not built, route


def test_forms_need_their_csrf_token(world, owner):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(owner.user)
    pages = [route for route in routes() if route.startswith("console/")]
    for route, method, reply in world.replies(forged, forged, pages):
        assert method == "get" or reply.status_code == 403, (route, method)


def test_openapi_describes_every_route(client, db):
    described = client.get("/api/openapi.json").json()["paths"]
    for route in (route for route in routes() if route.startswith("api/")):
        operations = described["/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)]
        for operation in operations.values():
            assert operation["security"] == [{"apiToken": []}], route
