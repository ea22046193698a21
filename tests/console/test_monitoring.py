"""The live view and the review, on people whose behaviour is planted."""

from typing import get_args

import pytest

from earmark.authoring import members
from earmark.collect import allocation, erasure
from earmark.collect.models import Participant
from earmark.jobs.worker import run_waiting
from earmark.monitoring import progress, review, summaries
from earmark.monitoring.models import Summary
from earmark.monitoring.roster import Roster, Status
from earmark.recruit.models import AuditEntry
from tests.collect.conftest import Person
from tests.console.conftest import Account

PAGE = "/console/studies/pilot/"


def take_part(study, seconds=5, heard=1, marks=lambda screen: True):
    person = Person(study)
    while person.state["status"] == "active":
        answer, visit = person.right_answer(), person.visit
        if "regions" in answer:
            screen = visit.screens[visit.person.cursor]
            answer = {"regions": answer["regions"] * marks(screen), "heard": heard}
        assert person.send(answer, elapsed=seconds).status_code == 200
    return person.row.pseudonym


def test_cells_funnel_and_medians(owner, owned):
    extra = "between: {visualization: [waveform, none]}"
    study = owned("[consent: Agree?, instructions: Mark., annotate]", people=3, extra=extra)
    for seconds in (4, 5, 30):
        take_part(study, seconds)
    Person(study).send({"agree": False})
    allocation.give_up(Person(study).go_on(1).row, "left")
    Person(study).go_on(3)
    Person(study, "rehearsal").finish()
    Person(study, "preview").finish()

    now = owner.call("get", "progress/")
    assert now["statuses"] == {"completed": 3, "declined": 1, "lapsed": 1, "active": 1}
    assert (now["median_seconds"], now["median_score"], now["flagged"]) == (4 * 5, 1, 0)
    assert [(s["step"], s["reached"], s["here"], s["left"]) for s in now["funnel"]] == [
        ("consent", 6, 0, {"declined": 1}),
        ("instructions", 5, 0, {"lapsed": 1}),
        ("annotate", 4, 1, {}),
    ]
    for cell in now["cells"]:
        held = [p.status for p in study.participants.filter(mode="live", plan__cell=cell["levels"])]
        assert (cell["completed"], cell["active"]) == (
            held.count("completed"),
            held.count("active"),
        )
    everyone = owner.call("get", "people/")["people"]
    wanted = {f"status={status}": ("status", status) for status in get_args(Status)}
    wanted |= {f"cell={at}": ("cell", cell["levels"]) for at, cell in enumerate(now["cells"])}
    for query, (key, value) in wanted.items():
        assert owner.call("get", f"people/?{query}")["people"] == [
            person for person in everyone if person[key] == value
        ]
    assert owner.call("get", "progress/?rehearsal=true")["arrived"] == 1
    assert "20 s" in owner.pages.get(PAGE).content.decode()


def test_the_funnel_tells_blocks_apart(owner, owned):
    extra = "within: {visualization: [waveform, none]}"
    study = owned("[each_block: [instructions: Mark., annotate]]", extra=extra)
    allocation.give_up(Person(study).go_on(2).row, "left")
    funnel = owner.call("get", "progress/")["funnel"]
    assert [(s["block"], s["reached"], s["left"]) for s in funnel] == [
        (1, 1, {}),
        (1, 1, {}),
        (2, 1, {"lapsed": 1}),
        (2, 0, {}),
    ]


def test_flags_find_each_kind_of_careless_work(owner, owned):
    study = owned("[annotate: {checks: 1}]", people=8)
    expected = {
        take_part(study, 60): [],
        take_part(study, 60, marks=lambda screen: screen.role == "check"): [],
        take_part(study, 2): ["speeding"],
        take_part(study, 10): ["speeding"],
        take_part(study, 60, heard=0.2): ["not_listening"],
        take_part(study, 60, marks=lambda screen: screen.role == "main"): ["failed_check"],
    }
    people = owner.call("get", "people/")["people"]
    assert {person["participant"]: person["flags"] for person in people} == expected
    assert owner.call("get", "people/?flag=any")["count"] == 4
    flags = {"speeding": 2, "not_listening": 1, "failed_check": 1}
    assert owner.call("get", "progress/")["flags"] == flags
    assert {name: owner.call("get", f"people/?flag={name}")["count"] for name in flags} == flags
    for name, raised in expected.items():
        assert owner.call("get", f"people/{name}/")["person"]["flags"] == raised
    assert owner.call("get", "people/?sort=score&limit=1")["people"][0]["score"] == 0
    assert owner.call("get", "people/?sort=seconds")["people"][0]["seconds"] == 6
    assert "flag" in owner.call("get", "people/?flag=odd", status=400)["detail"]


def test_a_persons_work_lies_over_the_truth(owner, owned):
    question = "{id: why, type: text, text: Why?}"
    study = owned(f"[annotate, questionnaire: [{question}]]")
    person = Person(study)
    label = person.screen["labels"][0]["value"]
    person.send({"regions": [{"onset": 0.75, "offset": 1.5, "label": label}], "heard": 1})
    person.go_on().send({"answers": {"why": "<script>alert(1)</script>"}})
    first, second = owner.call("get", f"people/{person.row}/")["trials"]
    assert len(first["truth"]) == 2
    assert (second["score"], second["regions"]) == (1, second["truth"])
    page = owner.pages.get(f"{PAGE}people/{person.row}/").content.decode()
    assert '<rect class="marked" x="25.0%" width="25.0%"' in page
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page


def test_excluding_reopens_the_place(owner, owned):
    study = owned("[annotate]", people=1)
    first = take_part(study)
    assert Person(study).joined.json()["code"] == "full"
    owner.call("put", f"people/{first}/exclusion/", {"reason": " "}, 400)
    owner.pages.post(f"{PAGE}people/{first}/exclude/", {"reason": "Marked at random"})
    assert owner.call("get", "progress/")["completed"] == 0
    take_part(study)
    assert len(owner.call("get", f"people/{first}/")["trials"]) == 2
    assert owner.call("delete", f"people/{first}/exclusion/")["status"] == "surplus"
    entry = AuditEntry.objects.get(action="participant excluded")
    assert (entry.actor, entry.detail) == ("olive", f"{first}: Marked at random")


def test_worker_ids_are_seen_only_by_owners_who_ask(owner, owned):
    study, analyst = owned(), Account("ana")
    members.grant(study, analyst.user, "analyst")
    name = take_part(study)
    Participant.objects.update(worker_id="W0RKER")
    for path in ("people/", f"people/{name}/"):
        for client, start in (("pages", PAGE), ("http", "/api/studies/pilot/")):
            assert b"W0RKER" not in getattr(owner, client).get(start + path).content
            asking = f"{start}{path}?worker_ids=1"
            assert b"W0RKER" in getattr(owner, client).get(asking).content
            assert getattr(analyst, client).get(asking).status_code == 403
    assert AuditEntry.objects.filter(action="worker ids shown").count() == 4
    assert owner.call("get", "people/?search=w0rker")["count"] == 1
    assert analyst.call("get", "people/?search=w0rker")["count"] == 0


def test_summaries_follow_answers_and_go_with_a_withdrawal(owned):
    study = owned("[annotate]")
    person = Person(study).go_on()
    assert Roster(study, False, most=0).behind == 1
    summaries.refresh_everywhere()
    assert Roster(study, False, most=0).behind == 0
    person.finish()
    behind, ids = Roster(study, False, most=0), [person.row.id]
    assert behind.describe(ids)[0].seconds is None
    assert progress.standing_of(behind).cells[0].completed == 1
    assert review.select(behind, review.Filter(cell=0), True) == ids
    assert Roster(study, False).describe(ids)[0].trials == 2
    erasure.withdraw(person.row)
    assert not Summary.objects.exists()
    (line,) = Roster(study, False).describe(ids)
    assert (line.status, line.trials, line.score, line.cell) == ("withdrawn", 0, None, {})


def test_the_reason_for_an_exclusion_goes_with_a_withdrawal(owned):
    study = owned("[annotate]")
    leaver, other = take_part(study), take_part(study)
    for pseudonym in (leaver, other):
        review.exclude(study, pseudonym, "They wrote: I am Kim", "ada")
    erasure.withdraw(Participant.objects.get(pseudonym=leaver))
    noted = AuditEntry.objects.filter(action=review.EXCLUDED).order_by("id")
    assert [entry.detail for entry in noted] == [leaver, f"{other}: They wrote: I am Kim"]


def test_a_rehearsal_and_a_preview_take_no_real_place(owner, owned, client):
    study = owned(extra="between: {visualization: [waveform, none]}", open=False)
    owner.pages.post(f"{PAGE}rehearse/", {"participants": 9, "dropout_percent": 0})
    owner.call("delete", "rehearsal/", status=409)
    run_waiting()
    rehearsal = owner.call("get", "rehearsal/")
    assert rehearsal["simulation"]["result"]["completed"] == 4
    assert b"4 of these 4 people are simulated" in owner.pages.get(PAGE).content
    link = owner.pages.get(f"{PAGE}rehearse/preview/1/").url
    assert client.get(link).status_code == 200
    params = client.get(link).wsgi_request.GET.dict()
    client.post("/api/join/pilot/", {"key": "k" * 32, "params": params}, "application/json")
    assert study.participants.get(mode="preview").plan["cell"] == {"visualization": "none"}
    assert not study.place_set.filter(mode="live", taken=True).exists()
    owner.call("delete", "rehearsal/")
    assert not study.participants.exists()


@pytest.mark.parametrize(
    ("address", "level"),
    [("", "warning"), ("https://192.168.1.4", "warning"), ("https://lab.example.org", "fine")],
)
def test_the_check_before_launch(owner, owned, settings, address, level):
    settings.PUBLIC_URL = address
    study = owned(people=4, extra="recruitment: {reward: 2, minutes: 1}", open=False)

    def items():
        return {item["title"]: item for item in owner.call("get", "checklist/")["items"]}

    assert items()["Public HTTPS address"]["level"] == level
    assert (items()["Places"]["value"], items()["Expected time"]["value"][:5]) == ("4", "1 min")
    assert "8.00" in items()["Cost with fees"]["value"]
    for _ in range(3):
        person = Person(study, "rehearsal")
        while person.state["status"] == "active":
            person.send(person.right_answer(), elapsed=400)
    assert items()["Expected time"]["value"] == "20 min a person"
    assert "6.00" in items()["Hourly pay"]["value"]
