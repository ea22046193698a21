"""The search screen, as `earmark search` serves it."""

import re

import pytest
import urllib3
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, PHONE
from tests.site import Site
from tests.tasks.search.recordings import TARGETS, encoded, example, target_in, track

COUNT_SOUNDS = """
window.sounded = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, from, seconds) {
  window.sounded.push(seconds);
  return start.call(this, when, from, seconds);
};
"""
SETTLED = """() => /nothing left/.test(document.querySelector(".search-suggestions").innerText)
    || document.querySelectorAll(".search-suggestions li").length > 1"""
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked') }})"


class Searcher:
    """A person on the search screen."""

    def __init__(self, person):
        self.person, self.page = person, person.page
        self.press = self.page.keyboard.press
        self.waiting = self.page.locator(".search-suggestions li")
        self.found = self.page.locator(".search-labelled li")
        self.title = self.page.locator(".search-title h2")

    def ready(self):
        expect(self.page.locator('.track:not(.map)[data-drawn="true"]')).to_be_visible()
        return self

    def edges(self):
        return tuple(
            float(field.input_value()) for field in self.page.locator(".edges input").all()
        )

    def answer(self):
        """Answer the suggestion on show truthfully, and give its edges if it is a target."""
        expect(self.title).to_have_text("Is this the sound?")
        edges = self.edges()
        self.press("y" if target_in(*edges) else "n")
        return edges if target_in(*edges) else None

    def drag(self, start, end):
        self.person.drag(self.person.point(start), self.person.point(end))

    def save_state_is(self, state):
        expect(self.page.locator(".search-saving")).to_have_attribute("data-state", state)

    def exported(self):
        with self.page.expect_download() as download:
            self.person.button("Audacity").click()
        lines = download.value.path().read_text().splitlines()
        return [tuple(map(float, line.split("\t")[:2])) for line in lines]


@pytest.fixture(scope="module")
def tool(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "garden.wav").write_bytes(encoded(track()))
    (folder / "chirp.wav").write_bytes(encoded(example()))
    command = ("search", folder / "garden.wav", "--example", folder / "chirp.wav", "--no-browser")
    with Site(folder, command=command) as site:
        copy = """
from earmark.tasks.search.models import Session
for method in ["earmark"] * 13 + [""] * 4:
    search = Session.objects.first()
    search.id, search.method = None, method
    search.save()
    print(method or "manual", search.url)
"""
        made = site.earmark("shell", "-c", copy).stdout
        site.unused = {m: re.findall(rf"{m} (/search/\S+)", made) for m in ("earmark", "manual")}
        yield site


@pytest.fixture
def start(tool, newcomer):
    def open_search(method="earmark", device=DESKTOP, script=COUNT_SOUNDS):
        person = newcomer(device)
        person.page.add_init_script(script)
        searcher = Searcher(person.open(tool.url + tool.unused[method].pop())).ready()
        if method != "manual":
            expect(searcher.waiting).to_have_count(5)
        return searcher

    return open_search


def test_one_key_a_suggestion_finds_all_and_a_restart_resumes(tool, newcomer):
    def links():
        return re.findall(r"http://\S+", tool.log.read_text())

    searcher = Searcher(newcomer().open(links()[0])).ready()
    accepted = [edges for _ in range(14) if (edges := searcher.answer())]
    assert {target_in(*edges) for edges in accepted} == set(TARGETS)
    searcher.save_state_is("saved")
    tool.kill()
    tool.start()
    assert links()[-1] == links()[0]
    returned = Searcher(newcomer().open(links()[-1])).ready()
    expect(returned.found).to_have_count(len(accepted))
    assert returned.exported() == [pytest.approx(edges, abs=0.01) for edges in sorted(accepted)]


def test_the_next_suggestion_plays_with_context_and_the_next_round_is_already_there(start):
    searcher = start()
    searcher.press("n")
    searcher.page.wait_for_function("() => sounded.length === 1")
    assert searcher.page.evaluate("sounded[0]") > 1
    for _ in range(3):
        searcher.press("n")
    expect(searcher.waiting).to_have_count(6)


def test_play_all_goes_through_the_round_and_one_key_rejects_what_was_heard(start):
    searcher = start()
    searcher.press("x")
    expect(searcher.person.button("Rejected (0)")).to_be_visible()
    searcher.press("a")
    searcher.page.wait_for_function("() => sounded.length === 3")
    searcher.press("x")
    expect(searcher.person.button("Rejected (2)")).to_be_visible()
    searcher.press("Control+z")
    expect(searcher.person.button("Rejected (0)")).to_be_visible()


def test_nobody_who_has_found_nothing_is_told_that_they_found_all(start):
    searcher = start()
    stop = {"remaining": 0.1, "low": 0, "high": 1, "stop": True}
    searcher.page.route("**/outlook/", lambda route: route.fulfill(json=stop))
    advice = searcher.page.locator(".search-outlook")
    searcher.press("n")
    expect(advice).to_contain_text("Nothing like the example")
    searcher.press("y")
    expect(advice).to_contain_text("probably found them all")


def test_edges_are_dragged_and_answers_corrected(start):
    searcher = start()
    onset, offset = searcher.edges()
    searcher.drag(offset, offset + 1)
    searcher.page.reload()
    assert searcher.ready().edges() == pytest.approx((onset, offset + 1), abs=0.04)
    searcher.press("n")
    assert searcher.exported() == []
    searcher.person.button("Rejected (1)").click()
    searcher.page.get_by_role("button", name=re.compile("^Mark .* as the sound")).click()
    assert searcher.exported() == [pytest.approx((onset, offset + 1), abs=0.04)]


def test_a_double_click_gives_one_answer(start):
    searcher = start()
    for name in ("Yes", "No"):
        searcher.person.button(name).dblclick()
    searcher.press("y")
    expect(searcher.found).to_have_count(2)
    searcher.page.get_by_role("button", name=re.compile("^Remove")).first.dblclick()
    expect(searcher.person.button("Rejected (2)")).to_be_visible()
    expect(searcher.found).to_have_count(1)


def test_undoing_a_redrawn_suggestion_brings_its_own_edges_back(start):
    searcher = start()
    onset, offset = searcher.edges()
    searcher.drag(onset - 1, offset + 1)
    expect(searcher.found).to_have_count(1)
    searcher.press("Control+z")
    searcher.press("y")
    assert searcher.exported() == [pytest.approx((onset, offset), abs=0.01)]


def test_typed_times_are_exported(start):
    searcher = start("manual")
    searcher.drag(1, 3)
    searcher.page.get_by_label("Start (s)").fill("1:05.5")
    searcher.page.get_by_label("End (s)").fill("٦٦")
    assert searcher.exported() == [(65.5, 66)]


def test_the_manual_screen_draws_moves_deletes_and_undoes(start):
    searcher = start("manual")
    expect(searcher.page.locator(".search-suggestions")).to_have_count(0)
    searcher.drag(5, 5.8)
    searcher.drag(9, 8)
    searcher.drag(8.5, 10.5)
    assert searcher.exported() == [pytest.approx(span, abs=0.04) for span in [(5, 5.8), (10, 11)]]
    searcher.press("Delete")
    expect(searcher.found).to_have_count(1)
    searcher.press("Control+z")
    expect(searcher.found).to_have_count(2)


def test_keys_alone_navigate_play_at_speed_and_mark(start):
    searcher = start("manual")
    searcher.page.get_by_role("slider", name="Map of the whole recording").focus()
    for key in ["Shift+ArrowRight"] * 5 + ["m", "s", "s", "s", "Space"]:
        searcher.press(key)
    expect(searcher.person.button("3×")).to_have_attribute("aria-pressed", "true")
    expect(searcher.page.locator(".clock")).to_contain_text(re.compile(r"^0:(4[7-9]|5)"))
    searcher.press("Space")
    searcher.press("m")
    ((onset, offset),) = searcher.exported()
    assert onset == 45 and offset >= 46.9
    searcher.page.reload()
    expect(searcher.page.locator(".clock")).to_contain_text(f"0:{offset:.1f}"[:4])


@pytest.mark.parametrize("script", ["", NO_STORAGE], ids=["storage", "no storage"])
def test_labels_given_offline_survive_a_reload(start, script):
    searcher = start(script=script)
    page = searcher.page
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/labels/", lambda route: route.abort())
    given = []
    for _ in range(3):
        given.append(searcher.edges())
        searcher.press("y")
    searcher.save_state_is("not_saved")
    expect(page.locator(".search .trouble")).to_contain_text("No connection")
    page.reload()
    expect(searcher.found).to_have_count(3)
    api = page.url.replace("/search/", "/api/searches/")
    assert urllib3.request("GET", api).json()["regions"] == []
    page.unroute("**/labels/")
    searcher.save_state_is("saved")
    assert searcher.exported() == [pytest.approx(edges, abs=0.01) for edges in sorted(given)]


def test_a_stale_tab_gives_way_and_says_so(start, newcomer):
    first = start()
    second = Searcher(newcomer().open(first.page.url)).ready()
    expect(second.waiting).to_have_count(5)
    first.press("y")
    first.save_state_is("saved")
    second.press("n")
    expect(second.page.locator(".search-overruled")).to_contain_text("another tab")
    expect(second.found).to_have_count(1)


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_screen_is_accessible_and_fits(start, device):
    searcher = start(device=device)
    for name in ("Yes", "No"):
        searcher.person.button(name).click()
    searcher.save_state_is("saved")
    assert searcher.person.accessibility_faults() == []
    assert not searcher.person.overflows_sideways()


def test_the_estimate_ends_in_advice_to_stop(start):
    searcher = start()
    outlook = searcher.page.locator(".search-outlook")
    expect(outlook).not_to_contain_text("stop")
    found = set()
    while "You can stop here" not in outlook.inner_text() and searcher.waiting.count():
        if edges := searcher.answer():
            found.add(target_in(*edges))
        searcher.save_state_is("saved")
        searcher.page.wait_for_function(SETTLED)
    expect(outlook).to_contain_text("You can stop here")
    assert found == set(TARGETS)


def test_an_upload_shows_its_indexing_and_then_opens_or_says_why_not(site, newcomer, tmp_path):
    (tmp_path / "garden.wav").write_bytes(encoded(track()))
    (tmp_path / "quiet.wav").write_bytes(encoded(0 * track()))
    upload = f"""
from pathlib import Path
from django.core.files import File
from earmark.tasks.search.sessions import start_search
for path in sorted(Path({str(tmp_path)!r}).glob("*.wav")):
    print(start_search(None, File(path.open("rb"))).url)
"""
    good, silent = re.findall(r"/search/\S+", site.earmark("shell", "-c", upload).stdout)
    person = newcomer().open(site.url + silent)
    expect(person.page.get_by_role("alert")).to_contain_text("quiet.wav is silent")
    halfway = {"status": {"state": "indexing", "share": 0.5, "error": ""}}
    person.page.route("**/api/searches/*/", lambda route: route.fulfill(json=halfway))
    expect(person.open(site.url + good).page.get_by_role("progressbar")).to_have_attribute(
        "value", "0.5"
    )
    assert person.accessibility_faults() == []
    person.page.unroute("**/api/searches/*/")
    searcher = Searcher(person).ready()
    expect(person.page.locator(".search-suggestions")).to_contain_text("Find one instance")
    searcher.drag(*TARGETS[0])
    expect(searcher.waiting).to_have_count(5)
