"""Time-frequency boxes: drawn, changed and heard, by mouse, keys and touch."""

import json
import math

import pytest
from playwright.sync_api import expect

from tests.browser.participant import PHONE

FIELDS = ["Start (s)", "End (s)", "Low (Hz)", "High (Hz)"]
# The level that reaches the loudspeakers at some frequencies, once a sound is well under way.
WIRETAP = """
window.AudioContext = class extends AudioContext {
  constructor() {
    super();
    const tap = new AnalyserNode(this, { fftSize: 4096, smoothingTimeConstant: 0 });
    tap.connect(this.destination);
    Object.defineProperty(this, "destination", { value: tap });
    const levels = new Float32Array(tap.frequencyBinCount);
    window.levelsAt = async (frequencies) => {
      const heard = frequencies.map(() => []);
      while (heard[0].length < 9) {
        await new Promise((done) => setTimeout(done, 40));
        tap.getFloatFrequencyData(levels);
        const now = frequencies.map((hz) => levels[Math.round((hz * 4096) / this.sampleRate)]);
        if (now[0] > -130) now.forEach((level, i) => heard[i].push(level));
      }
      return heard.map((own) => own.sort((a, b) => a - b)[4]);
    };
  }
};
"""


def point(person, seconds, hertz):
    """By the mel formula, and not by the page's own arithmetic."""
    x, _ = person.point(seconds)
    picture = person.view.locator(".surface").bounding_box()
    share = math.log1p(hertz / 700) / math.log1p(16000 / 700)
    return x, picture["y"] + (1 - share) * picture["height"]


def values(person):
    return [float(person.view.get_by_label(name).input_value()) for name in FIELDS]


def box_is(person, onset, offset, low, high):
    now = values(person)
    assert now[:2] == pytest.approx([onset, offset], abs=0.04)
    assert now[2:] == pytest.approx([low, high], rel=0.04)


def press(person, *keys):
    for key in keys:
        person.page.keyboard.press(key)


def test_a_box_from_practice_to_the_export(newcomer, link, stored):
    person = newcomer()
    person.page.add_init_script(WIRETAP)
    view = person.open(link("boxes")).at("annotate")
    person.drag(point(person, 4, 1000), point(person, 2, 4000))
    box_is(person, 2, 4, 1000, 4000)
    person.drag(point(person, 3, 4000), point(person, 3.5, 6000))
    box_is(person, 2, 4, 1000, 6000)
    person.drag(point(person, 2, 1000), point(person, 1, 2000))
    box_is(person, 1, 4, 2000, 6000)
    person.drag(point(person, 2, 4000), point(person, 3, 1650))
    box_is(person, 2, 5, 650, 2650)
    press(person, "Control+z")
    box_is(person, 1, 4, 2000, 6000)

    for key, changes in {
        "t": (0, 1),
        "g": (0, -1),
        "e": (1, 0),
        "Shift+ArrowDown": (-1, -1),
    }.items():
        before = values(person)[2:]
        press(person, key)
        after = values(person)[2:]
        assert tuple((b > a) - (b < a) for a, b in zip(before, after, strict=True)) == changes
    view.get_by_label("High (Hz)").fill("17000")
    press(person, "Enter")
    expect(person.message).to_contain_text("from 0 to 16000 Hz")
    view.get_by_label("Low (Hz)").fill("2000")
    view.get_by_label("High (Hz)").fill("4,5 kHz")
    press(person, "Enter", "1", "j")
    assert values(person)[2:] == [2000, 4500]
    press(person, "l", "p")
    inside, *outside = person.view.evaluate("levelsAt([3000, 500, 12000])")
    assert inside > max(outside) + 40
    press(person, " ")
    assert person.accessibility_faults() == []
    person.go_on()

    feedback = person.at("feedback")
    expect(feedback.locator(".box.theirs")).to_have_count(1)
    expect(feedback.locator(".box:not(.theirs)").first).to_be_visible()
    expect(feedback.locator(".rows").last).to_contain_text("2000 – 4500 Hz")
    person.go_on()

    person.at("annotate")
    press(person, "m", "Shift+ArrowRight", "m", "2")
    assert values(person) == [0, 1, 0, 16000]
    person.view.get_by_label("Low (Hz)").fill("300")
    press(person, "Enter", "p")
    expect(person.view.locator(".clock")).to_contain_text("0:01.00 /")
    person.save_state_is("saved")
    person.page.reload()
    expect(person.at("annotate").locator(".rows")).to_contain_text("0.3 – 16 kHz")
    person.go_on()

    rows = stored(person, "boxes")
    assert [(float(r["low_hz"]), float(r["high_hz"])) for r in rows["annotations"]] == [
        (300, 16000)
    ]
    heard = [json.loads(row["detail"]) for row in rows["interactions"] if row["type"] == "play"]
    assert {(one["low_hz"], one["high_hz"]) for one in heard} == {(2000, 4500), (300, 16000)}


def test_a_finger_draws_moves_and_resizes(newcomer, link):
    person = newcomer(PHONE).open(link("boxes"))
    person.at("annotate")
    person.swipe(point(person, 3, 6000), point(person, 6, 1000))
    box_is(person, 3, 6, 1000, 6000)
    person.swipe(point(person, 4.5, 1000), point(person, 4.5, 2000))
    box_is(person, 3, 6, 2000, 6000)
    person.swipe(point(person, 4.5, 4000), point(person, 6.5, 1650))
    box_is(person, 5, 8, 650, 2650)
    # Once it is let go of, another can begin inside it.
    person.page.touchscreen.tap(*point(person, 2, 8000))
    person.swipe(point(person, 6, 1500), point(person, 9, 9000))
    box_is(person, 6, 9, 1500, 9000)
    assert len(person.listed()) == 2
    expect(person.view.locator(".frequencies span").first).to_be_visible()
    assert not person.overflows_sideways()
