"""A report leads with the study's plan, and its methods say what is known and no more."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from earmark.analysis import Dataset, StudyInfo, write_export
from earmark.analysis.plan import AnalysisPlan, Contrast, Rule
from earmark.analysis.plan_model import fit_plan
from earmark.collect.export import dataset_of
from earmark.report import build_report, methods
from earmark.report.parts import Study
from earmark.report.sections import plan as plan_section
from tests.analysis.studies import simulate
from tests.collect.conftest import build
from tests.conftest import run_earmark

PLAN = AnalysisPlan(
    "annotate",
    "segment_f",
    "segment F",
    [Contrast({"aid": [["on"], ["off"]]}, name="H1"), Contrast({"room": [["a"], ["b"]]})],
    hypothesis="<b>Aids</b> help",
    exclude=[Rule(question="age", below=18), Rule(question="age", below=20)],
    smallest_effect=0.15,
)


@pytest.fixture(scope="module")
def data():
    factors = {"between": {"aid": ["on", "off"]}, "within": {"room": ["a", "b"]}}
    data = simulate(**factors, per_cell=12, scenes=8, effects={("aid", "on"): 2.5})
    ages = data.people[["participant"]].assign(question="age", value=np.arange(24) + 16)
    said = {"Participants": ["Participants were recruited on Prolific."], "Interface": ["A list."]}
    return data.replace(replace(data.info, plan=PLAN, methods=said), answers=ages)


def test_a_report_on_an_export_leads_with_the_plan(data, tmp_path):
    write_export(data, tmp_path / "export", "csv")
    results = build_report(Dataset.load(tmp_path / "export"), tmp_path / "out")
    first, second, excluded, sample, *others = results["findings"]
    assert first.startswith("Contrast 1. H1: “on” against “off” (aid). Segment F differed, by a")
    assert "did not clearly differ" in second and "too small to matter" in second
    assert excluded.startswith("The planned rules excluded 4 of 24 people who completed: 2 because")
    assert sample.startswith("Of 24 people who arrived, 20 were analysed")
    assert others[-1].startswith("Exploratory: ")
    planned = results["plan"]
    assert planned["fingerprint"] == PLAN.fingerprint
    assert [(r["met"], r["excluded"]) for r in planned["plan_exclusions"]] == [(2, 2), (4, 2)]
    assert planned["plan_without_exclusions"] != planned["plan_contrasts"]
    assert pd.read_csv(tmp_path / "out/tables/by_trial.csv")["participant"].nunique() == 20
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;Aids" in page and "<h2>Planned analysis</h2>" in page
    assert '<h2>Comparisons <span class="tag">Exploratory' in page
    text = (tmp_path / "out/methods.md").read_text()
    assert "were simulated" in text and "were synthetic" in text and "Prolific" not in text
    assert "mean age was 29.5 (SD 5.9, range 20 to 39)" in text
    assert "## Interface\n\nA list." in text


def test_the_power_command_follows_the_plan(data, tmp_path):
    write_export(data, tmp_path, "csv")
    said = json.loads(run_earmark("power", tmp_path, "--per-cell", 40, "--json").stdout)
    assert said["needed"] == {"1": 40, "2": 40} and said["contrasts"]["1"].startswith("H1")
    assert [row["difference"] for row in said["curve"]] == pytest.approx([0.15, 0.15])


def test_a_plan_that_cannot_run_says_so_in_the_findings(data):
    strict = replace(PLAN, exclude=[Rule(question="age", above=1)])
    everyone = data.replace(replace(data.info, plan=strict))
    study = Study(plan_section.with_exclusions(everyone), before_exclusions=everyone)
    cannot, excluded = plan_section.build(study).findings
    assert "cannot be run" in cannot and "excluded 24 of 24" in excluded


def test_a_search_that_ends_short_of_its_goal_is_censored():
    """Simulated searches take twice as long by ear, and stop at 150 s."""
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({"participant": np.repeat(range(120), 2), "stimulus": "track"})
    trials = trials.assign(interface=["ear", "helped"] * 120, position=[1, 2] * 120)
    at = rng.lognormal(np.log(np.where(trials["interface"] == "ear", 160, 80)), 0.3)
    target = {"onset": 1, "offset": 2, "label": "knock"}
    contrast = Contrast({"interface": [["ear"], ["helped"]]})
    data = Dataset(
        StudyInfo("searches", within={"interface": ["ear", "helped"]}, simulated=True),
        participants=trials[["participant"]].drop_duplicates(),
        trials=trials.assign(task_type="search", target="knock", seconds=150),
        annotations=trials.assign(at=at, **target)[at < 150].drop(columns="interface"),
        events=pd.DataFrame([{"stimulus": "track", **target}]),
    )
    fit = fit_plan(data, AnalysisPlan("search", "time_to_80", "", [contrast], is_time=True))
    assert fit.censored == (at >= 150).sum() > 60
    assert np.exp(fit.tests().at[0, "estimate"]) == pytest.approx(2, abs=0.15)


def test_an_imports_methods_claim_nothing_that_it_does_not_hold(tmp_path):
    rows = "participant,stimulus,onset,offset,label\np,a,1,2,dog\nq,a,1,2,dog\n"
    (tmp_path / "labels.csv").write_text(rows)
    said = methods.by_heading(Study(Dataset.load(tmp_path / "labels.csv")), [])
    assert list(said) == ["Participants", "Stimuli", "Procedure", "Analysis", "Software"]
    assert said["Participants"] == ["The analysis covers 2 participants."]
    assert said["Stimuli"] == ["The stimuli were 1 sound scene. The class was dog."]


def test_a_built_study_carries_its_plan_and_offers_its_preregistration(db, admin_client):
    extra = "between: {visualization: [waveform, none]}\nanalysis:\n  outcome: event_f\n"
    extra += "  contrasts: [compare: {visualization: [waveform, none]}]"
    info = dataset_of(build("[annotate]", extra=extra, open=False)).info
    assert info.plan.outcome == "event_f" and info.synthetic
    assert info.methods["Procedure"][0] == "In order, participants did the main trials."
    page = "/console/studies/pilot/launch/"
    assert f"{page}preregistration.md" in admin_client.get(page).text
    assert info.plan.fingerprint in admin_client.get(f"{page}preregistration.md").text
