"""From consent to code, and from there into the export and the report."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.participant import PIXEL_SECONDS

MEDIA_TYPES = {
    "waveform": {"audio/flac", "application/json"},
    "spectrogram": {"audio/flac", "image/webp"},
    "none": {"audio/flac"},
}


def marks(person_number, position):
    """Two overlapping sounds, different for each person and trial."""
    shift = person_number + position / 4
    return [(0.5 + shift, 3 + shift, "Dog", "Near"), (2 + shift, 6 + shift, "Siren", "Not sure")]


def take_part(person, url, number):
    media = set()
    person.page.on(
        "response",
        lambda got: "/api/media/" in got.url and media.add(got.headers["content-type"]),
    )
    person.open(url).agree()
    visualization = person.at("annotate").locator(".track").get_attribute("data-visualization")
    shown = {}
    for position in (1, 2):
        for mark in marks(number, position):
            person.mark(*mark)
        shown[position] = person.listed()
        person.go_on()
    person.question("ease").get_by_role("radio", name=str(number + 2)).check()
    person.go_on()
    assert len(person.code()) >= 6
    assert media == MEDIA_TYPES[visualization]
    return visualization, shown


def active_segments(rows, key):
    """Each 100 ms segment that a row overlaps, with its label."""
    return {
        (key(row), row["label"], segment)
        for row in rows
        for segment in range(100)
        if float(row["onset"]) < (segment + 1) / 10 and float(row["offset"]) > segment / 10
    }


def test_each_visualization_leads_to_exactly_those_answers(site, link, newcomer, tmp_path):
    people = [newcomer() for _ in range(3)]
    seen = [take_part(person, link("road"), number) for number, person in enumerate(people)]
    assert sorted(visualization for visualization, _ in seen) == sorted(MEDIA_TYPES)

    tables = site.export("road")
    assert len(tables["annotations"]) == 12
    for number, (person, (visualization, shown)) in enumerate(zip(people, seen, strict=True)):
        mine = {
            name: [row for row in table if row.get("participant") == person.pseudonym]
            for name, table in tables.items()
        }
        (about,) = mine["participants"]
        assert (about["status"], about["visualization"]) == ("completed", visualization)
        assert [row["value"] for row in mine["answers"]] == [str(number + 2)]
        for position in (1, 2):
            rows = [row for row in mine["annotations"] if row["position"] == str(position)]
            for row, meant, listed in zip(
                rows, marks(number, position), shown[position], strict=True
            ):
                times = (float(row["onset"]), float(row["offset"]))
                assert times == pytest.approx(meant[:2], abs=PIXEL_SECONDS)
                assert times == pytest.approx(listed[:2], abs=0.0051)
                assert (row["label"], row["proximity"]) == (meant[2].lower(), meant[3].lower())

    site.earmark("report", "road", "--out", tmp_path / "report")
    headline = json.loads((tmp_path / "report/results.json").read_text())["headline"]
    assert [headline[key] for key in ("participants", "trials", "annotations")] == [3, 6, 12]
    marked = active_segments(tables["annotations"], lambda r: (r["participant"], r["stimulus"]))
    true = set().union(
        *(
            active_segments(tables["events"], lambda r, p=person: (p.pseudonym, r["stimulus"]))
            for person in people
        )
    )
    assert headline["segment_precision"] == pytest.approx(len(marked & true) / len(marked))
    assert headline["segment_recall"] == pytest.approx(len(marked & true) / len(true))

    late = newcomer().open(link("road"))
    expect(late.at("full")).to_contain_text("This study is full")
    assert late.accessibility_faults() == []
    code = people[0].code()
    assert people[0].open(link("road")).code() == code
