"""Each way of tagging, by keys on a desktop and by touch on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, PHONE


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["keys", "touch"])
def test_every_way_of_asking_is_saved(newcomer, link, stored, device):
    person = newcomer(device).open(link("tags"))
    page = person.page

    def press(key, name, group=None):
        if device is DESKTOP:
            return page.keyboard.press(key)
        within = page.get_by_role("group", name=f"about “{group}”") if group else page
        # Two quick taps in one place are taken for a slip.
        page.wait_for_timeout(400)
        within.get_by_role("button", name=name, exact=True).tap()

    def submit():
        assert not person.overflows_sideways()
        assert device is PHONE or person.accessibility_faults() == []
        person.go_on(lambda: press("Control+Enter", person.main_button.inner_text()))

    def is_refused(message):
        press("Control+Enter", "Submit")
        expect(person.message).to_contain_text(message)

    person.at("tag")
    is_refused("None of these")
    press("n", "None of these")
    submit()
    expect(person.at("feedback").locator("tbody tr")).to_contain_text(["Missed"])
    submit()

    person.at("tag")
    press("1", "Dog")
    press("u", "Not sure: Dog")
    press("3", "Siren")
    is_refused("how sure you are about “Siren”")
    press("c", "1", group="Siren")
    submit()

    question = person.at("tag").get_by_role("heading", level=2)
    press("y", "Yes")
    press("4", "4", group="Dog")
    press("u", "Not sure")
    page.reload()
    expect(person.at("tag").get_by_role("heading", level=2)).to_contain_text("Siren")
    press("ArrowUp", "Back")
    expect(question).to_contain_text("Knock")
    is_refused("whether you heard “Siren”")
    press("n", "No")
    press("2", "2", group="Siren")
    is_refused("listen to the whole recording")
    press("Space", "Play")
    expect(page.locator(".heard span")).to_have_count(1)
    submit()

    person.at("tag")
    press("1", "Dog")
    press("2", "Knock")
    submit()
    person.code()

    rows = stored(person, "tags")["tags"]
    assert [(row["answer"], row["confidence"][:1]) for row in rows] == [
        *[("not sure", ""), ("no", ""), ("yes", "1")],
        *[("yes", "4"), ("not sure", ""), ("no", "2")],
        *[("no", ""), ("yes", ""), ("no", "")],
    ]
    # The last question was in view while the clip played.
    assert float(rows[5]["seconds"]) > 2 and float(rows[3]["seconds"]) > 0
