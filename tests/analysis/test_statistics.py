"""Each statistic against an independent implementation or a published example."""

from itertools import product

import krippendorff
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from statsmodels.stats.anova import AnovaRM

from earmark.analysis import agreement, comparisons, loudness, proximity, sample
from earmark.analysis.questionnaires import rating_summary
from earmark.analysis.ranks import rank_sum, signed_rank
from earmark.analysis.regression import average_precision, jackknife_covariance
from earmark.analysis.scores import Scoring
from earmark.analysis.stats import Unsupported, holm

from .studies import LABELS, simulate

N = np.nan
# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, twelve units.
TEXTBOOK = np.array([
    [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
    [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
]).T  # fmt: skip


@pytest.fixture(scope="module")
def data():
    return simulate(between={"aid": ["a", "b", "c"]}, per_cell=10, scenes=12)


def test_alpha_of_the_textbook_example():
    counts = (TEXTBOOK[..., None] == np.arange(1, 6)).sum(axis=1)
    totals = agreement._coincidences(np.array(counts, dtype=float)).sum(axis=0)
    assert agreement._alpha(totals) == pytest.approx(0.743, abs=5e-4)
    assert agreement.interval_alpha(TEXTBOOK) == pytest.approx(0.849, abs=5e-4)


def test_event_alpha_is_alpha_over_every_segment():
    data = simulate(per_cell=4, scenes=3)
    rolls = np.zeros((4, 3, len(LABELS), 100))
    for r in data.annotations.itertuples():
        span = slice(int(r.onset * 10), int(np.ceil(r.offset * 10)))
        rolls[int(r.participant[1:]), int(r.stimulus[1:]), LABELS.index(r.label), span] = 1
    rolls = rolls[:, :, rolls.any(axis=(0, 1, 3))]
    rolls, ours = rolls.reshape(4, -1), agreement.event_agreement(data).iloc[0]
    assert ours["alpha"] == pytest.approx(krippendorff.alpha(rolls, level_of_measurement="nominal"))
    same = [(rolls[i] == rolls[j]).mean() for i in range(4) for j in range(i)]
    assert ours["raw_agreement"] == pytest.approx(np.mean(same))
    assert ours["low"] <= ours["alpha"] <= ours["high"]


def test_agreement_needs_no_truth(data):
    blind = data.replace(events=pd.DataFrame())
    for measure in (agreement.event_agreement, agreement.proximity_agreement):
        pd.testing.assert_frame_equal(measure(blind), measure(data))


def exact_signed_rank(differences):
    signed = differences[differences != 0]
    ranks = stats.rankdata(np.abs(signed))
    flipped = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    return np.mean(np.abs(flipped) >= abs(np.sign(signed) @ ranks))


def test_holm():
    assert holm([0.04, N, 0.01, 0.03]) == pytest.approx([0.06, N, 0.03, 0.06], nan_ok=True)


def test_signed_rank_states_ties_and_zeros():
    a, b = [0.3, 0.4, 0.9, 0.5, 0.2, 0.8, N], [0.1, 0.2, 0.1, 0.5, 0.3, 0.2, 1]
    ours = signed_rank(a, b)
    assert (ours["n"], ours["zeros"], ours["ties"]) == (6, 1, 2)
    assert ours["p"] == pytest.approx(stats.wilcoxon([2, 2, 8, 0, -1, 6]).pvalue)
    assert ours["effect"] == pytest.approx((14 - 1) / 15)
    assert np.isnan(signed_rank([1, 2], [1, 2])["p"])


def test_rank_intervals_cover_the_true_effect():
    rng, covered = np.random.default_rng(0), []
    paired, apart = 2 * stats.norm.cdf(0.5 * 2**0.5) - 1, 2 * stats.norm.cdf(0.5 / 2**0.5) - 1
    for _ in range(300):
        a, b = rng.normal(0.5, 1, 25), rng.normal(0, 1, 25)
        tests = ((signed_rank(a, 0), paired), (rank_sum(a, b), apart))
        covered.append([test["low"] <= truth <= test["high"] for test, truth in tests])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_rank_tests_are_scipys_on_peoples_means(data):
    trials = Scoring(data).trials
    means = trials.groupby(["aid", "participant"])["segment_f"].mean()
    ours = comparisons.rank_tests(trials, "segment_f", data.info).iloc[0]
    assert ours["p"] == pytest.approx(stats.mannwhitneyu(means["a"], means["b"]).pvalue)
    overall = comparisons.omnibus_rank_tests(trials, "segment_f", data.info).iloc[0]
    assert overall["p"] == pytest.approx(stats.kruskal(*(means[k] for k in "abc")).pvalue)


def test_questionnaires_are_paired_within_people():
    data = simulate(within={"tool": ["old", "new"]}, per_cell=15, scenes=1)
    values = np.random.default_rng(0).integers(1, 6, (15, 2)) + np.array([0, 2])
    answers = pd.DataFrame(
        {"participant": f"p{i:03}", "question": "easy", "tool": tool, "value": values[i, j]}
        for i in range(15)
        for j, tool in enumerate(["old", "new"])
    )
    ours = comparisons.questionnaire_tests(
        data.replace(answers=answers.sample(frac=1, random_state=0))
    )
    assert ours.at[0, "p"] == pytest.approx(exact_signed_rank(values[:, 0] - values[:, 1]))
    assert ours.at[0, "effect"] < 0


def test_with_one_scene_the_factorial_model_is_an_anova():
    data = simulate(between={"a": ["x", "y"], "b": ["u", "v"]}, scenes=1)
    ours = comparisons.factorial(data.analysed, "log_seconds", data.info)
    table = sm.stats.anova_lm(smf.ols("log_seconds ~ a * b", data.analysed).fit())
    assert list(ours["p"]) == pytest.approx(list(table["PR(>F)"][:3]))
    data = simulate(within={"a": ["x", "y"], "b": ["u", "v"]}, scenes=1)
    ours = comparisons.factorial(data.analysed, "log_seconds", data.info)
    table = AnovaRM(data.analysed, "log_seconds", "participant", ["a", "b"]).fit().anova_table
    assert list(ours["p"]) == pytest.approx(list(table["Pr > F"]), rel=2e-3)


def test_with_scenes_of_their_own_it_is_the_quasi_f():
    data = simulate(between={"a": ["x", "y"]}, stimulus_factors=["a"], scenes=8)
    trials = Scoring(data).trials
    table = sm.stats.anova_lm(smf.ols("segment_f ~ a", trials).fit())
    grids = [
        t.pivot(index="participant", columns="stimulus", values="segment_f")
        for _, t in trials.groupby("a")
    ]
    people, scenes = (np.mean([8 * g.mean(axis=k).var() for g in grids]) for k in (1, 0))
    left = [g.sub(g.mean(axis=1), axis=0).pipe(lambda d: d - d.mean()).to_numpy() for g in grids]
    expected = table.at["a", "mean_sq"] / (people + scenes - np.square(left).sum() / (2 * 7 * 7))
    assert comparisons.factorial(trials, "segment_f", data.info).at[0, "F"] == pytest.approx(
        expected
    )


def test_the_proximity_model_is_scikit_learns(data):
    model = proximity.ProximityModel(data)
    x = pd.get_dummies(model.table[["eslr_f", "label", "aid", "participant"]]).to_numpy(float)
    fold, scores = model.folds(0), []
    for test in (fold == k for k in range(10)):
        fit = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-8).fit(
            x[~test], model.y[~test]
        )
        scores.append(average_precision_score(model.y[test], fit.decision_function(x[test])))
    assert model.cross_validate(0).at[0, "ap"] == pytest.approx(np.mean(scores), abs=1e-5)


def test_average_precision_with_ties():
    y, score = np.random.default_rng(0).integers(0, [2, 5], (60, 2)).T.astype(float)
    assert average_precision(y, score) == pytest.approx(average_precision_score(y, score))


def test_odds_ratios_and_the_gee_are_statsmodels(data):
    model = proximity.ProximityModel(data)
    fit = smf.logit("near ~ eslr_f + label + aid", model.table).fit(disp=0)
    assert model.odds_ratios().at[0, "odds_ratio"] == pytest.approx(np.exp(fit.params["eslr_f"]))
    gee = smf.gee("near ~ aid", "participant", model.table, family=sm.families.Binomial()).fit()
    expected = gee.wald_test_terms(scalar=True).table.at["aid", "pvalue"]
    assert proximity.factor_tests(data).at[0, "p_by_person"] == pytest.approx(expected)


def test_odds_ratios_that_are_infinite_are_refused(data):
    levels = data.annotations.merge(data.events[["stimulus", "label", "eslr_f"]])["eslr_f"]
    regions = data.annotations.assign(proximity=np.where(levels > 3, "near", "far"))
    with pytest.raises(Unsupported, match="did not converge"):
        proximity.ProximityModel(data.replace(annotations=regions)).odds_ratios()


def test_the_jackknife_leaves_out_each_cluster():
    rng = np.random.default_rng(0)
    x, y, cluster = rng.normal(size=(40, 3)), rng.normal(size=40), rng.permutation(40) % 7
    fit = np.linalg.lstsq(x, y)[0]
    shifts = [np.linalg.lstsq(x[cluster != k], y[cluster != k])[0] - fit for k in range(7)]
    expected = np.transpose(shifts) @ shifts * 6 / 7
    assert jackknife_covariance(x, y - x @ fit, np.ones(40), cluster) == pytest.approx(expected)


def test_thresholds_recover_the_planted_level():
    data = simulate(per_cell=40, scenes=30)
    assert proximity.ProximityModel(data).thresholds()["threshold"].median() == pytest.approx(
        3, abs=1
    )
    said = {"participant": "p000", "level": [-6, 0, 6, 12], "proximity": ["far"] * 2 + ["near"] * 2}
    calibrated = proximity.calibrated_thresholds(data.replace(calibrations=pd.DataFrame(said)))
    assert calibrated.at[0, "threshold"] == 3


def test_slopes_and_their_anova_are_statsmodels(data):
    events = loudness.event_quality(data)
    x, y = sm.add_constant(events["eslr_l"].to_numpy()), events["recall"].to_numpy()
    assert loudness.RobustLine(events).fit == pytest.approx(sm.RLM(y, x).fit().params, rel=1e-4)
    table = sm.stats.anova_lm(smf.ols("recall ~ eslr_l * label", events).fit())
    ours = loudness.equal_slopes(events, "label")["p_paper"]
    assert ours == pytest.approx(table.at["eslr_l:label", "PR(>F)"])


def test_the_flow_accounts_for_everyone(data):
    people = data.participants.copy()
    people.loc[:7, ["status", "step"]] = ["lapsed", "practice"]
    thinned = data.replace(participants=people).exclude(["p029"], "heard nothing")
    flow = sample.flow(thinned)
    assert list(flow["rule"]) == ["", "at practice", "heard nothing", ""]
    assert list(flow["remaining"]) == [30, 22, 21, 21]
    assert list(sample.balance(thinned)["analysed"]) == [2, 10, 9]
    assert sample.dropout(thinned).at[0, "p"] < 0.01
    assert thinned.analysed["participant"].nunique() == 21


def test_a_slope_at_the_ceiling_claims_no_precision():
    recall = [1, 1, 1, 1, 0.93, 0.95, 1, 0.94, 1, 1]
    levels = [3.8, 4.2, 8.3, 6.0, 4.4, 7.8, 5.5, 4.1, 4.7, 4.9]
    events = pd.DataFrame({"stimulus": range(10), "eslr_l": levels, "recall": recall})
    assert np.isnan(loudness.RobustLine(events).covariance).all()


def test_ratings_are_listed_in_the_designs_order():
    data = simulate(within={"speed": ["x", "y"]}, per_cell=1, scenes=1)
    answers = pd.DataFrame(
        {"participant": "p000", "question": "q", "value": 1, "speed": ["y", "x"]}
    )
    assert list(rating_summary(data.replace(answers=answers))["condition"]) == ["x", "y"]
