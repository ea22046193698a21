"""Each kind of step, on a desktop and on a phone, with axe-core on every screen."""

import io

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, PHONE


def state_of(person, site):
    key = person.page.url.partition("#k=")[2]
    return person.page.request.post(f"{site.url}/api/join/steps/", data={"key": key}).json()[
        "state"
    ]


def loudness_curves(person, site):
    """Listen to each sound of a screening: its left channel's level every 50 ms."""
    for item in state_of(person, site)["screen"]["items"]:
        sound = person.page.request.get(site.url + item["audio"]).body()
        samples, rate = soundfile.read(io.BytesIO(sound), always_2d=True)
        step = rate // 20
        yield samples[: len(samples) // step * step, 0].reshape(-1, step).std(axis=1)


def count_tones(curve):
    return int(np.sum(np.diff((curve > curve.max() / 3).astype(int), prepend=0) == 1))


def quietest(curve):
    return ["First", "Second", "Third"][
        np.argmin([part.max() for part in np.array_split(curve, 3)])
    ]


def inspect(person, kind):
    screen = person.at(kind)
    assert person.accessibility_faults() == []
    assert not person.overflows_sideways()
    return screen


def refused(person, words):
    person.main_button.click()
    expect(person.message).to_contain_text(words)


def pass_listening_steps(person, site):
    inspect(person, "screening")
    refused(person, "Please play sound 1")
    person.answer_sounds([9, 9])
    person.go_on()
    expect(person.at("screening")).to_contain_text("This is try 2 of 2")
    person.answer_sounds([count_tones(curve) for curve in loudness_curves(person, site)])
    person.go_on()

    inspect(person, "volume")
    refused(person, "Please play the sound first")
    person.hear(person.button("Play the sound"))
    person.go_on()

    inspect(person, "screening")
    person.answer_sounds([quietest(curve) for curve in loudness_curves(person, site)])
    person.go_on()

    expect(inspect(person, "screening")).to_contain_text("Example of “Dog”")
    person.answer_sounds(["Yes", "Yes"])
    person.go_on()

    inspect(person, "calibration")
    person.answer_sounds(["Near", "Far"])
    person.go_on()


def practise_until_right(person, site):
    inspect(person, "annotate")
    refused(person, "Please keep working")
    person.page.clock.fast_forward(61_000)
    refused(person, "You have not marked any sound")
    person.go_on()
    expect(inspect(person, "feedback")).to_contain_text("scored 0%. Please practise once more")
    truth = state_of(person, site)["screen"]["truth"]
    expect(person.view.locator(".region")).to_have_count(len(truth))
    person.go_on()

    for event in truth:
        # Drawn backwards, since a drag cannot begin on the track's very edge.
        person.mark(min(event["offset"], 3.97), event["onset"], event["label"].title())
    person.page.clock.fast_forward(61_000)
    person.go_on()
    expect(person.at("feedback")).not_to_contain_text("practise once more")
    person.go_on()


def fill_questionnaire(person):
    inspect(person, "questionnaire")
    refused(person, "It was easy.")
    expect(person.question("effort")).to_contain_text("Please answer this question")
    person.question("ease").get_by_role("radio", name="11 Agree").check()
    person.question("effort").get_by_role("slider").click()
    person.view.get_by_label("<b>Earbuds</b>").check()
    person.view.get_by_label("Sung").check()
    person.view.get_by_label("Recorded").check()
    person.question("remarks").get_by_role("textbox").fill('Très "bien",\nmerci')
    for entry, problem in [("many", "in digits"), ("101", "100 or less")]:
        person.question("years").get_by_role("textbox").fill(entry)
        refused(person, "Years of music?")
        expect(person.question("years")).to_contain_text(problem)
    inspect(person, "questionnaire")
    person.question("years").get_by_role("textbox").fill("2,5")
    person.page.reload()
    person.at("questionnaire")
    person.go_on()


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_step(newcomer, link, site, stored, device):
    person = newcomer(device)
    person.page.clock.install()
    person.open(link("steps"))
    expect(inspect(person, "consent").get_by_role("heading")).to_have_text("Consent")
    person.go_on()
    pass_listening_steps(person, site)

    picture = inspect(person, "instructions").get_by_alt_text("A marked sound")
    expect(picture).to_have_js_property("naturalWidth", 600)
    expect(person.view.get_by_role("link", name="More")).to_have_attribute("target", "_blank")
    person.go_on()
    practise_until_right(person, site)

    person.mark(1, 2, "Bell")
    person.mark(1.5, 3.5)
    refused(person, "Sound 2")
    inspect(person, "annotate")
    person.button("Dog").click()
    person.go_on()
    fill_questionnaire(person)
    inspect(person, "completed")

    rows = stored(person, "steps")
    assert rows["participants"][0]["consent_version"] == "second"
    assert [(row["test"], row["passed"].lower()) for row in rows["screenings"]] == [
        ("tones", "false"),
        ("tones", "true"),
        ("headphones", "true"),
        ("pick-class", "true"),
    ]
    assert [row["proximity"] for row in rows["calibrations"]] == ["near", "far"]
    assert sorted((row["question"], row["value"]) for row in rows["answers"]) == [
        ("ease", "11"),
        ("effort", "0.5"),
        ("gear", "<b>Earbuds</b>"),
        ("past", "Recorded"),
        ("past", "Sung"),
        ("remarks", 'Très "bien",\nmerci'),
        ("years", "2.5"),
    ]


def test_failing_every_try_ends_the_study(newcomer, link):
    person = newcomer().open(link("steps")).agree()
    for _ in range(2):
        person.at("screening")
        person.answer_sounds([9, 9])
        person.go_on()
    expect(inspect(person, "screened_out").locator("code")).to_have_count(0)


def test_nothing_is_recorded_of_someone_who_declines(newcomer, link, stored):
    person = newcomer().open(link("plain"))
    person.at("consent")
    person.page.reload()
    person.go_on(person.button("I do not agree").click)
    inspect(person, "declined")
    rows = stored(person)
    assert (rows["participants"][0]["status"], rows["interactions"]) == ("declined", [])


def test_withdrawing_later_from_another_device_erases_the_answers(annotator, newcomer, stored):
    for _ in range(2):
        annotator.mark(1, 2, "Dog", "Far")
        annotator.go_on()
    assert len(stored(annotator)["annotations"]) == 2

    later = newcomer(PHONE).resume(annotator)
    assert later.code() == annotator.code()
    later.button("Withdraw from the study").click()
    assert later.accessibility_faults() == []
    later.button("Withdraw and erase").click()
    later.at("withdrawn")
    rows = stored(annotator)
    assert rows["annotations"] == rows["trials"] == rows["interactions"] == []


def test_a_paused_study_says_so_and_lets_people_in_later(newcomer, link, site):
    reading = newcomer().open(link("plain"))
    reading.at("consent")
    site.earmark("study", "pause", "plain")
    try:
        reading.go_on()
        reading.at("paused")
        expect(newcomer().open(link("plain")).at("paused")).to_contain_text("come back later")
    finally:
        site.earmark("study", "open", "plain")
    reading.button("Try again").click()
    reading.agree().at("annotate")


def test_the_ways_out_lead_where_the_server_says(newcomer, link, site):
    way_back = f"{site.url}/healthz?code=A%26B"
    ending = {"code": "A&B", "redirect": way_back, "next_person": link("plain")}
    ending["post"] = {"action": f"{site.url}/healthz", "fields": {"assignmentId": '"1"'}}

    def finish_at_once(route):
        joined = route.fetch().json()
        joined["state"] |= {"status": "completed", "screen": None, "ending": ending}
        route.fulfill(json=joined)

    person = newcomer()
    person.page.route("**/api/join/*/", finish_at_once, times=1)
    assert person.open(link("plain")).code() == "A&B"
    expect(person.view.get_by_role("link")).to_have_attribute("href", way_back)
    expect(person.view.locator('form[method="post"] [name="assignmentId"]')).to_have_value('"1"')
    first = person.page.url
    person.button("Start for the next person").click()
    person.at("consent")
    assert person.page.url != first
