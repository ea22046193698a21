"""A search loses no label and gains no time when the line drops."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_search import Searcher


def let_pass(person, seconds):
    skip = "const now = performance.now.bind(performance); performance.now = () => now() + ms"
    person.page.evaluate(f"ms => {{ {skip} }}", seconds * 1000)


def at_search(person):
    person.at("search")
    searcher = Searcher(person).ready()
    expect(searcher.waiting).to_have_count(5)
    return searcher


@pytest.fixture
def searcher(newcomer, link):
    return at_search(newcomer().open(link("hurry")).agree())


@pytest.mark.parametrize("timed_out", [True, False], ids=["timed out", "submitted"])
def test_waiting_for_the_line_adds_no_time(searcher, stored, timed_out):
    person = searcher.person
    person.page.context.set_offline(True)
    searcher.press("y")
    if timed_out:
        let_pass(person, 601)
    else:
        person.main_button.click()
        expect(person.message).to_contain_text("This ends your search")
        person.main_button.click()
    expect(person.view.locator('[data-screen="search"]')).to_have_attribute("aria-busy", "true")
    let_pass(person, 300)
    person.page.context.set_offline(False)
    person.at("completed")
    rows = stored(person, "hurry")
    seconds = float(rows["trials"][0]["seconds"])
    assert seconds == 600 if timed_out else seconds < 300
    assert len(rows["annotations"]) == 1


def test_an_earlier_answer_stands_and_a_later_one_is_named_and_offered(searcher, newcomer, link):
    second = at_search(newcomer(beside=searcher.person).open(link("hurry")))
    onset, _ = searcher.edges()
    second.page.context.set_offline(True)
    searcher.press("y")
    searcher.page.close()
    second.press("n")
    second.page.context.set_offline(False)
    notice = second.page.locator(".search-overruled")
    expect(notice).to_contain_text(f"{onset % 60:05.2f} to")
    second.press("Control+z")
    second.save_state_is("saved")
    second.page.reload()
    expect(second.found).to_have_count(1)
    assert second.person.accessibility_faults() == []

    second.person.button("Use “It is not the sound” instead").click()
    expect(notice).to_be_empty()
    second.save_state_is("saved")
    second.page.reload()
    second.ready()
    expect(second.page.get_by_text("Rejected (1)")).to_be_visible()
    expect(second.found).to_have_count(0)
