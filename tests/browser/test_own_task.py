"""A task from another package, from its study file to its report."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.participant import DESKTOP, PHONE

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/earmark-count/study.yaml"
SMALLER = {"participants_per_cell: 10": "participants_per_cell: 1", "per_cell: 5": "per_cell: 1"}


def count(person, dogs):
    screen = person.at("count")
    person.main_button.click()
    expect(person.message).to_contain_text("play the sound first")
    screen.get_by_role("button", name="Play").click()
    screen.get_by_label("Dog").fill(str(dogs))
    expect(screen.get_by_text(re.compile(r"Plays left: \d\.\d"))).to_be_visible()
    screen.get_by_role("button", name="Pause").click()
    return screen


def test_the_example_package_takes_people_to_a_report(site, newcomer, tmp_path):
    text = EXAMPLE.read_text()
    for old, new in SMALLER.items():
        text = text.replace(old, new)
    url, given = site.add_study("counting", text), {}
    for dogs, device in ((1, DESKTOP), (2, PHONE)):
        person = newcomer(device).open(url)
        person.at("instructions")
        person.go_on()
        screen = count(person, dogs)
        assert person.accessibility_faults() == [] and not person.overflows_sideways()
        plays = screen.get_by_text("Plays left").inner_text()
        person.page.reload()
        expect(person.at("count").get_by_label("Dog")).to_have_value(str(dogs))
        expect(screen.get_by_text("Plays left")).to_have_text(plays)
        person.go_on()
        for _ in range(2):
            count(person, dogs)
            person.go_on()
        assert person.code()
        given[person.pseudonym] = (dogs, plays)

    tables = site.export("counting")
    for row in tables["participants"]:
        assert given[row["participant"]][1].endswith(f" of {row['plays']}.")
    dogs = [row for row in tables["counts"] if row["label"] == "dog"]
    assert [int(row["count"]) for row in dogs] == [given[row["participant"]][0] for row in dogs]
    assert len(dogs) == len(tables["trials"]) == 4
    for trial in tables["trials"]:
        true = [e["label"] for e in tables["events"] if e["stimulus"] == trial["stimulus"]]
        said = given[trial["participant"]][0]
        expected = 2 * min(said, true.count("dog")) / (said + len(true))
        assert float(trial["score"]) == pytest.approx(expected, abs=1e-4)

    site.earmark("report", site.folder / "counting-export", "--out", tmp_path)
    rows = json.loads((tmp_path / "results.json").read_text())["counts"]["counts"]
    assert next(row["count"] for row in rows if row["label"] == "dog") == 1.5
