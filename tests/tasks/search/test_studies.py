import json
from collections import Counter

import pytest

from earmark.analysis import Dataset
from earmark.analysis.export import write_export
from earmark.analysis.searches import score_searches
from earmark.collect.export import dataset_of
from earmark.collect.screens.trials import TrialScreen
from earmark.design import load_study
from earmark.design.counterbalancing import Counterbalance
from earmark.design.templating import template_folder
from earmark.tasks.search.models import Label, Round, Session
from tests.collect.conftest import Person, build
from tests.site import Site
from tests.tasks.search.conftest import Page

DESIGN = """
within: {interface: [interactive, manual], task: [knock, phone]}
within_design: crossed
soundscapes:
  {per_cell: 1, duration: 70, events_per_class: 4, labels: [knock, phone, dog], max_polyphony: 1,
   sample_rate: 16000}
"""
STEPS = "[consent: Do you agree?, search: {time_limit: 600}]"


@pytest.fixture
def study(db):
    return build(STEPS, 4, DESIGN)


def searching(study):
    person = Person(study).go_on()
    return person, Page(person.screen["api"])


def test_the_template_makes_the_papers_four_groups():
    design = load_study(template_folder("ised"))
    tracks = {task: {"task": task} for task in design.within["task"]}
    orders = Counter(plan["order"] for plan in Counterbalance(design, tracks).plans())
    assert orders == {
        "manual/knock > interactive/speech": 5,
        "manual/speech > interactive/knock": 5,
        "interactive/knock > manual/speech": 5,
        "interactive/speech > manual/knock": 5,
    }


def test_the_browser_gets_no_truth_and_no_name_of_a_file(study):
    person, page = searching(study)
    told = json.dumps([person.state, page.state]) + str(page.get("example/").headers)
    assert not any(word in told for word in ("truth", "oracle", "s000", "onset", ".wav"))
    assert page.get("export/csv/").status_code == 404
    assert page.http.get(Session.objects.get().url).status_code == 404


def test_a_trial_stores_the_persons_regions_and_closes(study):
    person, page = searching(study)
    _, rivals_page = searching(study)
    assert person.join().json()["state"]["screen"]["api"] == page.api != rivals_page.api
    suggestion = page.round(1)[0]
    page.label(suggestion["id"], "other", suggestion["onset"], suggestion["offset"])
    page.label("mine", "target", 3, 4, at=12.5)
    assert person.send({"timed_out": True}, elapsed=20).status_code == 400
    assert person.send({}, elapsed=20).status_code == 200
    assert page.label("late", "target", 6, 7).json()["code"] == "closed"
    assert page.put_round(2).json()["code"] == "closed"
    assert rivals_page.state["regions"] == [] and not rivals_page.state["closed"]
    assert Page(person.screen["api"]).state["suggests"] is False
    dataset = dataset_of(study)
    (region,) = dataset.annotations.to_dict("records")
    assert (region["onset"], region["offset"], region["at"]) == (3, 4, 12.5)
    (trial,) = dataset.trials.to_dict("records")
    assert (region["label"], trial["target"], trial["suggestions"]) == ("knock", "knock", "earmark")


def test_a_label_that_arrives_during_the_submit_is_in_the_answer(study, monkeypatch):
    person, page = searching(study)
    judge = TrialScreen.judge

    def judge_then_label(*arguments):
        verdict = judge(*arguments)
        assert page.label("last", "target", 8, 9).status_code == 200
        return verdict

    monkeypatch.setattr(TrialScreen, "judge", judge_then_label)
    person.send({})
    assert list(dataset_of(study).annotations["onset"]) == [8]


def test_withdrawal_erases_a_persons_searches_and_no_others(study):
    (leaver, page), (_, kept) = searching(study), searching(study)
    page.round(1)
    for each in (page, kept):
        each.label("mine", "target", 3, 4)
    assert leaver.http.delete("/api/participant/").status_code == 200
    assert page.get().status_code == page.label("more", "target", 5, 6).status_code == 404
    assert (Session.objects.count(), Label.objects.count(), Round.objects.count()) == (1, 1, 0)
    assert kept.found() == [(3, 4)]


def test_simulated_people_search_over_http_and_an_export_keeps_the_oracle(tmp_path):
    steps = "[each_block: [practice: {duration: 61, min_seconds: 240}, search: {time_limit: 600}]]"
    with Site(tmp_path) as site:
        site.add_study("hunt", f"name: hunt\nparticipants_per_cell: 4\nsteps: {steps}\n{DESIGN}")
        simulate = ("simulate", "hunt", "--url", site.url, "--participants", 4, "--json")
        summary = json.loads(site.earmark(*simulate).stdout)
        assert (summary["completed"], summary["trials_saved"], summary["errors"]) == (4, 8, 0)
        site.earmark("export", "hunt", "--rehearsal", "--out", tmp_path / "out")
        count = "import earmark.tasks.search.models as m; print('left', m.Session.objects.count())"
        assert "left 16" in site.earmark("shell", "-c", count).stdout
        site.earmark("study", "clear-rehearsal", "hunt")
        assert "left 0" in site.earmark("shell", "-c", count).stdout
    dataset = Dataset.load(tmp_path / "out")
    assert set(dataset.annotations["origin"]) == {"simulated"}
    assert {"suggest", "accept", "reject", "create"} <= set(dataset.interactions["type"])
    write_export(dataset, tmp_path / "again", format="csv")
    scores = score_searches(Dataset.load(tmp_path / "again"))
    assert (scores["targets"] == 4).all() and scores["recall"].mean() > 0.75
    assert (scores["oracle_to_all"].notna() == (scores["interface"] == "interactive")).all()
    assert (scores["overhead"] > 0).all()
