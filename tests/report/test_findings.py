"""A finding carries its caveats, and leaves out nothing that its section found."""

import pandas as pd

from earmark.report.parts import Section, Study
from earmark.report.sections import comparisons, sample, search
from tests.analysis.studies import simulate
from tests.finder.test_analysis import planted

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
    pair = {"factor": "aid", "a": "x", "b": "y", "estimate": 0.2, "low": 0.1, "high": 0.3}
    pairs = pd.DataFrame([pair | {"p_holm": 0.02}])
    comparisons._findings(section, "segment_f", pd.DataFrame([term]), pairs, orders=[])
    (said,) = section.findings
    assert "mixed evidence" in said
    assert "“x” scored 0.200 above “y”" in said


def test_lopsided_exclusions_are_found():
    data = simulate(between=TWO, per_cell=12, scenes=1)
    thinned = data.exclude(data.people["participant"][:8], "test")
    assert "Exclusion depended on aid" in findings(sample.build, thinned)


def test_a_difference_in_the_share_found_is_found():
    data = planted()
    regions = data.annotations
    said = findings(search.build, data.replace(annotations=regions[regions["at"] < 400]))
    assert "People found more targets with “interactive” than “manual”" in said
