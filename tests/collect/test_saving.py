import json

import pytest
from django.test import Client

from earmark.collect.export import dataset_of
from earmark.collect.models import LogBatch, Response
from tests.collect.conftest import Person, build

REGION = {"onset": 0.5, "offset": 1.25, "label": "horn", "proximity": "far"}


def event(n, **more):
    return {"page": "tab", "n": n, "t": n / 2, "type": "play"} | more


def test_an_answer_reaches_the_dataset_exactly(study):
    person = Person(study).go_on()
    person.send({"regions": [REGION]}, elapsed=12.5, log=[event(1, start=0.25, rate=2)])
    assert person.finish().state["ending"]["code"] == person.row.code
    data = dataset_of(study)
    assert data.participants[["status", "origin"]].values.tolist() == [["completed", "person"]]
    assert data.trials[["position", "seconds"]].values.tolist() == [[1, 12.5], [2, 5]]
    first = data.annotations[data.annotations.position == 1]
    assert first[list(REGION)].to_dict("records") == [REGION]
    logged = data.interactions[["position", "t", "start", "detail"]].values.tolist()
    assert logged == [[1, 0.5, 0.25, '{"rate": 2}']]


def test_a_retry_changes_nothing_and_another_tab_cannot_overwrite(study):
    person = Person(study).go_on()
    first = person.send({"regions": [REGION]}, key="once").json()
    assert person.send({"regions": [REGION]}, key="once", turn=1).json() == first
    late = person.send({"regions": [REGION | {"label": "bell"}]}, turn=1, page="other")
    assert (late.status_code, late.json()["code"], late.json()["state"]) == (409, "answered", first)
    (stored,) = Response.objects.filter(kind="annotate")
    assert stored.answer["regions"] == [REGION]
    assert LogBatch.objects.get().events[-1]["answer"]["regions"][0]["label"] == "bell"


def test_a_draft_and_its_timer_come_back_and_a_stale_tab_is_refused(study):
    person = Person(study).go_on()
    person.put("drafts", revision=2, elapsed=9, answer={"regions": ["newer"]})
    person.put("drafts", revision=1, elapsed=4, answer={"regions": ["overtaken on the way"]})
    draft = {"revision": 2, "elapsed": 9, "answer": {"regions": ["newer"]}}
    assert person.join().json()["state"]["draft"] == draft
    stale = person.put("drafts", page="other", revision=7, base=1, answer={})
    assert (stale.json()["code"], stale.json()["state"]["draft"]) == ("stale", draft)
    assert person.send({"regions": []}, page="other", base=1).json()["code"] == "stale"
    assert person.send({"regions": []}, page="other", base=2).json()["draft"] is None


def test_a_log_event_sent_twice_counts_once_and_an_unfinished_trial_keeps_its_log(study):
    person = Person(study).go_on()
    person.put("drafts", revision=1, log=[event(1), event(2)])
    person.send({"regions": []}, log=[event(2), event(3)])
    person.put("drafts", revision=1, log=[event(4)])
    logged = dataset_of(study).interactions[["position", "t"]].values.tolist()
    assert logged == [[1, 0.5], [1, 1], [1, 1.5], [2, 2]]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"offset": 0.5}, "Region 2 (0.5 s to 0.5 s) must end after it begins"),
        ({"offset": 3.5}, "outside the scene's 3 s"),
        ({"onset": -1}, "outside the scene"),
        ({"label": "yeti"}, "has the label 'yeti'; use bell"),
        ({"label": None}, "Region 2 (0.5 s to 1.25 s) needs a label"),
        ({"proximity": None}, "needs a proximity"),
        ({"proximity": "close"}, "regions 2 proximity"),
        ({"onset": "0.5"}, "regions 2 onset"),
    ],
)
def test_a_bad_region_is_refused_by_name(study, change, says):
    reply = Person(study).go_on().send({"regions": [REGION, REGION | change]})
    assert reply.status_code == 400 and says in reply.json()["detail"]
    assert not Response.objects.filter(kind="annotate").exists()


def test_steps_cannot_be_skipped(study):
    reply = Person(study).send({"regions": []}, turn=1).json()
    assert (reply["code"], reply["detail"]) == ("out_of_order", "Turn 0 (consent) comes before 1.")


@pytest.mark.parametrize(
    ("answer", "status"),
    [("[" * 100_000, 400), ("1e999", 400), ("NaN", 400), ("9" * 5000, 400), ("0" * 3_000_000, 413)],
    ids=["deep", "infinite", "nan", "huge number", "huge body"],
)
def test_json_that_cannot_be_stored_is_refused(study, answer, status):
    body = f'{{"page": "a", "revision": 1, "elapsed": 1, "answer": {answer}}}'
    reply = Person(study).http.put("/api/participant/drafts/0/", body, "application/json")
    assert reply.status_code == status


def test_only_a_participants_own_token_is_taken(study):
    person = Person(study)
    for token in ("", person.token[:-2], person.token.replace(person.row.pseudonym, "p0")):
        reply = Client(headers={"Authorization": f"Bearer {token}"}).get("/api/participant/")
        assert reply.status_code == 401
    assert not person.joined.cookies and not Client().get("/s/pilot/").cookies


def test_the_browser_gets_no_truth_no_name_and_only_its_own_picture(db):
    extra = "between: {visualization: [waveform, spectrogram, none]}"
    study = build("[annotate]", people=1, extra=extra)
    kinds = {}
    for person in [Person(study) for _ in range(3)]:
        told, screen = json.dumps(person.state), person.screen
        stimulus = person.visit.study.stimulus(person.visit.screens[0].stimulus)
        assert stimulus.key not in told and "onset" not in told and "hints" not in told
        urls = [screen[name] for name in ("audio", "peaks", "spectrogram") if screen[name]]
        kinds[screen["visualization"]] = [Client().get(url)["Content-Type"] for url in urls]
        assert Client().get(f"{urls[0][:-1]}{len(urls)}").status_code == 404
        part = Client().get(urls[0], headers={"Range": "bytes=0-3"})
        assert (part.status_code, part.getvalue()) == (206, b"fLaC")
        upcoming = person.state["upcoming"]
        assert person.go_on().screen["audio"] == upcoming[0]
        person.finish()
        assert Client().get(urls[0]).status_code == 404
    assert kinds == {
        "waveform": ["audio/flac", "application/json"],
        "spectrogram": ["audio/flac", "image/webp"],
        "none": ["audio/flac"],
    }


def test_a_request_of_the_wrong_kind_is_told_why(study):
    person, path = Person(study), "/api/participant/answers/0/"
    replies = {
        "method_not_allowed": person.http.get(path),
        "unsupported_media_type": person.http.put(path, "{}", "text/plain"),
        "parse_error": person.http.put(path, b'{"key": "\xff', "application/json"),
        "invalid": person.http.put(path, b"", "application/json"),
        "authentication_failed": Client().put(path, "{}", "application/json"),
    }
    assert [reply.json()["code"] for reply in replies.values()] == list(replies)
    assert [reply.status_code for reply in replies.values()] == [405, 415, 400, 400, 401]
    assert replies["method_not_allowed"]["Allow"] == "PUT"
    assert replies["authentication_failed"]["WWW-Authenticate"] == "Bearer"
    assert {reply["Cache-Control"] for reply in replies.values()} == {"no-store"}


def test_a_draft_comes_back_whole_apart_from_what_no_database_stores(study):
    person = Person(study)
    answer = {"a\0": ["é \ud800", {"100%s": 0.1 + 0.2}], "b": [2**63 - 1, None, True, 1e-300]}
    assert person.put("drafts", revision=1, answer=answer).status_code == 200
    assert person.http.get("/api/participant/").json()["draft"]["answer"] == {
        "a\ufffd": ["é \ufffd", {"100%s": 0.1 + 0.2}],
        "b": answer["b"],
    }


def test_an_unknown_field_is_refused_by_name_wherever_it_is(db):
    steps = "[consent: Agreed, instructions: Listen, volume, calibration, practice, annotate]"
    person = Person(build(steps))
    while person.state["status"] == "active":
        answer = person.right_answer()
        replies = [
            person.send(answer | {"colour": 1}),
            person.send(answer, colour=1),
            person.put("drafts", revision=1, colour=1),
            person.http.post(
                "/api/join/pilot/", {"key": person.key, "colour": 1}, "application/json"
            ),
        ]
        if "regions" in answer:
            replies.append(person.send({"regions": [REGION | {"colour": 1}]}))
        for reply in replies:
            assert reply.status_code == 400 and "colour" in reply.json()["detail"]
        person.go_on()
    assert Response.objects.count() == person.state["progress"]["total"]
