"""The command on the 5,400 real trials, against figures computed independently of Earmark."""

import json

import pytest

from tests.conftest import run_earmark


@pytest.fixture(scope="module")
def results(seeing_sound_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    run_earmark("report", seeing_sound_data, "--out", out)
    return json.loads((out / "results.json").read_text())


def column(rows, key, value):
    return {row[key]: row[value] for row in rows}


def test_headline(results):
    exact = {
        "participants": 540, "trials": 5400, "annotations": 15823, "segment_precision": 0.908,
        "segment_recall": 0.832, "segment_f": 0.868, "event_f": 0.660, "matched_share": 0.874,
        "not_sure_share": 0.044, "near_share": 0.632, "proximity_alpha": 0.341,
    }  # fmt: skip
    assert {key: round(results["headline"][key], 3) for key in exact} == exact
    assert results["headline"]["proximity_ap"] == pytest.approx(0.87, abs=0.005)
    assert results["headline"]["loudness_recall_rho"] == pytest.approx(0.38, abs=0.01)


def test_proximity(results):
    section = results["proximity"]
    losses = [row["loss"] for row in section["drop_one"]][1:]
    assert losses == pytest.approx([0.038, 0.047, 0, 0, 0, 0.032], abs=0.002)
    tests = section["proximity_tests"]
    assert [test["p_paper"] for test in tests] == pytest.approx([0.03, 0, 0.72], abs=0.005)
    assert tests[0]["p_by_person"] == pytest.approx(0.33, abs=0.005)
    assert section["alpha_between_levels"][0]["alpha"] == pytest.approx(0.91, abs=0.005)


def test_loudness(results):
    section = results["loudness"]
    rhos = [row["rho"] for row in section["correlations"]][1:]
    assert rhos == pytest.approx([-0.11, 0.20, -0.17], abs=0.005)
    assert [round(row["slope"], 3) for row in section["slopes_by_polyphony"]] == [0, 0.007, 0.012]
    assert section["equal_slopes_by_polyphony"]["p_paper"] == pytest.approx(0.18, abs=0.005)
    assert section["equal_slopes_by_class"]["p_paper"] == pytest.approx(0.007, abs=0.002)
    slopes = column(section["slopes_by_class"], "label", "slope")
    assert sorted(slopes, key=slopes.get)[-2:] == ["gun_shooting", "engine_idling"]


def test_conditions_and_votes(results):
    aids = results["quality"]["by_level"][:3]
    assert {r["level"]: (round(r["segment_f"], 3), round(r["median_seconds"])) for r in aids} == {
        "none": (0.853, 121), "waveform": (0.871, 96), "spectrogram": (0.881, 84),
    }  # fmt: skip
    curve = column(results["next_study"]["vote_curve"], "annotators", "f")
    expected = [0.91, 0.92, 0.935, 0.94, 0.944]
    assert [curve[k] for k in (3, 5, 10, 16, 30)] == pytest.approx(expected, abs=0.002)
