"""Whoever sits down next sees nothing of the last person's answers."""

import pytest
from playwright.sync_api import expect

from tests.browser.participant import Participant
from tests.browser.test_interruptions import cut_off_saving, no_cookies  # noqa: F401

SECRET = "I have tinnitus"


@pytest.fixture(scope="module")
def new_link(site, link):
    """Gives the address of a station, or of an unused personal link."""
    link("shared")

    def made(*options):
        lines = site.earmark("recruit", "links", "shared", "--new", *options).stdout.splitlines()
        return [site.url + line[line.index("/s/") :] for line in lines if "/s/" in line]

    (station,), tickets = made(1, "--station"), made(8)
    return lambda kind: station if kind == "station" else tickets.pop()


def sit_down(person, address):
    person.open(address)
    if "station" in address:
        person.page.get_by_role("link", name="Start").click()
    person.agree().at("questionnaire")
    return person


def typed(person):
    return person.at("questionnaire").locator("textarea")


def is_closed(person):
    person.at("left")
    expect(person.page.locator("textarea, button")).to_have_count(0)


@pytest.mark.parametrize("kind", ["station", "ticket"])
def test_back_and_reload_show_nothing_once_another_link_is_opened(newcomer, new_link, kind):
    person = sit_down(newcomer(), new_link(kind))
    typed(person).fill(SECRET)
    person.page.reload()
    expect(typed(person)).to_have_value(SECRET)

    person.open(new_link(kind)).at("station" if kind == "station" else "consent")
    person.page.go_back()
    is_closed(person)
    assert person.accessibility_faults() == []
    person.page.reload()
    is_closed(person)


def test_a_station_keeps_its_person_through_a_slip_but_not_in_its_history(newcomer, new_link):
    person = sit_down(newcomer(), new_link("station"))
    typed(person).fill(SECRET)
    person.page.go_back()
    person.at("station")
    person.page.go_forward()
    expect(typed(person)).to_have_value(SECRET)

    address = person.page.url
    person.open(new_link("station")).at("station")
    person.open(address).at("consent")


def test_a_tab_left_open_closes_and_its_owner_loses_nothing(newcomer, new_link):
    ticket = new_link("ticket")
    first = sit_down(newcomer(), ticket)
    address = first.page.url
    cut_off_saving(first)
    typed(first).fill(SECRET)
    second = sit_down(newcomer(beside=first), new_link("ticket"))
    is_closed(first)
    expect(typed(second)).to_have_value("")
    first.page.close()
    second.page.wait_for_function("() => !Object.values(localStorage).join().includes('tinnitus')")

    second.open(address).at("whose_link")
    expect(typed(second.open(ticket))).to_have_value(SECRET)


def test_a_station_that_blocks_storage_shows_nothing_either(no_cookies, new_link):  # noqa: F811
    person = sit_down(Participant(no_cookies), new_link("station"))
    typed(person).fill(SECRET)
    person.save_state_is("saved")
    person.page.reload()
    expect(typed(person)).to_have_value(SECRET)
    person.open(new_link("station")).at("station")
    person.page.go_back()
    is_closed(person)
    person.page.reload()
    is_closed(person)
