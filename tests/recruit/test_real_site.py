"""A real server, real browsers, and a command that is really killed."""

import json
import shutil
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import bundle, newcomer  # noqa: F401
from tests.browser.participant import DESKTOP, Participant
from tests.conftest import clean_environment
from tests.recruit.conftest import SCENES, STEPS, TERMS
from tests.site import Site

# ruff: noqa: F811

PASSWORD = "a long enough passphrase"


@pytest.fixture
def site(bundle, site_env, tmp_path):
    site = Site(tmp_path, site_env)
    site.env["EARMARK_URL"] = site.url
    with site:
        yield site
    assert "Traceback" not in site.log.read_text()


def add_study(site, service):
    text = f"name: pilot\nparticipants_per_cell: 2\nsteps: {STEPS}\n{SCENES}\n"
    return site.add_study("pilot", text + f"recruitment: {{{TERMS[service]}}}")


def annotate(person):
    for _ in range(2):
        person.mark(0.5, 1.5, "Knock")
        person.go_on()
    person.at("completed")


@pytest.fixture
def without_cookies(chromium, tmp_path):
    """A browser whose owner has blocked all cookies and site data."""
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "profile/Default").mkdir(parents=True)
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps(blocked))
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    context = chromium.browser_type.launch_persistent_context(
        tmp_path / "profile", executable_path=program, args=["--disable-quic"], **DESKTOP
    )
    yield context.new_page()
    context.close()


def test_mturk_in_a_cross_origin_frame_with_cookies_blocked(site, mturk, without_cookies, newcomer):
    add_study(site, "mturk")
    site.earmark("recruit", "publish", "pilot", "--yes")
    page, frame = without_cookies, without_cookies.frame_locator("iframe")
    preview = {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": mturk.open_hits()[0]}
    page.goto(mturk.page_for(preview))
    expect(frame.get_by_text("Accept the task to begin")).to_be_visible()

    params = mturk.accept()
    worker = Participant(page, frame).open(mturk.page_for(params)).agree()
    assert page.frames[1].evaluate("document.cookie = 'a=1'; document.cookie") == ""
    assert page.frames[1].evaluate("(() => { try { localStorage } catch { return true } })()")
    # The frame loses its address on a reload, so the worker's ids alone must lead back.
    page.reload()
    annotate(worker)
    worker.button("Hand in the task").click()
    expect(frame.get_by_text("Handed in")).to_be_visible()
    assert [fields["assignmentId"] for fields in mturk.handed_in] == [params["assignmentId"]]
    assert worker.errors == []

    site.earmark("user", "add", "ada", "--admin", "--password-stdin", input=PASSWORD)
    console = newcomer().open(f"{site.url}/console/studies/pilot/payments/").page
    console.get_by_label("User name").fill("ada")
    console.get_by_label("Password").fill(PASSWORD)
    console.get_by_role("button", name="Log in").click()
    console.get_by_role("button", name="Sync now").click()
    console.get_by_role("button", name="Pay 1 due reward").click()
    console.get_by_role("button", name="Confirm 2.40 USD").dblclick()
    expect(console.get_by_text("Reward 2.00", exact=True)).to_be_visible()
    assert mturk.is_approved(params["assignmentId"]) and mturk.count("ApproveAssignment") == 1


def test_a_station_starts_the_next_person_cleanly(site, newcomer):
    add_study(site, "lab")
    address = site.earmark("recruit", "links", "pilot", "--new", 1, "--station").stdout.split()[2]
    person = newcomer().open(address)
    person.page.get_by_role("link", name="Start").click()
    annotate(person.agree())
    first = person.pseudonym
    person.button("Start for the next person").click()
    person.at("station")
    assert person.page.evaluate("localStorage.length + sessionStorage.length") == 0
    person.page.go_back()
    person.at("station")
    person.page.get_by_role("link", name="Start").click()
    person.agree()
    assert person.pseudonym != first


def test_prolific_in_the_browser_and_a_command_killed_while_it_pays(site, prolific, newcomer):
    link = add_study(site, "prolific")
    site.earmark("recruit", "publish", "pilot", "--yes")
    params = prolific.accept()
    work = params["SESSION_ID"]
    person = newcomer().open(f"{link}?{urlencode(params)}")
    annotate(person.agree())
    person.page.get_by_role("link", name="Confirm your participation").click()
    expect(person.page.get_by_text("Back on Prolific")).to_be_visible()
    prolific.submit(work, person.page.url.partition("?cc=")[2])
    site.kill()

    def killed_at(call, after, *args):
        prolific.fail(call, lambda: paying.kill(), after=after)
        command = [sys.executable, "-m", "earmark.cli", *args]
        paying = subprocess.Popen(
            command, env=clean_environment() | site.env, stdout=subprocess.DEVNULL
        )
        assert paying.wait() == -9

    extra = ("pay", "extra", "pilot", work, "--amount", "0.75", "--yes")
    prolific.slow = True
    killed_at("bonus-payments/$", False, *extra)
    assert prolific.paid(work) == []
    killed_at("/pay/", True, *extra)
    assert "Already has this extra payment" in site.earmark(*extra, check=False).stdout
    prolific.catch_up()
    site.earmark("recruit", "sync", "pilot")
    assert "extra 0.75 done" in site.earmark("pay", "list", "pilot").stdout
    assert prolific.paid(work) == [0.75]
