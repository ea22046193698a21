"""Planting errors in the truth, and telling whether they survived."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from earmark.analysis.prelabel_errors import error_of, overlap, survived
from earmark.analysis.prelabels import difference_of, share_of
from earmark.tasks.annotate.prelabels.planting import Scene, plant, shortfalls
from earmark.tasks.annotate.prelabels.settings import Prelabels


def span(onset, offset, label="dog", **more):
    return {"onset": onset, "offset": offset, "label": label} | more


def drawn_scenes(seed, digits):
    rng, scenes = random.Random(seed), {}
    for number in range(10):
        onsets = [round(rng.uniform(0, 8), digits) for _ in range(4)]
        ends = [round(onset + rng.uniform(0.2, 2), digits) for onset in onsets]
        truth = [span(*times, rng.choice("abc")) for times in zip(onsets, ends, strict=True)]
        scenes[f"s{number}"] = Scene(10, truth)
    return scenes


def errors_in(sets):
    return {
        (key, e["error"], e["onset"], e["true_onset"]) for key in sets for e in sets[key].errors
    }


@pytest.mark.parametrize("seed", range(12))
def test_exactly_the_errors_asked_for_are_planted_and_nothing_gives_them_away(seed):
    digits = 1 + seed % 3
    scenes, poor = drawn_scenes(seed, digits), Prelabels(misses=0.25, shifts=0.3, false_alarms=0.2)
    sets = plant(scenes, poor, str(seed))
    kinds = Counter(error["error"] for own in sets.values() for error in own.errors)
    assert kinds == {"miss": 10, "shift": 12, "false_alarm": 8}
    assert shortfalls(sets.values(), poor) == []
    assert sets == plant(scenes, poor, str(seed)) != plant(scenes, poor, "another seed")
    good = Prelabels(misses=0.1, shifts=0.1, false_alarms=0.1)
    assert errors_in(plant(scenes, good, str(seed))) < errors_in(sets)
    for key, own in sets.items():
        truth, errors = scenes[key].truth, {e["prelabel"]: e for e in own.errors}
        assert [r["prelabel"] for r in own.regions] == list(range(1, len(own.regions) + 1))
        assert own.regions == sorted(own.regions, key=lambda region: region["onset"])
        for region in own.regions:
            onset, offset, error = region["onset"], region["offset"], errors.get(region["prelabel"])
            assert 0 <= onset == round(onset, digits) < offset == round(offset, digits) <= 10
            if not error:
                assert span(onset, offset, region["label"]) in truth
            elif error["error"] == "shift":
                assert abs(onset - error["true_onset"]) == pytest.approx(0.5)
            else:
                assert all(overlap(region, event) < 0 for event in truth)
        untouched = [region | {"provenance": "kept"} for region in own.regions]
        redrawn = [event | {"provenance": "new"} for event in truth]
        assert all(survived(error, untouched, truth) for error in own.errors)
        assert not any(survived(error, redrawn, truth) for error in own.errors)


def test_errors_that_do_not_fit_are_reported():
    settings = Prelabels(false_alarms=2, misses=0.1)
    sets = plant({"full": Scene(1, [span(0, 1)])}, settings, "0")
    assert [
        "0 misses" in note or "0 false alarms" in note
        for note in shortfalls(sets.values(), settings)
    ] == [True, True]


TRUE = span(2, 3)
MISS = error_of("miss", None, TRUE)
SHIFT = error_of("shift", span(2.5, 3.5, prelabel=1), TRUE)
ALARM = error_of("false_alarm", span(6, 7, prelabel=1), None)
HEIR, NEW = {"prelabel": 1, "provenance": "changed"}, {"provenance": "new"}


@pytest.mark.parametrize(
    ("error", "regions", "expected"),
    [
        (MISS, [], True),
        (MISS, [span(2.2, 3.4, **NEW)], False),
        (MISS, [span(2, 3, "owl", **NEW)], True),
        (MISS, [span(2.9, 4.4, **HEIR)], True),  # it is the neighbour's
        (SHIFT, [span(2.4, 3.4, **HEIR)], True),
        (SHIFT, [span(2.1, 3.2, **HEIR)], False),
        (SHIFT, [], False),
        (SHIFT, [span(2.5, 3.45, **NEW)], True),
        (ALARM, [span(6, 7, "owl", **HEIR)], True),
        (ALARM, [span(2, 3, **HEIR)], False),
        (ALARM, [span(6.5, 8, **NEW)], True),
        (ALARM, [span(8, 9, **NEW)], False),
    ],
)
def test_an_error_is_judged_by_the_final_answer(error, regions, expected):
    assert survived(error, regions, [TRUE, span(3.1, 4.5)]) is expected


def clustered(rng, scenes, first, people=15):
    """People and scenes both differ, about a share of one half."""
    person, scene = np.indices((people, len(scenes), 2))[:2].reshape(2, -1)
    odds = rng.normal(0, 0.8, people)[person] + scenes[scene]
    outcome = rng.random(len(odds)) < expit(odds)
    return pd.DataFrame({"participant": first + person, "stimulus": scene, "survived": outcome})


def test_intervals_and_tests_allow_for_people_and_scenes():
    rng, covered, alarms = np.random.default_rng(0), 0, 0
    for _ in range(200):
        scenes = rng.normal(0, 0.8, 10)
        helped, unaided = clustered(rng, scenes, 0), clustered(rng, scenes, 100)
        share = share_of(helped)
        covered += share["low"] <= 0.5 <= share["high"]
        alarms += difference_of(helped, unaided)["p"] < 0.05
    assert 185 <= covered <= 199 and alarms <= 14


def test_with_many_clusters_the_interval_is_statsmodels():
    rng = np.random.default_rng(1)
    rows = clustered(rng, rng.normal(0, 0.8, 80), 0, people=80)
    groups = {"groups": rows[["participant", "stimulus"]].to_numpy()}
    fit = smf.ols("survived ~ 1", rows.astype(float)).fit(cov_type="cluster", cov_kwds=groups)
    share = share_of(rows)
    assert [share["low"], share["high"]] == pytest.approx(list(fit.conf_int().iloc[0]), abs=0.002)
