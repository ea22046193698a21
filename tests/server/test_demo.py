import urllib3
from playwright.sync_api import expect

from tests.site import Site


def test_the_front_page_leads_to_a_study_the_console_and_simulated_reports(tmp_path, chromium):
    with Site(tmp_path, command=("demo",)) as site, chromium.new_context() as browser:
        page = browser.new_page()

        def follow(link):
            page.goto(site.url)
            page.get_by_role("link", name=link).click()

        for link in (
            "Take part",
            "Try it: Searching",
            "Try it: Tagging",
            "Try it: Rating",
            "Try it: Correcting",
        ):
            follow(link)
            expect(page.locator("[data-screen=consent]")).to_be_visible(timeout=120_000)
        follow("See the console")
        expect(page.locator("main")).to_contain_text("seeing-sound")
        for link in ("Read a report", "Simulated report: Tagging"):
            follow(link)
            expect(page).not_to_have_title("Earmark demo", timeout=240_000)
            expect(page.locator("body")).to_contain_text("simulated", ignore_case=True)
    assert "Traceback" not in site.log.read_text()


def test_only_the_demo_has_a_door_without_a_password_and_it_opens_no_real_data(tmp_path):
    with Site(tmp_path) as site:
        site.add_study("real", "name: real\nparticipants_per_cell: 2\n" + SMALL)
        assert urllib3.request("GET", f"{site.url}/demo/console/").status == 404
    with Site(tmp_path, command=("demo",)) as demo:
        assert urllib3.request("GET", f"{demo.url}/s/real/").status == 404
    assert "seeing-sound" not in site.earmark("study", "list").stdout


SMALL = "soundscapes: {per_cell: 1, duration: 3}\nsteps: [annotate]"
