"""Questions about each region and then about the whole clip, by keys and by touch."""

from playwright.sync_api import expect

from tests.browser.participant import PHONE

STUDY = """
name: asking
participants_per_cell: 2
soundscapes: {labels: [bell, dog], per_cell: 1, duration: 2, sample_rate: 8000}
steps:
  - annotate:
      proximity: true
      questions:
        - {id: clear, type: likert, points: 5, text: How clear is it?, low: Faint, high: Clear}
        - {id: traits, type: multiple, text: What else is true?, options: [Cut off, Echoing]}
        - {id: calls, type: number, text: How many calls?, min: 1}
        - {id: size, type: slider, text: How big?, low: Tiny, high: Huge, required: false}
  - rate:
      - {id: calm, type: likert, points: 11, text: How calm is it?, low: Not at all, high: Very}
      - {id: place, type: single, text: Where is it?, options: [Indoors, Outdoors]}
      - {id: busy, type: slider, text: How busy is it?, low: Empty, high: Packed}
      - {id: note, type: text, text: Anything else?, required: false}
"""


def press(person, keys):
    for key in keys.split():
        person.page.keyboard.press(key)


def test_by_keys_and_by_touch(site, newcomer, stored):
    url = site.add_study("asking", STUDY)
    person = newcomer().open(url)
    person.at("annotate")
    press(person, "m Shift+ArrowRight m 1 2 n q 4 2 1 Enter 0 Control+Enter")
    expect(person.message).to_contain_text("How many calls?")
    expect(person.question("calls")).to_contain_text("Please enter 1 or more.")
    press(person, "Control+a 1 2 Enter ArrowRight Enter Control+z Control+y")
    assert person.accessibility_faults() == []
    person.save_state_is("saved")
    person.page.reload()
    person.at("annotate")
    press(person, "ArrowDown")
    expect(person.question("calls").get_by_role("textbox")).to_have_value("12")
    person.go_on(lambda: press(person, "Control+Enter"))
    person.at("rate")
    press(person, "0 1 Control+Enter")
    expect(person.message).to_contain_text("How busy is it?")
    assert person.accessibility_faults() == []
    press(person, "ArrowLeft Space")
    expect(person.button("Pause")).to_be_visible()
    press(person, "Enter 1 Space q")
    person.go_on(lambda: press(person, "Control+Enter"))
    rows = stored(person, "asking")
    (region,) = rows["annotations"]
    said = [region[name] for name in ("label", "proximity", "clear", "traits", "calls", "size")]
    assert said == ["dog", "near", "4", '["Cut off", "Echoing"]', "12", "0.51"]
    ratings = {row["question"]: row["value"] for row in rows["ratings"]}
    assert ratings == {"calm": "10", "place": "Indoors", "busy": "0.49", "note": "1 q"}

    person = newcomer(PHONE).open(url)
    person.at("annotate")
    for start, calls in ((0.2, "3"), (1.2, "5")):
        person.view.locator(".surface").scroll_into_view_if_needed()
        person.swipe(person.point(start), person.point(start + 0.5))
        for name in ("Bell", "Far", calls, "Echoing"):
            person.button(name).tap()
        person.question("calls").get_by_role("textbox").tap()
        person.page.keyboard.type(calls)
    assert not person.overflows_sideways()
    person.go_on(person.main_button.tap)
    person.at("rate")
    for name in ("2", "Outdoors"):
        person.view.get_by_role("radio", name=name, exact=True).tap()
    person.question("busy").get_by_role("slider").tap()
    assert not person.overflows_sideways()
    person.go_on(person.main_button.tap)
    rows = stored(person, "asking")
    assert [(row["clear"], row["calls"], row["size"]) for row in rows["annotations"]] == [
        ("3", "3", ""),
        ("5", "5", ""),
    ]
    assert [row["value"] for row in rows["ratings"]] == ["0.5", "2", "Outdoors"]
