"""Ultrasound in two channels, and a limit on plays, as a participant meets them."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from earmark.audio import encode
from tests.browser.participant import PHONE

RATE = 256_000
STUDY = """
name: bats
participants_per_cell: 1
recordings: {folder: ., labels: [bat]}
within: {rule: {once: {plays: 1, must_listen: true}, freely: {}}}
within_order: fixed
steps: [annotate]
"""
EARS = """
window.AudioContext = class extends AudioContext {
  constructor() {
    super();
    const tap = new GainNode(this), sides = new ChannelSplitterNode(this, { numberOfOutputs: 2 });
    tap.connect(this.destination);
    tap.connect(sides);
    Object.defineProperty(this, "destination", { value: tap });
    const ears = [0, 1].map((side) => sides.connect(new AnalyserNode(this), side));
    const pitch = (ear) => {
      const levels = new Float32Array(ear.frequencyBinCount);
      ear.getFloatFrequencyData(levels);
      const top = Math.max(...levels);
      return top > -40 && (levels.indexOf(top) * this.sampleRate) / ear.fftSize;
    };
    window.pitches = async () => {
      for (let tries = 0; tries < 1000; tries++) {
        const both = ears.map(pitch);
        if (both.every(Boolean)) return both;
        await new Promise((done) => setTimeout(done, 20));
      }
    };
  }
};
"""


def calls(seconds, left, right):
    time = np.arange(int(seconds * RATE)) / RATE
    return encode.to_bytes(0.3 * np.sin(2 * np.pi * np.outer(time, [left, right])), RATE, "wav")


def pitches(person):
    return person.page.evaluate("pitches()")


def left(person):
    return person.at("annotate").get_by_text("Plays left")


def test_ultrasound_is_heard_slowed_in_both_ears_and_only_as_often_as_allowed(
    site, newcomer, stored
):
    # The seed gives b.wav to the first block.
    files = {"b.wav": calls(0.5, 80_000, -80_000), "a.wav": calls(7, 30_000, 45_000)}
    person = newcomer(PHONE)
    person.page.context.add_init_script(EARS)
    person.open(site.add_study("bats", STUDY, files))
    expect(person.at("annotate").get_by_text("Slowed 10×")).to_be_visible()
    expect(left(person)).to_have_text("Plays left: 1 of 1.")
    assert person.accessibility_faults() == [] and not person.overflows_sideways()

    person.button("Play").click()
    assert pitches(person) == pytest.approx([8000, 8000], abs=25)
    expect(left(person)).to_have_text(re.compile(r"0\.\d of"))
    person.page.reload()
    expect(left(person)).to_have_text(re.compile(r"0\.\d of"))
    person.main_button.click()
    expect(person.message).to_contain_text("listen to the whole recording")

    tab = newcomer(beside=person).open(person.page.url)
    expect(left(tab)).to_have_text(left(person).inner_text())
    tab.button("Play").click()
    expect(left(tab)).to_have_text("Plays left: 0 of 1.")
    expect(tab.view.locator(".clock")).to_have_text("0:00.50 / 0:00.50")
    tab.save_state_is("saved")
    tab.page.close()
    person.page.reload()
    expect(left(person)).to_have_text("Plays left: 0 of 1.")
    expect(left(person)).to_be_visible()
    expect(person.button("Play")).to_be_disabled()
    person.page.keyboard.press("Space")
    expect(person.message).to_have_text("You have no plays left.")
    person.mark(0.1, 0.3)
    person.go_on()

    # Seventy seconds of listening, which is streamed.
    person.mark(5, 6)
    expect(left(person)).to_have_count(0)
    person.view.get_by_label("End (s)").fill("5.2")
    person.view.get_by_label("Start (s)").fill("5")
    person.page.keyboard.press("Enter")
    person.button("Play sound 1").click()
    expect(person.button("Pause")).to_be_visible()
    assert pitches(person) == pytest.approx([3000, 4500], abs=25)
    expect(person.view.locator(".clock")).to_contain_text("0:05.20 /")
    expect(person.button("Play")).to_be_visible()
    person.go_on()

    tables = stored(person, "bats")
    names = ("slowed_by", "plays_allowed", "plays_used", "heard")
    once, freely = ([float(row[name] or "inf") for name in names] for row in tables["trials"])
    assert once == pytest.approx([10, 1, 1, 1], abs=0.005)
    assert freely == pytest.approx([10, np.inf, 0.2 / 7, 0.2 / 7], abs=0.001)
    assert float(tables["annotations"][0]["onset"]) == pytest.approx(0.1, abs=0.005)
