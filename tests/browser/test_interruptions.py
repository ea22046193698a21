"""No answer is lost, doubled or overwritten."""

import json
import random
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, Participant


def captions(person):
    return [caption for _, _, caption in person.listed()]


def labels(rows):
    return [(row["position"], row["label"]) for row in rows["annotations"]]


def on_second_trial(person):
    expect(person.at("annotate").get_by_role("heading", level=1)).to_have_text("Recording 2 of 2")


def cut_off_saving(person):
    person.page.route("**/api/participant/*/*/", lambda route: route.abort())


def test_a_reload_keeps_the_draft_and_logs_each_event_once(annotator, stored):
    annotator.mark(1, 2, "Dog", "Near")
    before = annotator.listed()
    for _ in range(2):
        annotator.page.reload()
        assert annotator.listed() == before
    annotator.go_on()
    log = stored(annotator)["interactions"]
    kinds = [row["type"] for row in log if row["type"] not in ("blur", "focus")]
    assert kinds == ["create", "label", "proximity", "resume", "resume", "submit"]
    assert [float(row["t"]) for row in log] == sorted(float(row["t"]) for row in log)


def test_a_tab_closed_offline_leaves_its_draft_for_the_next(annotator, newcomer, link):
    annotator.page.context.set_offline(True)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.save_state_is("offline")
    again = newcomer(beside=annotator)
    annotator.page.close()
    again.page.context.set_offline(False)
    assert captions(again.open(link("plain"))) == ["Dog · Near"]


def test_a_tab_closed_offline_leaves_its_answer_for_the_next(annotator, newcomer, link, stored):
    annotator.mark(1, 2, "Dog", "Near")
    annotator.page.context.set_offline(True)
    annotator.main_button.click()
    annotator.save_state_is("offline")
    again = newcomer(beside=annotator)
    annotator.page.close()
    again.page.context.set_offline(False)
    on_second_trial(again.open(link("plain")))
    assert labels(stored(again)) == [("1", "dog")]


@pytest.mark.parametrize("edited", [False, True], ids=["only looked", "edited"])
def test_a_tab_that_is_open_sends_the_answer_of_one_that_was_closed(
    annotator, newcomer, link, stored, edited
):
    second = newcomer(beside=annotator).open(link("plain"))
    second.at("annotate")
    second.page.context.set_offline(True)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.main_button.click()
    annotator.save_state_is("offline")
    annotator.page.close()
    if edited:
        second.mark(3, 4, "Bell", "Far")
    second.page.context.set_offline(False)
    on_second_trial(second)
    expect(second.view.locator("main > .notice")).to_contain_text("another tab")
    rows = stored(second)
    assert labels(rows) == [("1", "dog")]
    refused = [row["detail"] for row in rows["interactions"] if row["type"] == "refused_draft"]
    assert ["bell" in detail for detail in refused] == ([True] if edited else [])


@pytest.mark.parametrize("seed", [1, 2])
def test_through_random_edits_outages_reloads_and_tabs_all_is_stored_or_offered_back(
    annotator, newcomer, link, seed
):
    """The save queue's own tests try hundreds of seeds, against a fake of the server."""
    draw, browser = random.Random(seed), annotator.page.context
    tabs = [annotator, newcomer(beside=annotator).open(link("plain"))]
    tabs[1].at("annotate")
    kept = set()
    for onset in range(1, 9):
        if draw.random() < 0.5:
            browser.unroute_all()
            if draw.random() < 0.7:
                browser.route("**/api/participant/*/*/", lambda route: route.abort())
        tab = draw.choice(tabs)
        tab.mark(onset, onset + 0.5)
        # A tab that is behind may take up the other's work in the middle of a drag.
        kept |= {round(start) for start, _, _ in tab.listed()}
        if draw.random() < 0.3:
            tabs[tabs.index(tab)] = fresh = newcomer(beside=tab)
            tab.page.close()
            browser.unroute_all()
            fresh.open(link("plain")).at("annotate")
    browser.unroute_all()
    last = newcomer(beside=tabs[0])
    for tab in tabs:
        tab.page.close()
    found = {round(start) for start, _, _ in last.open(link("plain")).listed()}
    while (offer := last.view.get_by_role("button", name="work instead")).count():
        offer.click()
        found |= {round(start) for start, _, _ in last.listed()}
        last.button("Keep what is shown").click()
    assert found >= kept and len(kept) > 4


def test_minutes_offline_cost_no_work_and_add_no_task_time(newcomer, link, stored):
    person = newcomer()
    person.page.clock.install()
    person.open(link("plain")).agree().at("annotate")
    person.page.context.set_offline(True)
    person.mark(1, 2, "Dog", "Near")
    person.button("2×").click()
    person.button("Play sound 1").click()
    expect(person.view.locator(".clock")).to_contain_text("0:02.00 /")
    expect(person.view.locator(".trouble")).to_contain_text("kept on this device")
    assert person.accessibility_faults() == []
    person.main_button.click()
    for _ in range(10):
        person.page.clock.fast_forward(60_000)
    person.save_state_is("offline")
    person.page.context.set_offline(False)
    on_second_trial(person)
    person.save_state_is("saved")
    rows = stored(person)
    assert labels(rows) == [("1", "dog")]
    assert float(rows["trials"][0]["seconds"]) < 300


def test_a_killed_server_loses_nothing(annotator, newcomer, site, stored):
    annotator.mark(1, 2, "Dog", "Near")
    annotator.save_state_is("saved")
    site.kill()
    try:
        annotator.mark(3, 4, "Bell", "Far")
        annotator.save_state_is("offline")
    finally:
        site.start()
    annotator.save_state_is("saved")
    elsewhere = newcomer().resume(annotator)
    assert captions(elsewhere) == ["Dog · Near", "Bell · Far"]
    elsewhere.go_on()
    assert labels(stored(annotator)) == [("1", "dog"), ("1", "bell")]


def test_a_lost_reply_is_asked_for_again_and_stored_once(annotator, stored):
    def lose_reply(route):
        assert route.fetch().ok
        route.fulfill(status=502)

    annotator.page.route("**/answers/*/", lose_reply, times=2)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.go_on()
    on_second_trial(annotator)
    expect(annotator.view.locator("main > .notice")).to_be_empty()
    assert labels(stored(annotator)) == [("1", "dog")]


def test_a_double_click_answers_one_screen(annotator):
    answers = []
    annotator.page.on("request", lambda sent: "/answers/" in sent.url and answers.append(sent))
    annotator.mark(1, 2, "Dog", "Near")
    annotator.go_on(annotator.main_button.dblclick)
    on_second_trial(annotator)
    # A slow double click, whose second half arrives after the next screen has.
    annotator.main_button.hover()
    annotator.page.mouse.down(click_count=2)
    annotator.page.mouse.up(click_count=2)
    expect(annotator.message).to_be_empty()
    assert len(answers) == 1


def test_a_refused_answer_is_shown_and_can_be_sent_again(annotator):
    def spoil(route):
        route.continue_(post_data=route.request.post_data.replace('"dog"', '"cat"'))

    annotator.page.route("**/answers/*/", spoil, times=1)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.main_button.click()
    expect(annotator.message).to_contain_text("Region 1")
    annotator.go_on()
    on_second_trial(annotator)


def test_a_second_tab_that_only_looks_disturbs_nothing(annotator, newcomer, link):
    annotator.mark(1, 2, "Dog", "Near")
    annotator.save_state_is("saved")
    second = newcomer(beside=annotator)
    with second.page.expect_response(lambda got: '"resume"' in (got.request.post_data or "")):
        assert captions(second.open(link("plain"))) == ["Dog · Near"]
    annotator.mark(3, 4, "Bell", "Far")
    annotator.save_state_is("saved")
    assert captions(annotator) == ["Dog · Near", "Bell · Far"]
    expect(annotator.view.locator("main > .notice")).to_be_empty()

    second.view.evaluate("dispatchEvent(new Event('focus'))")
    expect(second.view.locator(".region")).to_have_count(2)


def test_a_stale_tab_cannot_overwrite_unless_the_person_says_so(annotator, newcomer, stored):
    second = newcomer().resume(annotator)
    second.at("annotate")
    cut_off_saving(annotator)
    annotator.mark(1, 2, "Dog", "Near")
    annotator.main_button.click()
    second.mark(3, 4, "Bell", "Far")
    second.save_state_is("saved")

    annotator.page.unroute_all()
    expect(annotator.view.locator("main > .notice")).to_contain_text("newer work")
    assert captions(annotator) == ["Bell · Far"]
    annotator.page.reload()
    annotator.button("Use this tab’s work instead").dblclick()
    assert captions(annotator) == ["Dog · Near"]
    assert annotator.accessibility_faults() == []
    annotator.button("Keep what is shown").click()
    expect(annotator.view.locator("main > .notice")).to_be_empty()
    annotator.save_state_is("saved")
    annotator.page.reload()
    annotator.go_on()
    assert labels(stored(annotator)) == [("1", "dog")]


def test_a_screen_answered_on_one_device_is_not_answered_on_another(annotator, newcomer, stored):
    second = newcomer().resume(annotator)
    second.at("annotate")
    cut_off_saving(second)
    second.mark(3, 4, "Bell", "Far")
    second.main_button.click()
    annotator.mark(1, 2, "Dog", "Near")
    annotator.go_on()
    second.page.unroute_all()
    on_second_trial(second)
    expect(second.view.locator("main > .notice")).to_contain_text("another tab")
    assert labels(stored(annotator)) == [("1", "dog")]


def test_a_link_that_was_passed_on_does_not_merge_two_people(annotator, newcomer):
    friend = newcomer().open(annotator.page.url)
    friend.at("whose_link")
    assert friend.accessibility_faults() == []
    friend.button("No, I am new to this study").click()
    friend.agree()
    assert friend.pseudonym not in (None, annotator.pseudonym)
    assert friend.page.url != annotator.page.url


def test_a_trial_waits_for_its_sound_and_the_wait_is_not_counted(newcomer, link, stored):
    person = newcomer()
    person.page.clock.install()
    person.page.route("**/api/media/**", lambda route: route.abort())
    person.open(link("plain")).agree()
    expect(person.message).to_have_text("Loading…")
    person.page.clock.fast_forward(600_000)
    person.page.unroute_all()
    person.mark(1, 2, "Dog", "Near")
    person.go_on()
    assert float(stored(person)["trials"][0]["seconds"]) < 300


@pytest.fixture
def no_cookies(chromium, tmp_path):
    """A page in a Chromium that is set to block all cookies, and with them all storage."""
    (tmp_path / "Default").mkdir()
    settings = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "Default/Preferences").write_text(json.dumps(settings))
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    context = chromium.browser_type.launch_persistent_context(
        tmp_path, executable_path=program, **DESKTOP
    )
    yield context.new_page()
    context.close()


@pytest.fixture
def recruiters_page(link):
    """A page of another site, which holds the study in a frame."""
    html = f'<iframe src="{link("plain")}" width="1200" height="760"></iframe>'.encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


@pytest.mark.parametrize("framed", [False, True], ids=["alone", "in a cross-origin frame"])
def test_with_cookies_and_storage_blocked(no_cookies, recruiters_page, link, stored, framed):
    person = Participant(no_cookies).open(recruiters_page if framed else link("plain"))
    person.view = no_cookies.frames[-1]
    person.agree().at("annotate")
    assert person.view.evaluate("try { !localStorage } catch { true }")

    cut_off_saving(person)
    person.mark(1, 2, "Dog", "Near")
    person.save_state_is("offline_unkept")
    warnings = []
    no_cookies.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    with person.view.expect_navigation():
        person.view.evaluate("setTimeout(() => location.reload())")
    no_cookies.unroute_all()
    assert (captions(person), warnings) == (["Dog · Near"], ["beforeunload"])

    person.go_on()
    person.mark(3, 4, "Bell", "Far")
    person.go_on()
    assert person.code()
    assert (labels(stored(person)), person.errors) == ([("1", "dog"), ("2", "bell")], [])
