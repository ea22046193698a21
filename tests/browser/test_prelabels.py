"""Correcting pre-labels, by keys and by touch."""

import pytest
from playwright.sync_api import expect

from tests.browser.participant import PHONE
from tests.console.conftest import tone

STUDY = """
name: corrected
participants_per_cell: 1
labels: [owl, frog]
recordings: {folder: .}
steps: [consent: Do you agree?, annotate: {prelabels: model.csv, proximity: true}]
"""
MODEL = "onset,offset,label\n0.5,1.5,owl\n2,3,owl\n4,5,frog\n6,7,frog\n"


def test_prelabels_are_edited_like_any_region_and_a_deleted_one_stays_gone(site, newcomer, stored):
    files = {"one.wav": tone(seconds=10), "model.csv": MODEL}
    link = site.add_study("corrected", STUDY, files)
    person = newcomer(PHONE).open(link).agree()
    assert [row[:2] for row in person.listed()] == [(0.5, 1.5), (2, 3), (4, 5), (6, 7)]
    expect(person.page.get_by_text("may be wrong")).to_be_visible()
    assert person.accessibility_faults() == [] and not person.overflows_sideways()
    person.main_button.tap()
    expect(person.message).to_contain_text("near or far")
    # The first is only answered for, the second relabelled, the third moved and put back.
    for keys in (["n"], ["2", "f"], ["k", "Control+z", "n"], ["Delete"]):
        for key in (*keys, "ArrowDown"):
            person.page.keyboard.press(key)
    person.page.reload()
    assert len(person.listed()) == 3
    person.view.locator(".surface").scroll_into_view_if_needed()
    person.swipe(person.point(8), person.point(9))
    for choice in ("Owl", "Far"):
        person.button(choice).tap()
    person.go_on()
    person.at("completed")

    rows = stored(person, "corrected")
    assert [(row["provenance"], row["prelabel"]) for row in rows["annotations"]] == [
        ("kept", "1"),
        ("changed", "2"),
        ("kept", "3"),
        ("new", ""),
    ]
    assert float(rows["annotations"][3]["onset"]) == pytest.approx(8, abs=0.1)
    assert [row["fate"] for row in rows["prelabels"]] == ["kept", "changed", "kept", "deleted"]
