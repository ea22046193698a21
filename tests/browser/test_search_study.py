"""The search screen as the task of a study."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_search import COUNT_SOUNDS, Searcher

STUDY = """
name: {name}
participants_per_cell: 4
within: {{interface: [interactive, manual], task: [knock, phone]}}
within_design: crossed
soundscapes:
  {{per_cell: 1, duration: 70, events_per_class: 4, labels: [knock, phone, dog], max_polyphony: 1,
   sample_rate: 16000}}
strings: {{search_yes: Oui}}
steps: [consent: Do you agree?, search: {{time_limit: 600}}]
"""


def test_both_interfaces_are_stored_with_suggestions_apart(site, newcomer, stored):
    person = newcomer().open(site.add_study("hunt", STUDY.format(name="hunt"))).agree()
    person.at("search")
    searcher = Searcher(person).ready()
    expect(searcher.waiting).to_have_count(5)
    accepted = searcher.edges()
    person.button("Oui").click()
    searcher.press("n")
    assert person.accessibility_faults() == []

    person.main_button.click()
    expect(person.message).to_contain_text("This ends your search")

    # Submitting waits for a label that the server does not have yet.
    person.page.route("**/labels/", lambda route: route.abort())
    late = searcher.edges()
    searcher.press("y")
    expect(person.message).to_be_empty()
    person.main_button.click()
    expect(person.message).to_contain_text("This ends your search")
    person.main_button.click()
    searcher.save_state_is("not_saved")
    person.page.unroute("**/labels/")

    expect(person.page.locator(".search-suggestions")).to_have_count(0)
    person.at("search")
    searcher.ready().press("Space")
    expect(person.page.locator(".clock")).to_contain_text("0:01")
    searcher.drag(3, 4)
    assert person.accessibility_faults() == []
    person.main_button.click()
    person.go_on()
    person.at("completed")

    rows = stored(person, "hunt")
    regions = [
        (row["label"], float(row["onset"]), float(row["offset"])) for row in rows["annotations"]
    ]
    expected = [*(("knock", *edges) for edges in sorted([accepted, late])), ("phone", 3, 4)]
    assert regions == [pytest.approx(region, abs=0.04) for region in expected]
    assert [row["suggestions"] for row in rows["trials"]] == ["earmark", "none"]
    types = [row["type"] for row in rows["interactions"]]
    assert [types.count(kind) for kind in ("suggest", "accept", "reject", "create")] == [5, 2, 1, 1]
    (heard,) = [r for r in rows["interactions"] if (r["type"], r["position"]) == ("pause", "2")]
    assert float(heard["start"]) == 0 and float(heard["end"]) >= 0.9
    assert json.loads(heard["detail"]) == {"rate": 1}
    assert (
        person.page.evaluate("Object.keys(localStorage).filter(k => k.includes('-search:'))") == []
    )


def test_the_papers_screen_has_no_remedy_and_its_score_is_no_probability(site, newcomer, stored):
    design = STUDY.format(name="paper").replace(
        "[interactive, manual]", "{paper: ised, scored: {suggestions: ised}}"
    )
    person = newcomer()
    person.page.add_init_script(COUNT_SOUNDS)
    person.open(site.add_study("paper", design)).agree()
    person.at("search")
    searcher, panel = Searcher(person).ready(), person.page.locator(".search-suggestions")
    expect(searcher.waiting).to_have_count(5)
    expect(person.page.locator(".search")).not_to_contain_text(
        re.compile("likely|Relevance|Play all|too early|play the next"), use_inner_text=True
    )
    edges = searcher.edges()
    searcher.press("p")
    person.page.wait_for_function("() => sounded.length === 1")
    expect(person.button("Play")).to_be_visible()
    for left in (4, 3, 2, 1, 5):
        searcher.press("n")
        expect(searcher.waiting).to_have_count(left)
    searcher.press("a")
    assert person.accessibility_faults() == []
    person.main_button.click()
    person.go_on()
    expect(panel).to_contain_text(re.compile(r"Relevance 0\.\d\d"))
    expect(panel).to_contain_text("Play all")
    expect(searcher.waiting.first).not_to_contain_text("%")
    log = [row for row in stored(person, "paper")["interactions"] if row["position"] == "1"]
    (heard,) = [row for row in log if row["type"] == "pause"]
    assert (float(heard["start"]), float(heard["end"])) == pytest.approx(edges, abs=0.02)
    types = [row["type"] for row in log if row["type"] in ("suggest", "reject")]
    assert types == ["suggest"] * 5 + ["reject"] * 5 + ["suggest"] * 5


def test_when_time_is_up_the_work_so_far_is_the_answer(site, newcomer, stored):
    person = newcomer().open(site.add_study("rush", STUDY.format(name="rush"))).agree()
    person.at("search")
    searcher = Searcher(person).ready()
    expect(searcher.waiting).to_have_count(5)
    searcher.press("y")
    skip = "{ const now = performance.now.bind(performance); performance.now = () => now() + 6e5 }"
    person.go_on(lambda: person.page.evaluate(skip))
    rows = stored(person, "rush")
    assert (rows["trials"][0]["timed_out"].lower(), len(rows["annotations"])) == ("true", 1)
