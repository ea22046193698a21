"""A task from another package reaches the report through its entry point."""

import json

import numpy as np
import pandas as pd
import pytest

from earmark.analysis import Dataset, StudyInfo, write_export
from earmark.base import EarmarkError
from earmark.report import build_report, sections
from earmark.report.parts import Section
from tests.conftest import run_earmark

PLUGIN = """
from types import SimpleNamespace

from earmark.report.parts import Section
from earmark.tasks.base import TaskType


def build(study):
    counts = study.data.main_trials("tally").merge(study.data.extra["counts"])
    section = Section("tallies", "Tallies")
    section.table("mean_counts", counts.groupby("aid", as_index=False)["count"].mean(), "Counts.")
    return section


class Tally(TaskType):
    settings = SimpleNamespace(kind="tally")

    def report_sections(self):
        return [build]
"""


@pytest.fixture(scope="module")
def tallies():
    """Simulated people who count better with the aid, and mark no region."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(20)], "aid": ["on", "off"] * 10})
    trials = people.merge(pd.DataFrame({"stimulus": list("abcdef"), "position": range(6)}), "cross")
    helped = trials.pop("aid") == "on"
    counts = trials.assign(count=np.where(helped, 4, 3))
    trials = trials.assign(
        task_type="tally",
        score=rng.normal(0.5 + 0.2 * helped, 0.05),
        seconds=rng.lognormal(3, 0.2, len(trials)),
    )
    info = StudyInfo("tallies", between={"aid": ["on", "off"]}, simulated=True)
    return Dataset(info, participants=people, trials=trials, extra={"counts": counts})


def test_an_installed_task_adds_its_sections_from_an_export(tallies, tmp_path, monkeypatch):
    (tmp_path / "tally.py").write_text(PLUGIN)
    (about := tmp_path / "tally-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tally\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[earmark.tasks]\ntally = tally:Tally\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    write_export(tallies, tmp_path / "export", "csv")
    run_earmark("report", tmp_path / "export", "--out", tmp_path / "out")
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert list(results)[5:] == ["sample", "tallies", "comparisons", "methods"]
    assert [row["count"] for row in results["tallies"]["mean_counts"]] == [3, 4]
    (gap,) = results["comparisons"]["contrasts_score"]
    assert gap["low"] < 0.2 < gap["high"]
    assert results["findings"][0] == "20 people completed the study and answered 120 trials."
    assert results["findings"][1].startswith("Score depended on aid")
    assert results["findings"][2].startswith("Time on task showed no clear effect")


def test_without_the_task_the_report_says_what_is_missing(tallies, tmp_path, quick_figures):
    results = build_report(tallies, tmp_path)
    assert "“tally” is not installed" in results["findings"][1]
    assert results["comparisons"]["factorial_score"][0]["p"] < 0.001


@pytest.mark.parametrize(
    ("id", "table", "message"),
    [("sample", "t", "already has a part"), ("x", "flow", "cannot write"), ("x", "../t", "cannot")],
)
def test_a_section_overwrites_no_other(tallies, tmp_path, monkeypatch, id, table, message):
    section = Section(id, "Mine")
    section.table(table, tallies.people, "People.")
    monkeypatch.setattr(sections, "SECTIONS", [sections.SECTIONS[0], lambda study: section])
    with pytest.raises(EarmarkError, match=message):
        build_report(tallies, tmp_path)
