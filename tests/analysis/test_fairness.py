"""Data on which a plain analysis says more than it should, or the wrong thing."""

from dataclasses import replace
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from earmark.analysis import StudyInfo, agreement, comparisons, learning, outcomes, searches, votes
from earmark.analysis.ranks import rank_sum, signed_rank
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import Unsupported

from .studies import LABELS, simulate
from .test_scores import one_scene

TWO = {"aid": ["on", "off"]}


def test_the_vote_curve_keeps_cells_that_are_short_of_people():
    data = simulate(between={"aid": ["a", "b", "c"]}, per_cell=5, effects={("aid", "a"): -2})
    whole, short = (votes.vote_curve(d) for d in (data, data.exclude(["p000"], "test")))
    assert list(short["f"]) == pytest.approx(list(whole["f"]), abs=0.02)


def test_one_sound_does_not_become_two_labels():
    one = [(1, 2, "dog"), (5, 6, "horn")], [(1.1, 2, "owl")]
    assert list(votes.consensus(one_scene([], *one))["label"]) == ["horn"]
    two = [(1, 2, "dog"), (1.1, 2, "owl")], []
    assert list(votes.consensus(one_scene([], *two))["label"]) == ["dog", "owl"]


def test_rank_tests_are_exact_with_zeros_and_ties():
    assert signed_rank([1] * 4 + [0] * 10, 0)["p"] == pytest.approx(0.125)
    assert signed_rank([1] * 11 + [-1] * 3, 0)["p"] == pytest.approx(stats.binomtest(3, 14).pvalue)
    values = np.array([1, 1, 2, 3, 2, 3, 3, 4, 4, 5])
    sums = np.array([sum(chosen) for chosen in combinations(stats.rankdata(values), 4)])
    expected = np.mean(np.abs(sums - 22) >= abs(sums[0] - 22))
    assert rank_sum(values[:4], values[4:])["p"] == pytest.approx(expected)


def test_a_rank_interval_never_contradicts_its_test():
    rng = np.random.default_rng(0)
    for size in rng.integers(3, 16, 150):
        a, b = rng.integers(2, 6, size), rng.integers(1, 5, size)
        for test in (signed_rank(a, b), rank_sum(a, b)):
            assert (test["low"] > 0 or test["high"] < 0) == (test["p"] < 0.05)


def test_the_crossover_test_sees_through_tasks_of_unequal_length():
    rng, found = np.random.default_rng(0), []
    person, interface = np.indices((20, 2)).reshape(2, -1)
    task = (person + interface) % 2
    for effect in [0.25] * 20 + [0] * 40:
        logs = 4 + rng.normal(0, 0.3, 20)[person] + 0.7 * task + rng.normal(0, 0.15, 40)
        scores = pd.DataFrame({"participant": person, "interface": np.array(["a", "b"])[interface]})
        scores = scores.assign(
            stimulus=task, target="knock", seconds=900, recall=1.0, times=[[]] * 40,
            time_to_80=np.exp(logs + effect * interface),
        )  # fmt: skip
        test = searches.compare(scores, ["a", "b"], paired=True).iloc[0]
        found.append(
            [test["p"] < 0.05 and (test["effect"] < 0 or not effect), test["p_paper"] < 0.05]
        )
    crossover, plain = np.mean(found[:20], axis=0)
    assert crossover >= 0.9 > 0.3 > plain
    assert np.mean(found[20:], axis=0)[0] <= 0.125


def timed(rng, limit):
    """The time with the aid off is 2.18 times that with it on, until the limit cuts it short."""
    person, scene = np.indices((40, 8)).reshape(2, -1)
    logs = 3.6 + np.log(2.18) * (person % 2) + rng.normal(0, 0.2, 40)[person]
    logs += rng.normal(0, 0.4, len(logs))
    trials = pd.DataFrame({"participant": person, "stimulus": scene}).astype(str)
    return trials.assign(
        aid=np.array(TWO["aid"])[person % 2],
        log_seconds=np.minimum(logs, np.log(limit)),
        timed_out=logs > np.log(limit),
    )


def test_timed_out_trials_are_censored():
    rng, info = np.random.default_rng(0), StudyInfo("timed", between=TWO)
    gaps = pd.concat(comparisons.contrasts(timed(rng, 60), "log_seconds", info) for _ in range(30))
    assert np.exp(-gaps["estimate"].mean()) == pytest.approx(2.18, abs=0.12)
    assert ((gaps["low"] < -np.log(2.18)) & (-np.log(2.18) < gaps["high"])).mean() >= 0.85
    with pytest.raises(Unsupported, match="timed out"):
        comparisons.contrasts(timed(rng, 15), "log_seconds", info)


def test_a_slip_on_an_empty_scene_is_a_false_alarm_and_no_f_of_zero():
    data = simulate(between=TWO, scenes=8)
    events = data.events[data.events["stimulus"] < "s004"]
    answers = data.trials.merge(events)
    slips = data.analysed.query("aid == 'off' and stimulus >= 's004'")
    regions = pd.concat([answers, slips.assign(onset=1, offset=1.2, label="dog")])
    data = data.replace(
        replace(data.info, has_truth=True),
        events=events,
        annotations=regions.filter(list(data.annotations)),
    )
    trials = Scoring(data).trials
    assert set(outcomes.measured(trials, "segment_f")["segment_f"]) == {1}
    alarms = outcomes.measured(trials, "false_alarm_share").groupby("aid")["false_alarm_share"]
    assert dict(alarms.mean()) == pytest.approx({"on": 0, "off": 0.02})
    assert comparisons.rank_tests(trials, "segment_f", data.info).at[0, "difference"] == 0


def test_alpha_ignores_unused_labels_and_is_given_by_class():
    data = simulate(per_cell=4, scenes=3)
    padded = data.replace(replace(data.info, labels=[*LABELS, *"abcdefgh"]))
    pd.testing.assert_frame_equal(*map(agreement.event_agreement, (data, padded)))
    rolls = np.zeros((4, 3, 100))
    for r in data.annotations.query("label == 'dog'").itertuples():
        span = slice(int(r.onset * 10), int(np.ceil(r.offset * 10)))
        rolls[int(r.participant[1:]), int(r.stimulus[1:]), span] = 1
    by_class = agreement.class_agreement(padded).set_index("label")["alpha"]
    assert set(by_class.index) == set(data.annotations["label"])
    assert by_class["dog"] == pytest.approx(krippendorff.alpha(rolls.reshape(4, -1)))


def test_the_trend_is_least_squares_and_holds_its_level():
    rng, info, rejected = np.random.default_rng(0), StudyInfo("trend"), []
    person, position = np.indices((16, 8)).reshape(2, -1)
    for _ in range(100):
        scene = rng.permuted(np.tile(np.arange(24), (16, 1)), axis=1)[:, :8].ravel()
        pace = rng.normal(0, 0.1, 16)[person] * position
        y = rng.normal(size=16)[person] + rng.normal(size=24)[scene] + pace + rng.normal(size=128)
        trials = pd.DataFrame(
            {"participant": person, "stimulus": scene, "position": position, "y": y}
        )
        found = learning.trend(trials, "y", info)
        rejected.append(found["p"] < 0.05)
    assert np.mean(rejected) <= 0.08
    fit = smf.ols("y ~ position + C(participant) + C(stimulus)", trials).fit()
    assert found["slope"] == pytest.approx(fit.params["position"])
    with pytest.raises(Unsupported, match="does not vary"):
        learning.trend(trials.assign(stimulus=position), "y", info)
