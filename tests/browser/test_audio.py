"""What reaches the loudspeakers, counted sample by sample on the audio thread."""

import pytest
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP

# Seconds by the clock on the wall: a stream reports its position about a buffer late.
STREAM_MARGIN = 0.03

METER = """
registerProcessor("meter", class extends AudioWorkletProcessor {
  count = 0;
  constructor() {
    super();
    this.port.onmessage = () => { this.port.postMessage(this.count / sampleRate); this.count = 0; };
  }
  process([[samples = []]]) {
    for (const sample of samples) this.count += sample !== 0;
    return true;
  }
});
"""
WIRETAP = """
window.AudioContext = class extends AudioContext {
  constructor() {
    super();
    const tap = new GainNode(this), speakers = this.destination;
    Object.defineProperty(this, "destination", { value: tap });
    const code = URL.createObjectURL(new Blob([METER], { type: "text/javascript" }));
    window.meter = this.audioWorklet.addModule(code).then(() => {
      const meter = new AudioWorkletNode(this, "meter");
      tap.connect(meter).connect(speakers);
      return meter;
    });
  }
};
window.secondsSounded = async () => {
  const { port } = await window.meter;
  return new Promise((done) => { port.onmessage = ({ data }) => done(data); port.postMessage(0); });
};
"""


def play_out(person, end):
    person.button("Play sound 1").click()
    expect(person.button("Pause")).to_be_visible()
    expect(person.view.locator(".clock")).to_contain_text(end)
    expect(person.button("Play")).to_be_visible()
    return person.view.evaluate("secondsSounded()")


def set_span(person, onset, offset):
    person.view.get_by_label("End (s)").fill(str(offset))
    person.view.get_by_label("Start (s)").fill(str(onset))
    person.page.keyboard.press("Enter")


def tapped(newcomer):
    # The meter is no part of the site, so its policy would not let it load.
    person = newcomer(DESKTOP | {"bypass_csp": True})
    person.page.add_init_script(f"const METER = `{METER}`; {WIRETAP}")
    return person


def test_a_region_stops_at_its_end_at_every_speed(newcomer, link):
    person = tapped(newcomer).open(link("plain")).agree()
    person.mark(2, 3)
    set_span(person, 2, 5)
    person.view.evaluate("meter.then(() => {})")
    for rate in (1, 2, 3):
        person.button(f"{rate}×").click()
        heard = rate * play_out(person, "0:05.00 /")
        # The meter misses the few samples of the scene that happen to be zero.
        least, most = (2.995, 3) if rate == 1 else (2.9, 3 + rate * STREAM_MARGIN)
        assert least < heard <= most, f"{heard} s at {rate}×"


def test_a_loop_repeats_the_region(annotator):
    annotator.mark(2, 2.3)
    annotator.button("Loop").click()
    with annotator.page.expect_request(
        lambda request: (request.post_data or "").count('"type":"pause"') >= 1
    ):
        annotator.button("Play sound 1").click()
    expect(annotator.button("Pause")).to_be_visible()
    expect(annotator.view.locator(".clock")).to_contain_text("0:02.")


def test_a_long_recording_is_streamed_by_range(newcomer, link):
    person, statuses = tapped(newcomer), []
    person.page.on(
        "response",
        lambda got: got.headers.get("content-type") == "audio/flac" and statuses.append(got.status),
    )
    person.open(link("long")).mark(150, 160)
    assert statuses == []
    set_span(person, 150, 151)
    play_out(person, "2:31.00 /")  # The meter is made with the first sound, and misses its start.
    assert play_out(person, "2:31.00 /") == pytest.approx(1, abs=0.05)
    assert set(statuses) == {206}
