"""A finding carries its caveats, and leaves out nothing that its section found."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from earmark.base import EarmarkError
from earmark.report import build_report
from earmark.report.measures import Measure
from earmark.report.parts import Section, Study
from earmark.report.sections import comparisons, factorial, sample, search
from tests.analysis.studies import simulate
from tests.analysis.test_searches import planted

TWO = {"aid": ["on", "off"]}


def findings(build, data):
    return " ".join(build(Study(data)).findings)


def test_a_fixed_order_is_said_to_be_confounded():
    data = simulate(within=TWO, per_cell=6, scenes=3)
    assert "order" not in findings(comparisons.of_regions, data)
    blocked = data.trials.assign(
        position=data.trials["position"] + 10 * (data.trials["aid"] == "off")
    )
    said = findings(comparisons.of_regions, data.replace(trials=blocked, annotations=None))
    assert "levels of aid in one order (on, off)" in said
    assert "; confounded with order)" in said


def test_a_result_on_one_scene_says_so():
    assert "; for these scenes only)" in findings(
        comparisons.of_regions, simulate(between=TWO, scenes=1)
    )


def test_a_clear_contrast_is_not_called_no_effect():
    section = Section("a", "A")
    term = {"term": "aid", "p": 0.03, "p_holm": 0.09, "scenes_vary": True, "alone": False}
    term["same_as"] = ""
    pair = {"factor": "aid", "a": "x", "b": "y", "estimate": 0.2, "low": 0.1, "high": 0.3}
    pairs = pd.DataFrame([pair | {"p_holm": 0.02}, pair | {"b": "z", "p_holm": 0.5}])
    factorial.findings(section, Measure("segment_f", pairs), pd.DataFrame([term]), pairs, [])
    (said,) = section.findings
    assert "mixed evidence" in said
    assert "“x” scored 0.200 above “y”" in said


def test_factors_that_go_together_or_cannot_be_tested_are_named():
    data = simulate(between={"aid": "ab", "room": "xy", "desk": "pq"}, per_cell=1)
    people = data.participants.assign(room=data.participants["aid"].map({"a": "x", "b": "y"}))
    said = findings(
        comparisons.of_regions, data.replace(participants=people.assign(desk=[*"pppppppq"]))
    )
    assert "; tested alone; cannot be told from room)" in said
    assert "Segment F has too little data for a test of desk." in said


def test_a_score_that_never_varies_is_said_not_to():
    data = simulate(between={"aid": "abc"}, per_cell=3, scenes=2)
    section = comparisons.of_regions(
        Study(data.replace(annotations=data.trials.merge(data.events)))
    )
    assert "Segment F did not vary within any cell, so it has no test." in section.findings
    assert not any("No factor with" in part["reason"] for part in section.results["unsupported"])


def test_a_search_is_compared_on_its_other_factors():
    data = planted()
    rooms = data.participants.assign(room=["quiet"] * 6 + ["loud"] * 6)
    regions = data.annotations.merge(rooms[["participant", "room"]])
    noise = np.random.default_rng(0).lognormal(0, 0.02, len(regions))
    regions["at"] *= np.where(regions.pop("room") == "loud", 1.3, 1) * noise
    info = replace(data.info, between={"room": ["quiet", "loud"]})
    said = findings(
        comparisons.of_searches, data.replace(info, participants=rooms, annotations=regions)
    )
    assert re.search(r"Time to 80% depended on room .*: “loud” took 1\.[34]\d times", said)
    assert "depended on interface" not in said


def test_lopsided_exclusions_are_found():
    data = simulate(between=TWO, per_cell=12, scenes=1)
    thinned = data.exclude(data.people["participant"][:8], "test")
    assert "Exclusion depended on aid" in findings(sample.build, thinned)


def test_a_difference_in_the_share_found_is_found():
    data = planted()
    regions = data.annotations
    said = findings(search.build, data.replace(annotations=regions[regions["at"] < 400]))
    assert "People found more targets with “interactive” than “manual”" in said


def test_an_announced_interaction_has_a_figure_at_both_widths(tmp_path):
    data = simulate(between=TWO, within={"speed": ["slow", "fast"]}, per_cell=8, scenes=4)
    both = (data.analysed["aid"] == "on") & (data.analysed["speed"] == "fast")
    trials = data.trials.assign(seconds=data.trials["seconds"] * np.where(both, 2, 1))
    results = build_report(
        data.replace(trials=trials, annotations=None, events=None), tmp_path, one_column=True
    )
    assert "Time on task showed an interaction for aid × speed" in " ".join(results["findings"])
    means = pd.DataFrame(results["comparisons"]["interaction_log_seconds_1"])
    gaps = means.pivot_table("estimate", "aid", "speed").eval("fast - slow")
    assert dict(gaps) == pytest.approx({"on": np.log(2), "off": 0}, abs=0.15)
    for ending, inches in (("", 7), ("-column", 3.3)):
        pdf = (tmp_path / f"figures/interaction_log_seconds_1{ending}.pdf").read_bytes()
        assert float(re.search(rb"MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(72 * inches)


def test_planted_learning_is_found():
    data = simulate(per_cell=20, scenes=10)
    assert "a trial" not in findings(comparisons.of_regions, data)
    quicker = data.trials.assign(seconds=data.trials["seconds"] * 0.9 ** data.trials["position"])
    said = findings(comparisons.of_regions, data.replace(trials=quicker))
    assert float(re.search(r"Time on task fell by (\S+)% a trial", said)[1]) == pytest.approx(
        10, abs=1.5
    )


def test_an_analysts_own_measure_is_compared(tmp_path, quick_figures):
    data = simulate(between=TWO, per_cell=10, scenes=10, effects={("aid", "on"): 2})
    measures = {"regions_marked": lambda trials: trials["event_given"]}
    results = build_report(data, tmp_path, measures=measures)
    assert any(said.startswith("Regions marked depended on aid") for said in results["findings"])
    assert results["comparisons"]["contrasts_regions_marked"][0]["low"] > 0


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [("seconds", 1, "cannot be named"), ("x", [1, 2], "each of 48 trials"), ("x", 1, "no trial")],
)
def test_a_measure_that_does_not_fit_is_refused(name, values, message):
    with pytest.raises(EarmarkError, match=message):
        comparisons.of_regions(Study(simulate(), measures={name: lambda trials: values}))
