"""With no effect the default tests reject at about 5%, and a planted effect is found."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark.analysis import StudyInfo, comparisons, loudness, power
from earmark.analysis.crossed import CrossedModel
from earmark.analysis.scores import Scoring

from .studies import simulate

# Whether the people, and the scenes, are the same at every level.
DESIGNS = {
    "between, shared scenes": (False, True),
    "between, own scenes": (False, False),
    "within, shared scenes": (True, True),
    "within, own scenes": (True, False),
}


def null_trials(rng, same_people, same_scenes, people=12, scenes=8, levels=3):
    """Skewed scores with no effect; people and scenes differ, also in how a level suits them."""
    level, person, scene = np.indices((levels, people, scenes)).reshape(3, -1)
    y = rng.normal(0, 0.4, (levels, people))[level, person] + rng.normal(size=len(level))
    y += rng.normal(0, 0.3, (levels, scenes))[level, scene]
    person, scene = (
        person + people * level * (not same_people),
        scene + scenes * level * (not same_scenes),
    )
    y += rng.normal(0, 0.7, levels * people)[person] + rng.normal(0, 0.7, levels * scenes)[scene]
    kept = rng.random(len(y)) < 0.9
    return 1 / (1 + np.exp(-1 - y[kept])), person[kept], scene[kept], level[kept]


@pytest.mark.parametrize("design", DESIGNS)
def test_the_crossed_model_rejects_at_about_five_percent(design):
    rng, rejected = np.random.default_rng(1), []
    for _ in range(200):
        model = CrossedModel(*null_trials(rng, *DESIGNS[design]), {"f": ["a", "b", "c"]})
        rejected.append([model.test("f")["p"] < 0.05, model.pairs("f")[0]["p"] < 0.05])
    assert np.mean(rejected, axis=0) == pytest.approx(0.05, abs=0.035)


def test_rank_tests_hold_their_level_where_a_test_over_people_does_not():
    rng, rejected = np.random.default_rng(1), []
    info = StudyInfo("null", between={"f": ["0", "1"]}, stimulus_factors=["f"])
    for _ in range(300):
        columns = null_trials(rng, False, False, levels=2)
        table = pd.DataFrame(dict(zip(["y", "participant", "stimulus", "f"], columns, strict=True)))
        means = table.groupby(["f", "participant"])["y"].mean()
        ours = comparisons.rank_tests(table.astype({"f": str}), "y", info).at[0, "p"]
        rejected.append([ours < 0.05, stats.mannwhitneyu(means[0], means[1]).pvalue < 0.05])
    ours, naive = np.mean(rejected, axis=0)
    assert ours == pytest.approx(0.05, abs=0.03)
    assert naive > 0.12


def test_loudness_tests_hold_their_level_when_scenes_differ():
    rng, rejected = np.random.default_rng(1), []
    scene = np.repeat(np.arange(40), 3)
    for _ in range(200):
        level, recall = (rng.normal(size=40)[scene] + rng.normal(size=120) for _ in range(2))
        events = pd.DataFrame(
            {"stimulus": scene, "eslr_l": level, "recall": recall, "group": scene % 3}
        )
        events = events.assign(precision=np.nan, onset_deviation=np.nan, offset_deviation=np.nan)
        tests = [loudness.correlations(events).iloc[0], loudness.equal_slopes(events, "group")]
        rejected.append([[test["p"] < 0.05, test["p_paper"] < 0.05] for test in tests])
    ours, papers = np.mean(rejected, axis=0).T
    assert ours == pytest.approx(0.05, abs=0.035)
    assert (papers > ours).all()


def test_a_planted_effect_is_recovered_on_its_own_factor():
    data = simulate(
        between={"aid": ["on", "off"], "room": ["a", "b"]}, within={"speed": ["slow", "fast"]},
        stimulus_factors=["room"], per_cell=20, scenes=10, effects={("aid", "on"): 1},
    )  # fmt: skip
    trials = Scoring(data).trials
    terms = comparisons.factorial(trials, "segment_f", data.info)
    assert list(terms["p_holm"][:3] < 0.05) == [True, False, False]
    slower = trials.assign(log_seconds=trials["log_seconds"] + 0.2 * (trials["speed"] == "slow"))
    gap = comparisons.contrasts(slower, "log_seconds", data.info).iloc[-1]
    assert 0.15 < gap["low"] < 0.2 < gap["high"] < 0.25
    assert loudness.correlations(loudness.event_quality(data)).at[0, "low"] > 0


def test_power_is_the_t_tests_where_that_applies():
    data = simulate(between={"aid": ["on", "off"]}, per_cell=60, scenes=1)
    sd = data.analysed.groupby("aid")["log_seconds"].var().mean() ** 0.5

    def curve(difference):
        sizes = [10, 26, 60]
        return power.power_curve(
            data.analysed, "log_seconds", data.info, sizes=sizes, difference=difference
        )

    # The textbook power of a two-sample t test at d = 0.8.
    assert list(curve(0.8 * sd)["power"]) == pytest.approx([0.395, 0.807, 0.991], abs=0.05)
    assert power.people_needed(curve(0.8 * sd), 0.7) == {"aid": 26}
    assert list(curve(0)["power"]) == pytest.approx([0.05] * 3, abs=0.03)


def test_a_pilots_power_is_near_that_of_fresh_studies():
    info = StudyInfo("pilot", between={"f": ["0", "1"]})
    rng = np.random.default_rng(2)

    def study(people):
        y, person, scene, level = null_trials(rng, False, True, people, scenes=12, levels=2)
        return y + 0.08 * level, person, scene, level

    actual = [CrossedModel(*study(40), info.between).test("f")["p"] < 0.05 for _ in range(200)]
    predicted = []
    for _ in range(20):
        columns = zip(["y", "participant", "stimulus", "f"], study(10), strict=True)
        pilot = pd.DataFrame(dict(columns)).astype({"f": str})
        curve = power.power_curve(pilot, "y", info, sizes=[40], difference=0.08)
        predicted.append(curve.at[0, "power"])
    assert np.mean(predicted) == pytest.approx(np.mean(actual), abs=0.1)


def test_whole_studies_with_no_effect_reject_at_about_five_percent():
    rejected = []
    for seed in range(200):
        factors = {"aid": ["on", "off"], "room": ["a", "b"]}
        data = simulate(seed, between=factors, stimulus_factors=["room"], per_cell=6, scenes=6)
        terms = comparisons.factorial(Scoring(data).trials, "segment_f", data.info)
        rejected.append(terms["p"] < 0.05)
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.025)
