"""An experimenter, from an empty installation to a downloaded report."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, Participant
from tests.console.conftest import PASSWORD, tone, unzipped
from tests.site import Site

PATIENCE_MS = 120_000
STUDY = """name: pilot
title: Hums and <beeps>
participants_per_cell: 4
between:
  visualization: [waveform, spectrogram]
soundscapes:
  sounds: bank
  per_cel: 2
  duration: 4
  sample_rate: 16000
  event_count: 2
recruitment: {reward: 1.50, minutes: 5}
steps:
  - consent: consent.md
  - annotate
"""


class Experimenter(Participant):
    def __init__(self, context):
        context.set_default_timeout(PATIENCE_MS)
        super().__init__(context.new_page())
        self.page.on("dialog", lambda dialog: dialog.accept())

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def enter(self, label, text):
        self.page.get_by_label(label).first.fill(text)

    def sees(self, text):
        shown = self.page.get_by_text(text).filter(visible=True)
        expect(shown.first).to_be_visible(timeout=PATIENCE_MS)

    def inspects(self, text):
        """The page shows this, is accessible, and fits a phone."""
        self.sees(text)
        self.page.wait_for_load_state()
        assert self.accessibility_faults() == []
        self.page.set_viewport_size({"width": 375, "height": 700})
        assert not self.overflows_sideways()
        self.page.set_viewport_size(DESKTOP["viewport"])

    def downloads(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.fixture
def empty_site(bundle, tmp_path):
    with Site(tmp_path / "site") as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def ada(chromium):
    with chromium.new_context(**DESKTOP) as context:
        experimenter = Experimenter(context)
        yield experimenter
    assert experimenter.errors == []


def set_up(ada, site):
    ada.page.goto(f"{site.url}/console/")
    ada.inspects("no administrator yet")
    ada.page.goto(re.search(r"http\S+/set-up/\S+", site.log.read_text())[0])
    ada.enter("User name", "ada")
    ada.enter("Password", PASSWORD)
    ada.enter("The same again", PASSWORD)
    ada.press("Create account")
    ada.inspects("No studies yet")


def design(ada, bank):
    ada.press("New study")
    ada.enter("Name", "pilot")
    ada.inspects("Start from")
    ada.press("Create study")
    ada.sees("No faults found.")
    ada.enter("study.yaml", STUDY)
    faulty = ada.page.locator(".lines .faulty")
    expect(faulty).to_contain_text(["Did you mean 'per_cell'?  per_cel: 2"], timeout=PATIENCE_MS)
    ada.inspects("study.yaml, line 8")
    ada.enter("study.yaml", STUDY.replace("per_cel:", "per_cell:"))
    ada.press("Save and generate")
    ada.sees("nothing can be generated")
    expect(faulty).to_contain_text(["'bank' is not among this study's files"])

    for label, hz in (("hum", 200), ("beep", 900)):
        (bank / label).mkdir(parents=True)
        for take in range(30):
            (bank / label / f"{take}.wav").write_bytes(tone(hz + take))
    ada.follow("Uploads")
    ada.page.get_by_label("A whole folder").set_input_files(bank)
    ada.press("Upload")
    ada.inspects("bank/")
    expect(ada.page.get_by_role("cell", name="60", exact=True)).to_be_visible()
    ada.follow("Design")
    ada.press("Save and generate")
    ada.inspects("2 stimuli, with the sounds")
    ada.press("Play s0001")
    ada.page.wait_for_function("() => document.querySelector('audio').currentTime > 0.2")


def rehearse(ada):
    ada.follow("Rehearse")
    with ada.page.expect_popup() as popup:
        ada.follow("Preview Visualization: spectrogram")
    Participant(popup.value).agree().at("annotate")
    popup.value.close()
    ada.enter("Who drop out", "0")
    ada.press("Run rehearsal")
    ada.sees("8 arrived and 8 completed")
    ada.inspects("Clear")
    ada.press("See the overview")
    ada.inspects("8 of these 8 people are simulated")


def launch_and_watch(ada, newcomer):
    ada.follow("Launch")
    ada.inspects("Up to 12.00 USD")
    ada.sees("18.00 USD")
    ada.press("Open the study")
    link = ada.page.get_by_label("The study’s link").input_value()
    for count in (1, 2, 3):
        person = newcomer().open(link).agree()
        for _ in range(2):
            person.at("annotate")
            person.mark(1, 2, "Hum")
            person.go_on()
        ada.sees(f"{count} of 8")

    ada.follow("review")
    ada.inspects("Not listening")
    ada.follow(person.pseudonym)
    expect(ada.page.locator(".timeline rect.marked")).to_have_count(2)
    ada.inspects("Trial 2")
    ada.enter("Reason", "Never played the sound")
    ada.press("Exclude")
    ada.sees("holds no place")
    for action, state in (("Pause", "paused"), ("Close", "closed")):
        ada.follow("Launch")
        ada.press(action)
        ada.sees(f"The study is {state}.")
    ada.sees("2 of 8")


def collect_results(ada):
    ada.follow("Results")
    ada.press("Build the report")
    ada.inspects("Read the report")
    with ada.page.expect_popup() as popup:
        ada.press("Read the report")
    report = popup.value
    expect(report.get_by_role("heading", level=1)).to_contain_text("Hums and <beeps>")
    assert report.evaluate("window.origin") == "null"
    reader = Participant(report)
    report.reload()
    assert reader.errors == []
    report.close()
    name, page = ada.downloads("Download")
    assert name == "pilot-report.html"
    assert b"Hums and &lt;beeps&gt;" in page

    ada.page.get_by_label("Contents").select_option("csv")
    ada.press("Build the export")
    people = unzipped(ada.downloads("Download tables only (csv)")[1])["participants.csv"]
    assert (people.count(b",completed,"), people.count(b"Never played the sound")) == (2, 1)
    ada.follow("Manage")
    ada.press("Build the archive")
    ada.inspects("2 completed")
    assert "archive.json" in unzipped(ada.downloads("Download")[1])


def test_from_an_empty_installation_to_a_downloaded_report(ada, empty_site, newcomer, tmp_path):
    set_up(ada, empty_site)
    design(ada, tmp_path / "bank")
    rehearse(ada)
    launch_and_watch(ada, newcomer)
    collect_results(ada)
    for link, text in (
        ("Sound search", "Your searches"),
        ("Users", "Add a"),
        ("ada", "API tokens"),
    ):
        ada.follow(link)
        ada.inspects(text)
    ada.press("Log out")
    ada.page.goto(f"{empty_site.url}/console/studies/pilot/")
    ada.enter("User name", "ada")
    ada.enter("Password", PASSWORD)
    ada.press("Log in")
    ada.sees("Where people stop")


def test_what_is_typed_outlasts_the_login(ada, empty_site):
    page, context = ada.page, ada.page.context
    set_up(ada, empty_site)
    ada.press("New study")
    ada.enter("Name", "pilot")
    ada.press("Create study")

    def edit_and_save(title):
        ada.enter("study.yaml", STUDY.replace("Hums and <beeps>", title))
        ada.press("Save")

    def is_stored(title):
        page.reload()
        expect(page.get_by_label("study.yaml").first).to_have_value(re.compile(title))

    ada.sees("No faults found.")
    context.clear_cookies()
    edit_and_save("After lunch")
    ada.inspects("Your login has ended")
    ada.press("Not now")
    ada.press("Save")
    for password, answer in (("a slip", "is wrong"), (PASSWORD, "Saved, but")):
        ada.enter("Password", password)
        ada.press("Log in")
        ada.sees(answer)
    is_stored("After lunch")

    # Logging in anew in another tab changes the CSRF token that this one holds.
    other = Experimenter(context)
    other.page.goto(f"{empty_site.url}/console/login/")
    other.enter("User name", "ada")
    other.enter("Password", PASSWORD)
    other.press("Log in")
    other.sees("New study")
    context.set_offline(True)
    edit_and_save("On the train")
    ada.sees("cannot be reached")
    context.set_offline(False)
    ada.press("Save")
    ada.sees("Saved, but")
    is_stored("On the train")
    assert all("DISCONNECTED" in error for error in ada.errors)
    ada.errors.clear()
