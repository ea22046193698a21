"""The R script beside the tables finds the report's own F, degrees of freedom and p."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from earmark.analysis.plan import AnalysisPlan, Contrast, Covariate
from earmark.report import build_report
from earmark.report.sections import comparisons, plan
from tests.analysis.studies import simulate

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lmerTest")

CODE = '`); stop("ran")\n# 犬\\'


@pytest.fixture(autouse=True)
def comparisons_only(monkeypatch, quick_figures):
    monkeypatch.setattr("earmark.report.build.builders", lambda data: [comparisons.of_regions])


def from_r(out, table):
    done = subprocess.run(["Rscript", "models.R"], cwd=out / "tables", capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return pd.read_csv(out / f"tables/models/lme4-{table}.csv")


def repeated(data, out, names=None):
    """The report's tests, once R has matched each. `names` has R's name for a factor."""
    results = build_report(data, out)["comparisons"]
    theirs = from_r(out, "tests")
    theirs["outcome"] = theirs["model"].str.split("-").str[0]
    ours = pd.concat(pd.DataFrame(results[key]) for key in results if key.startswith("factorial_"))
    in_r = [":".join((names or {}).get(n, n) for n in term.split(" × ")) for term in ours["term"]]
    both = ours.assign(term=in_r).merge(theirs, "outer", ["outcome", "term"], suffixes=("", "_r"))
    for column, slack in (("F", 1e-3), ("df1", 0), ("df2", 0), ("p", 1e-4)):
        assert list(both[column]) == pytest.approx(list(both[f"{column}_r"]), 5e-3, slack), column
    return ours


def test_an_unbalanced_design_with_timed_out_trials_and_awkward_names(tmp_path):
    between = {CODE: ["NA", "=1+1", 'a\\"b, é'], "if": ["1", "01"]}
    data = simulate(
        between=between,
        within={"speed": ["a:b", "a"]},
        stimulus_factors=["if"],
        per_cell=4,
        scenes=4,
    )
    trials = data.trials.assign(timed_out=data.trials["seconds"] > 75)
    trials["seconds"] = trials["seconds"].clip(upper=75)
    data = data.replace(trials=trials).exclude(["p000", "p005"], "left early")
    tests = repeated(data, tmp_path, {CODE: "Column3", "if": "Column4"})
    assert len(tests) == 7 * tests["outcome"].nunique() and "log_seconds" in set(tests["outcome"])
    assert "犬" not in (tmp_path / "tables/models.R").read_text("utf-8")


def test_factors_tested_alone_and_a_model_with_no_random_term(tmp_path):
    data = simulate(between={"aid": ["on", "off"], "room": ["a", "b", "c"]}, per_cell=4, scenes=1)
    data = data.exclude(["p000", "p001", "p002"], "left early")
    tests = repeated(data, tmp_path)
    assert tests["alone"].all() and set(tests["term"]) == {"aid", "room"}
    assert "(1 |" not in (tmp_path / "tables/models.R").read_text("utf-8")


def test_planned_contrasts_with_covariates(tmp_path, monkeypatch):
    monkeypatch.setattr("earmark.report.build.builders", lambda data: [plan.build])
    data = simulate(between={"Cell": ["z", "x", "y"]}, within={"aid": ["on", "off"]}, per_cell=5)
    people = data.people[["participant"]]
    ages = people.assign(question="age", value=np.arange(15) ** 2 % 23).iloc[1:]
    hands = people.assign(question="hand", value=["left", "NA", CODE, "left", "left"] * 3)
    contrasts = [
        Contrast({"Cell": [["x"], ["y", "z"]]}),
        Contrast({"aid": [["on"], ["off"]]}, at={"Cell": ["y"]}),
    ]
    covariates = [Covariate("age"), Covariate("hand", categories=True)]
    planned = AnalysisPlan("annotate", "event_f", "event F", contrasts, covariates=covariates)
    data = data.replace(replace(data.info, plan=planned), answers=pd.concat([ages, hands]))
    results = build_report(data, tmp_path)["plan"]
    ours, theirs = pd.DataFrame(results["plan_contrasts"]), from_r(tmp_path, "contrasts")
    assert len(results["plan_covariates"]) == 3
    for column in ("contrast", "estimate", "se", "df", "p"):
        assert list(ours[column]) == pytest.approx(list(theirs[column]), 5e-3), column


def test_a_study_with_no_model_has_no_script(tmp_path):
    build_report(simulate(per_cell=2, scenes=2), tmp_path)
    assert not list(tmp_path.glob("tables/models*"))
    assert "models.R" not in (tmp_path / "report.html").read_text("utf-8")
