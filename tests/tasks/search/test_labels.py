from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from earmark.search import METHODS, Search
from earmark.tasks.search import engines, rounds
from earmark.tasks.search.models import Label, Round, Session
from tests.tasks.search.conftest import Page
from tests.tasks.search.recordings import TARGETS, target_in


@pytest.mark.parametrize("method", METHODS)
def test_answering_suggestions_finds_every_target(open_page, method):
    page = open_page(method=method)
    for number in range(1, 5):
        page.answer(page.round(number))
    assert set(page.found()) == set(TARGETS)
    assert page.get("outlook/").json().keys() == {"remaining", "low", "high", "stop"}


def test_a_label_or_round_sent_twice_is_stored_once(page):
    label = page.new_label("mine", "target", 5, 5.8)
    assert page.post(label, label).json() == page.post(label).json()
    first = page.round(1)
    page.answer(first)
    assert page.round(1) == first
    assert (Label.objects.count(), Round.objects.count()) == (6, 1)


def test_requests_at_the_same_moment_agree(page):
    label = page.new_label("mine", "target", 5, 5.8)

    def both(_):
        try:
            twin = Page(page.api)
            return twin.post(label).status_code, twin.round(1)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(both, range(6)))
    assert replies == [(200, replies[0][1])] * 6
    assert (Label.objects.count(), Round.objects.count()) == (1, 1)


def test_a_correction_is_a_new_row_and_keeps_the_time_of_the_find(page):
    page.label("mine", "target", 5, 6, at=10)
    (region,) = page.label("mine", "target", 5, 5.8, at=30).json()["regions"]
    assert (region["offset"], region["at"]) == (5.8, 10)
    page.label("mine", "none", 5, 5.8, at=40)
    assert page.found() == []
    assert list(Label.objects.order_by("id").values_list("offset", flat=True)) == [6, 5.8, 5.8]


def test_a_stale_tab_cannot_overwrite_but_its_labels_are_kept(page):
    page.label("mine", "target", 5, 6)
    stale = Page(page.api)
    stale.keys = dict(page.keys)
    page.label("mine", "target", 5, 5.8)
    reply = stale.post(*(stale.new_label("mine", "target", 4, end) for end in (7, 8)))
    assert reply.json()["regions"][0]["offset"] == 5.8
    assert page.found() == [(5, 5.8)]
    kept = Label.objects.filter(stale=True).values_list("key", flat=True)
    assert sorted(reply.json()["overruled"]) == sorted(kept) and len(kept) == 2


def test_a_round_avoids_suggestions_that_still_wait(page):
    first, second = page.round(1), page.round(2)
    assert all(
        min(a["end"], b["end"]) <= max(a["start"], b["start"]) for a in first for b in second
    )
    assert page.state["rounds"] == 2
    assert page.put_round(4).json()["code"] == "out_of_order"


def test_rounds_cannot_run_ahead_of_answers_for_ever(page, monkeypatch):
    monkeypatch.setattr(rounds, "MAX_ROUNDS_AHEAD", 1)
    page.round(1)
    assert page.put_round(2).json()["code"] == "unanswered"


def test_the_engine_learns_from_the_labels_as_corrected(page, monkeypatch):
    first, second, *_ = page.round(1)
    page.label(first["id"], "other", first["onset"], first["offset"])
    page.label(second["id"], "target", second["onset"], second["offset"])
    page.label(first["id"], "target", first["start"] + 0.25, first["end"])
    page.label(second["id"], "none", second["onset"], second["offset"])
    page.label("mine", "target", 11, 12)
    told = []
    monkeypatch.setattr(Search, "feedback", lambda _, heard, events: told.append((heard, events)))
    page.round(2)
    assert told == [
        ((first["start"], first["end"]), [(first["start"] + 0.25, first["end"])]),
        ((11, 12), [(11, 12)]),
    ]


def test_a_restart_or_another_persons_search_changes_nothing(open_page):
    steady, restarted, other = (open_page() for _ in range(3))
    for number in (1, 2, 3):
        suggestions = steady.round(number)
        for wrong in other.round(number):
            other.label(wrong["id"], "target", wrong["onset"], wrong["offset"])
        engines.release(Session.objects.order_by("created_at")[1])
        again = restarted.round(number)
        assert [s["start"] for s in again] == pytest.approx([s["start"] for s in suggestions])
        steady.answer(suggestions)
        restarted.answer(again)
    assert restarted.found() == steady.found() != other.found()


def test_without_a_clip_the_first_region_marked_is_the_example(open_page):
    page = open_page(example=None)
    assert page.put_round(1).json()["code"] == "no_example"
    page.label("mine", "target", *TARGETS[0])
    assert any(target_in(s["start"], s["end"]) in TARGETS[1:] for s in page.round(1))


def test_a_manual_search_gives_no_suggestions(open_page):
    page = open_page(method="")
    assert page.state["suggests"] is False
    assert page.put_round(1).json()["code"] == page.get("outlook/").json()["code"] == "manual"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"onset": 7}, "from 7 s to 6 s must end after it begins"),
        ({"offset": 91}, "outside the recording's 90 s"),
        ({"onset": -1}, "labels 2 onset"),
        ({"verdict": "maybe"}, "labels 2 verdict"),
        ({"offset": "6"}, "labels 2 offset"),
    ],
)
def test_a_bad_label_is_named_and_nothing_is_stored(page, change, message):
    reply = page.post(
        page.new_label("a", "target", 1, 2), page.new_label("b", "target", 5, 6) | change
    )
    assert (reply.status_code, Label.objects.count()) == (400, 0)
    assert message in reply.json()["detail"]


def test_every_call_needs_the_signature(page):
    unsigned = Page(page.api.split(":")[0] + ":wrong/")
    paths = [
        "",
        "outlook/",
        "example/",
        "export/csv/",
        "audio/?start=0&end=1",
        "peaks/?start=0&end=1",
    ]
    replies = [
        *map(unsigned.get, paths),
        unsigned.put_round(1),
        unsigned.label("a", "target", 1, 2),
    ]
    assert {reply.status_code for reply in replies} == {404}
    assert {page.get(path).status_code for path in paths} == {200}
