"""The annotator, by mouse, by keyboard and by touch."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.participant import PHONE, PIXEL_SECONDS


def spans_are(person, *expected):
    flat = [time for onset, offset, _ in person.listed() for time in (onset, offset)]
    assert flat == pytest.approx([time for span in expected for time in span], abs=PIXEL_SECONDS)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pull(person, locator, seconds, drag=None):
    x, y = centre(locator)
    (drag or person.drag)((x, y), (x + person.point(seconds)[0] - person.point(0)[0], y))


def press(person, *keys):
    for key in keys:
        person.page.keyboard.press(key)


def test_every_edit_works_and_is_logged(annotator, stored):
    view = annotator.view
    annotator.mark(4, 2, "Dog", "Near")
    pull(annotator, view.locator(".region .caption"), 1)
    spans_are(annotator, (3, 5))
    pull(annotator, view.locator('.region [data-grip="offset"]'), 2)
    pull(annotator, view.locator('.band [data-grip="onset"]'), -2)
    spans_are(annotator, (1, 7))
    annotator.button("Delete sound 1").click()
    spans_are(annotator)
    annotator.button("Undo").click()
    annotator.button("Undo").click()
    spans_are(annotator, (3, 7))
    annotator.button("Redo").click()
    spans_are(annotator, (1, 7))

    annotator.page.mouse.click(*annotator.point(9.5))
    for name in ["Loop", "Loop", "2×", "Zoom in", "Play"]:
        annotator.button(name).click()
    expect(view.locator(".clock")).to_contain_text("0:10.00 /")
    for event in ("blur", "focus"):
        view.evaluate(f"dispatchEvent(new Event('{event}'))")
    annotator.go_on()

    rows = stored(annotator)
    log = [row for row in rows["interactions"] if row["position"] == "1"]
    assert " ".join(row["type"] for row in log) == (
        "create label proximity move resize resize delete undo undo redo "
        "seek loop loop rate zoom play pause blur focus submit"
    )
    times = [float(row["t"]) for row in log]
    assert times == sorted(times)
    assert float(rows["trials"][0]["seconds"]) == pytest.approx(times[-1], abs=0.5)
    heard = next(row for row in log if row["type"] == "pause")
    assert (float(heard["start"]), float(heard["end"])) == pytest.approx((9.5, 10), abs=0.03)
    assert json.loads(heard["detail"])["rate"] == 2
    assert float(rows["trials"][0]["heard"]) == pytest.approx(0.05, abs=0.005)


def test_overlaps_get_lanes_and_carry_their_labels(annotator):
    for mark in [(1, 6, "Dog", "Near"), (2, 5, "Siren", "Far"), (3, 3.1, "Bell"), (7, 9, "Dog")]:
        annotator.mark(*mark)
    bars = annotator.view.locator(".region")
    expect(bars).to_have_text(["Dog · Near", "Siren · Far", "Bell", "Dog"])
    tops = [bar.bounding_box()["y"] for bar in bars.all()]
    assert tops[3] == tops[0] < tops[1] < tops[2]
    for caption in bars.locator(".caption").all():
        assert caption.evaluate("caption => caption.scrollWidth <= caption.clientWidth")


def test_an_edge_stays_under_the_pointer_after_an_overshoot(annotator):
    mouse = annotator.page.mouse
    annotator.mark(5, 8)
    x, y = centre(annotator.view.locator('.region [data-grip="offset"]'))
    mouse.move(x, y)
    mouse.down()
    for seconds in (2.3, -7, 1):
        mouse.move(x + annotator.point(seconds)[0] - annotator.point(0)[0], y, steps=3)
    mouse.up()
    spans_are(annotator, (5, 9))

    mouse.move(*annotator.point(1))
    mouse.down()
    mouse.move(*annotator.point(3), steps=3)
    press(annotator, "Escape")
    mouse.up()
    spans_are(annotator, (5, 9))


def test_a_zoomed_track_keeps_its_times(annotator):
    annotator.page.mouse.click(*annotator.point(6))
    before = annotator.point(6)[0]
    press(annotator, "+", "+")
    assert annotator.point(6)[0] == pytest.approx(before, abs=4)
    assert annotator.point(7)[0] - annotator.point(6)[0] > 400
    annotator.drag(annotator.point(5.5), annotator.point(6.25))
    x, y = centre(annotator.view.locator(".scroll-bar"))
    annotator.page.mouse.click(x / 2, y)
    annotator.drag(annotator.point(2), annotator.point(3))
    press(annotator, "-", "-")
    spans_are(annotator, (2, 3), (5.5, 6.25))


def test_an_unfinished_region_is_named_with_what_it_lacks(annotator):
    annotator.mark(5, 6)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.main_button.click()
    expect(annotator.message).to_have_text("Sound 2 (0:05.00 to 0:06.00) needs a label.")
    expect(annotator.button("Bell")).to_be_focused()
    press(annotator, "Enter")
    annotator.main_button.click()
    expect(annotator.message).to_contain_text("Sound 2 (0:05.00 to 0:06.00) needs an answer to")
    expect(annotator.button("Near")).to_be_focused()


def test_space_plays_after_a_click_and_presses_after_a_tab(annotator):
    annotator.mark(1, 2, "Bell")
    press(annotator, "Space")
    expect(annotator.button("Pause")).to_be_visible()
    press(annotator, "Space", "Tab", "Space")
    expect(annotator.button("Dog")).to_have_attribute("aria-pressed", "true")
    expect(annotator.button("Play")).to_be_visible()


def test_space_plays_after_a_refused_submit(annotator):
    annotator.mark(1, 2)
    press(annotator, "Tab", "Control+Enter")
    expect(annotator.button("Bell")).to_be_focused()
    press(annotator, "Space")
    expect(annotator.button("Pause")).to_be_visible()
    expect(annotator.button("Bell")).to_have_attribute("aria-pressed", "false")


def test_a_double_click_on_a_bin_deletes_one_sound(annotator):
    for onset in (1, 3, 5):
        annotator.mark(onset, onset + 1, "Dog", "Near")
    annotator.button("Delete sound 1").dblclick()
    spans_are(annotator, (3, 4), (5, 6))


def test_a_double_tap_on_a_bin_deletes_one_sound(newcomer, link):
    person = newcomer(PHONE).open(link("plain")).agree()
    for onset in (1, 3, 5):
        person.mark(onset, onset + 1)
    # As Safari sends them: each tap is a first click.
    person.view.evaluate(
        """() => { for (const _ of [1, 2]) {
            const bin = document.querySelector('[aria-label="Delete sound 1"]');
            const press = new PointerEvent("pointerdown", {pointerType: "touch"});
            bin.dispatchEvent(Object.defineProperty(press, "timeStamp", {value: 0}));
            bin.dispatchEvent(new MouseEvent("click", {detail: 1}));
        } }"""
    )
    spans_are(person, (3, 4), (5, 6))


def test_times_are_typed(annotator):
    start, end = (annotator.view.get_by_label(name) for name in ("Start (s)", "End (s)"))
    annotator.mark(1, 3)
    start.fill("5")
    end.fill("6")
    press(annotator, "Enter", "2")
    assert annotator.listed() == [(5, 6, "Dog near or far?")]
    end.fill("0:07.25")
    start.fill("٤٫٥")
    end.fill("9")
    press(annotator, "Escape", "f")
    assert annotator.listed() == [(4.5, 7.25, "Dog · Far")]
    for impossible in ("soon", "45"):
        start.fill(impossible)
        press(annotator, "Enter")
        expect(annotator.message).to_contain_text("a time from 0 to 0:10.00")
        expect(start).to_have_value("4.50")


def test_a_typed_time_is_kept_when_the_next_touch_is_on_the_track(newcomer, link):
    person = newcomer(PHONE).open(link("plain")).agree()
    person.mark(1, 3)
    person.view.get_by_label("End (s)").fill("4")
    person.view.evaluate("scrollTo(0, 0)")
    person.swipe(person.point(6), person.point(8))
    person.view.get_by_label("Start (s)").fill("7")
    person.view.locator(".region").first.tap()
    spans_are(person, (1, 4), (7, 8))


def test_the_whole_study_by_keyboard(newcomer, link, stored):
    person = newcomer().open(link("plain"))
    person.at("consent")
    person.go_on(lambda: press(person, "Tab", "Tab", "Enter"))
    person.at("annotate")
    second, tenth = "Shift+ArrowRight", "ArrowRight"
    press(person, second, "m", second, tenth, "m", "2", "n")
    press(person, "End", "m", "Shift+ArrowLeft", "m", "3", "u", "j", "j")
    press(person, "Home", "m", tenth, "m", "Delete", "Control+z", "Control+y")
    press(person, "ArrowDown", "Home", tenth, tenth, "i")
    person.view.get_by_label("End (s)").focus()
    press(person, "ArrowUp", "ArrowUp")
    person.go_on(lambda: press(person, "Control+Enter"))

    person.at("annotate")
    press(person, "m", second, "m", "1", "f")
    person.view.get_by_label("End (s)").fill("4,25")
    person.go_on(lambda: press(person, "Control+Enter"))
    person.at("completed")
    assert [
        (float(row["onset"]), float(row["offset"]), row["label"], row["proximity"])
        for row in stored(person)["annotations"]
    ] == [(0.2, 2.12, "dog", "near"), (8.9, 9.9, "siren", "not sure"), (0, 4.25, "bell", "far")]


def test_by_touch_on_a_phone(newcomer, link):
    person = newcomer(PHONE).open(link("plain")).agree()
    person.at("annotate")
    person.swipe(person.point(2), person.point(5))
    person.button("Dog").tap()
    person.button("Far").tap()
    pull(person, person.view.locator('.region [data-grip="offset"]'), 2, person.swipe)
    pull(person, person.view.locator(".region"), -1, person.swipe)
    spans_are(person, (1, 6))

    # A swipe up the picture scrolls the page, and one along the axis a zoomed track. Neither draws.
    person.button("Zoom in").tap()
    before = person.point(0)[0]
    y = centre(person.view.locator(".axis"))[1]
    person.swipe((300, y), (200, y))
    assert person.point(0)[0] < before - 50
    person.swipe((100, y - 30), (104, y - 150))
    spans_are(person, (1, 6))

    assert not person.overflows_sideways()
    person.view.evaluate("scrollTo(0, 0)")
    expect(person.main_button).to_be_in_viewport(ratio=1)
    person.go_on(person.main_button.tap)


def test_aids_can_be_off_and_words_changed(newcomer, link):
    person = newcomer().open(link("strict"))
    expect(person.at("annotate").get_by_role("heading", level=1)).to_have_text("Aufnahme 1 von 1")
    expect(person.view.locator("html")).to_have_attribute("lang", "de")
    person.mark(0.5, 1, "Hund <i>&</i>", "Near")
    width = person.point(2)[0]
    press(person, "Control+z", "+", "p", "s", "l")
    assert (person.listed()[0][2], person.point(2)[0]) == ("Hund <i>&</i> · Near", width)
    expect(person.view.locator(".toolbar button")).to_have_text(["PlaySpace", "Mark startM"])
    expect(person.button("Play sound 1")).to_have_count(0)

    person.button("Absenden").click()
    expect(person.message).to_contain_text("You have heard 0%")
    person.button("Play").click()
    expect(person.view.locator(".heard span")).to_have_count(1)
    person.page.reload()
    person.go_on()
    person.at("completed")


def test_the_time_limit_survives_a_reload_and_sends_unfinished_work(newcomer, link, stored):
    person = newcomer()
    person.page.clock.install()
    person.open(link("strict")).mark(0.5, 1, "Glocke")
    person.page.clock.fast_forward(300_000)
    person.page.reload()
    expect(person.at("annotate").get_by_role("timer")).to_contain_text("4:")
    person.page.clock.fast_forward(300_000)
    person.at("completed")
    rows = stored(person, "strict")
    assert [(row["label"], row["proximity"]) for row in rows["annotations"]] == [("bell", "")]
    assert rows["trials"][0]["timed_out"].lower() == "true"


def test_every_choice_is_in_view_on_a_small_laptop(newcomer, site):
    study = (
        "{name: laptop, participants_per_cell: 1, soundscapes: {per_cell: 1},"
        " steps: [annotate: {proximity: true}]}"
    )
    person = newcomer({"viewport": {"width": 1280, "height": 610}})
    person.open(site.add_study("laptop", study)).mark(1, 2)
    uncovered = person.view.locator(".chip").evaluate_all(
        """chips => chips.map(chip => {
            const {right, bottom} = chip.getBoundingClientRect();
            return chip.contains(document.elementFromPoint(right - 8, bottom - 2));
        })"""
    )
    assert uncovered == [True] * 13
    assert person.page.evaluate("scrollY") == 0


def test_the_track_holds_still_on_a_phone_when_play_is_pressed(newcomer, link):
    person = newcomer(PHONE).open(link("plain")).agree()
    surface = person.at("annotate").locator(".surface")
    before = surface.bounding_box()
    person.button("Play").click()
    expect(person.button("Pause")).to_be_visible()
    assert surface.bounding_box() == before
