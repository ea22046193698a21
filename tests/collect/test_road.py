"""The template from end to end, through the real commands and a real server."""

import itertools
import json
from collections import Counter, defaultdict

import pytest

from tests.site import Site


def create_template(site, **replacements):
    file = site.folder / "study" / "study.yaml"
    site.earmark("init", "seeing-sound", file.parent)
    text = file.read_text()
    for old, new in replacements.values():
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)
    return site.earmark("study", "create", file, check=False)


def simulate(site, *options):
    done = site.earmark("simulate", "seeing-sound", "--url", site.url, "--json", *options)
    return json.loads(done.stdout)


def report(site, source, *options):
    site.earmark("report", source, "--out", site.folder / "report", *options)
    return json.loads((site.folder / "report/results.json").read_text())


def test_900_arrivals_with_drop_outs_fill_every_cell_and_order_exactly(tmp_path):
    with Site(tmp_path) as site:
        assert "540 places in 18 cells" in create_template(site).stdout
        outcome = simulate(site, "--participants", 900, "--concurrency", 32, "--dropout", 0.2)
    assert (outcome["completed"], outcome["errors"], outcome["full"]) == (540, 0, True)
    assert 80 < outcome["dropped_out"] < 200

    tables = site.export("seeing-sound", "--rehearsal")
    assert len(tables["trials"]) == outcome["trials_saved"]
    heard, cells = defaultdict(dict), defaultdict(list)
    for trial in tables["trials"]:
        heard[trial["participant"]][int(trial["position"])] = trial["stimulus"]
    for person in tables["participants"]:
        if person["status"] == "completed":
            cell = person["visualization"], person["max_polyphony"], person["gini_polyphony"]
            cells[cell].append([heard[person["participant"]][at] for at in range(1, 11)])
    assert [len(orders) for orders in cells.values()] == [30] * 18
    levels = {s["stimulus"]: (s["max_polyphony"], s["gini_polyphony"]) for s in tables["stimuli"]}
    for cell, orders in cells.items():
        assert {levels[stimulus] for order in orders for stimulus in order} == {cell[1:]}
        positions = Counter(pair for order in orders for pair in enumerate(order))
        follows = Counter(pair for order in orders for pair in itertools.pairwise(order))
        assert (list(positions.values()), list(follows.values())) == ([3] * 100, [3] * 90)

    live = report(site, "seeing-sound", "--rehearsal")
    assert (live["headline"]["participants"], live["headline"]["trials"]) == (540, 5400)
    assert "simulated" in (site.folder / "report/report.html").read_text().lower()
    assert report(site, site.folder / "seeing-sound-export") == live
    assert site.export("seeing-sound")["participants"] == []


def test_the_template_runs_on_a_folder_of_real_recordings(tmp_path, office_sounds):
    with Site(tmp_path) as site:
        created = create_template(
            site,
            bank=("sounds: builtin", f"sounds: {office_sounds}"),
            size=("participants_per_cell: 30", "participants_per_cell: 2"),
        )
        assert "60 stimuli" in created.stdout and "nearest size that can is 10" in created.stderr
        assert simulate(site, "--participants", 50)["completed"] == 36
    labels = {event["label"] for event in site.export("seeing-sound", "--rehearsal")["events"]}
    assert labels == {folder.name for folder in office_sounds.iterdir()}
    assert report(site, "seeing-sound", "--rehearsal")["headline"]["segment_f"] > 0.6


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("per_cell: 10", "per_cel: 10", "line 16, soundscapes.per_cel: unknown key"),
        ("sounds: builtin", "sounds: nowhere", "nowhere"),
        ("screening: tones", "screening: {test: pick-class, label: yeti}", "unknown label 'yeti'"),
    ],
)
def test_a_wrong_study_file_is_explained_and_leaves_nothing(tmp_path, old, new, says):
    site = Site(tmp_path)
    refused = create_template(site, fault=(old, new))
    assert refused.returncode == 1 and says in refused.stderr
    assert site.earmark("study", "list").stdout == ""
    assert not [path for path in site.home.glob("files/**/*") if path.is_file()]
