"""Box scores, against areas counted cell by cell and SciPy's assignment."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from earmark.analysis.assignment import best_pairs
from earmark.analysis.box_scores import BoxScoring
from earmark.analysis.boxes import Comparison
from earmark.analysis.scores import Scoring
from earmark.report.parts import Study
from earmark.report.sections import boxes, comparisons
from tests.analysis.studies import simulate

SHOWN = (200, 1400)


def box(onset, offset, low=None, high=None, label="a"):
    return {"onset": onset, "offset": offset, "low_hz": low, "high_hz": high, "label": label}


def cells(region, on_time_alone):
    """The cells of 0.1 s by 100 Hz that a region covers within SHOWN."""
    columns = range(round(10 * region["onset"]), round(10 * region["offset"]))
    low, high = SHOWN if on_time_alone or not region["high_hz"] else bands(region)
    rows = [hertz for hertz in range(*SHOWN, 100) if low <= hertz < high]
    return {(column, row) for column in columns for row in rows}


def bands(region):
    return region["low_hz"], region["high_hz"]


def test_scores_agree_with_counted_cells():
    rng = np.random.default_rng(0)

    def anywhere():
        times, band = (np.sort(rng.choice(17, 2, replace=False)) for _ in range(2))
        hertz = (100 * band + 100).tolist() if rng.random() < 0.85 else ()
        return box(*(times / 10), *hertz, label=rng.choice(["a", "a", "b"]))

    hits = 0
    for _ in range(300):
        truth, answer = ([anywhere() for _ in range(rng.integers(1, 9))] for _ in range(2))
        ious = np.zeros((len(truth), len(answer)))
        for row, column in np.ndindex(ious.shape):
            event, region = truth[row], answer[column]
            on_time_alone = not event["high_hz"] or not cells(event, False)
            a, b = cells(event, on_time_alone), cells(region, on_time_alone)
            ious[row, column] = len(a & b) / len(a | b) * (event["label"] == region["label"])
        total, found = (m[linear_sum_assignment(m, True)].sum() for m in (ious, ious >= 0.5))
        ours = Comparison(truth, answer, SHOWN)
        assert ours.overlap == pytest.approx(2 * total / (len(truth) + len(answer)))
        assert ours.hits == found
        hits += found
    assert hits > 50


def test_the_matching_is_the_best_even_where_everything_overlaps():
    rng = np.random.default_rng(1)
    for _ in range(100):
        gains = rng.integers(0, rng.choice([3, 100]), rng.integers(1, 25, 2))
        pairs = best_pairs({at: gains[at] for at in np.ndindex(gains.shape) if gains[at]})
        assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
        assert sum(gains[at] for at in pairs) == gains[linear_sum_assignment(gains, True)].sum()


def test_a_truth_without_bands_is_scored_on_time_and_an_answer_without_gains_nothing():
    drawn = [box(1, 2, 500, 800)]
    assert Comparison([box(1, 2)], drawn, SHOWN).overlap == 1
    assert Comparison([box(1, 2, 0, 8000)], drawn, SHOWN).overlap == 1
    assert Comparison(drawn, [box(1, 2)], SHOWN).overlap == 0.25
    assert Comparison([], [], SHOWN).overlap is None


def with_bands(spread):
    """Each level of `picture` has its own error in frequency, and none in time."""
    data = simulate(between={"picture": list(spread)}, per_cell=8, scenes=5)
    rng, regions = np.random.default_rng(2), data.annotations
    level = regions["participant"].map(data.participants.set_index("participant")["picture"])
    low, high = (
        edge * 2 ** rng.normal(0, level.map(spread).to_numpy(float)) for edge in (1000, 8000)
    )
    return data.replace(
        events=data.events.assign(low_hz=1000, high_hz=8000),
        annotations=regions.assign(low_hz=low, high_hz=high),
    )


def test_the_report_finds_a_planted_error_in_frequency():
    study = Study(with_bands({"sharp": 0.05, "blurred": 0.5}))
    section = boxes.build(study)
    assert section.results["scored_on"] == "time and frequency"
    levels = study.box_scoring.by("picture").set_index("picture")["mean_iou"]
    assert levels["sharp"] > levels["blurred"] + 0.1
    findings = " ".join(comparisons.of_regions(study).findings)
    assert "Box overlap" in findings and "Segment F was higher" not in findings


def test_the_report_says_when_it_scored_on_time_alone():
    data = with_bands({"sharp": 0.05, "blurred": 0.5})
    bare = data.replace(events=data.events.assign(low_hz=np.nan, high_hz=np.nan))
    section = boxes.build(Study(bare))
    assert section.results["scored_on"] == "time alone"
    assert "times alone" in section.methods[0]
    exact = with_bands({"sharp": 0, "blurred": 0})
    assert section.headline == pytest.approx(boxes.build(Study(exact)).headline)
    assert boxes.build(Study(simulate())) is None


def test_a_condition_without_boxes_has_no_box_score():
    trials = BoxScoring(Scoring(with_bands({"boxes": 0.1, "spans": np.nan}))).trials
    assert set(trials["picture"]) == {"boxes"} and len(trials) == 40
