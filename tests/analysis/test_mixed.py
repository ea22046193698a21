"""The default test is lmerTest's, in balanced designs and outside them."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from earmark.analysis import StudyInfo, comparisons, power
from earmark.analysis.crossed import CrossedModel

LMERTEST = """
suppressMessages(library(lmerTest))
options(contrasts = c("contr.sum", "contr.poly"))
for (file in commandArgs(TRUE)) {
  trials <- read.csv(file, colClasses = "factor")
  trials$y <- as.numeric(as.character(trials$y))
  fit <- suppressMessages(lmer(as.formula(readLines(sub("csv$", "txt", file))), trials,
    control = lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9))))
  write.csv(anova(fit), sub("csv$", "out", file))
}
"""


def layout(rows):
    return pd.DataFrame(rows, columns=["participant", "stimulus", "a", "b"])


def sampled(rng):
    hearings = np.concatenate([rng.permutation(100).reshape(10, 10) for _ in range(3)])
    return [(p, s, (p + i) % 2, p % 3) for p, own in enumerate(hearings) for i, s in enumerate(own)]


DESIGNS = {
    "between": lambda _: [(p, s, p % 2, p % 3) for p in range(24) for s in range(8)],
    "repeated": lambda _: [
        (p, s, a, b) for p in range(9) for s in range(6) for a in (0, 1) for b in (0, 1)
    ],
    "rotated, mixed": lambda _: [(p, s, (p + s) % 3, p % 2) for p in range(12) for s in range(15)],
    "own scenes": lambda _: [
        (p, s, s % 2, p % 2) for p in range(14) for s in range(20) if (p // 2 + s // 2) % 3
    ],
    "sampled": sampled,
    "two trials each": lambda _: [
        (p, (p + i) % 20 + p // 20 * 20, p // 20, p % 2) for p in range(40) for i in (0, 1)
    ],
}


def scored(rng, table, effect=0.05, slope=0.03):
    y = effect * table["a"] + rng.normal(0, 0.08, len(table))
    for unit, sd in (("participant", 0.05), ("stimulus", 0.1)):
        y += rng.normal(0, sd, table[unit].max() + 1)[table[unit]]
        for factor in "ab":
            y += rng.normal(0, slope, (table[unit].max() + 1, 3))[table[unit], table[factor]]
    return table.astype(str).assign(y=y)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lmerTest")
def test_tests_equal_lmertests(tmp_path):
    rng, models = np.random.default_rng(3), {}
    for number, lay_out in enumerate(DESIGNS.values()):
        for lost in (0, 0.25):
            table = scored(rng, layout(lay_out(rng)))
            table = table[rng.random(len(table)) >= lost]
            model = CrossedModel.of(table, "y", {name: ["0", "1", "2"] for name in "ab"})
            file = tmp_path / f"{number}-{lost}.csv"
            table.to_csv(file, index=False)
            random = " + ".join(f"(1 | {':'.join(term)})" for term in model.random)
            file.with_suffix(".txt").write_text(f"y ~ a * b + {random}\n")
            models[file] = model
    subprocess.run(["Rscript", "-e", LMERTEST.strip(), *models], check=True)
    for file, model in models.items():
        theirs = pd.read_csv(file.with_suffix(".out"), index_col=0)
        assert model.converged
        for term in model.terms():
            ours, row = model.test(*term), theirs.loc[":".join(term)]
            assert ours["F"] == pytest.approx(row["F value"], rel=2e-3, abs=1e-3), file.name
            # With several degrees of freedom, lmerTest's own depends on how the levels are coded.
            slack = 0.005 if ours["df1"] == 1 else 0.05
            assert ours["df2"] == pytest.approx(row["DenDF"], rel=slack), file.name


def test_scores_that_barely_vary_give_no_finding_and_no_error():
    table = layout(DESIGNS["between"](None)).astype(str)
    info = StudyInfo("flat", between={"a": ["0", "1"]})
    assert comparisons.factorial(table.assign(y=1.0), "y", info)["p"].isna().all()
    by_scene = table.assign(y=table["stimulus"].astype(float))
    assert not (comparisons.factorial(by_scene, "y", info)["p"] < 0.05).any()
    one_slip = table.assign(y=[0.5, *[1.0] * (len(table) - 1)])
    assert comparisons.factorial(one_slip, "y", info).at[0, "p"] > 0.2


def test_power_forecasts_the_adjusted_test():
    rng = np.random.default_rng(5)
    info = StudyInfo("mixed", between={"b": ["0", "1"]}, within={"a": ["0", "1"]})

    def study(size):
        rows = [(p, s, (p // 2 + s) % 2, p % 2) for p in range(2 * size) for s in range(12)]
        return scored(rng, layout(rows), slope=0.015)

    tests = (comparisons.factorial(study(8), "y", info).set_index("term") for _ in range(150))
    actual = np.mean([terms.at["a", "p_holm"] < 0.05 for terms in tests])
    curves = [power.power_curve(study(6), "y", info, sizes=[8], difference=0.05) for _ in range(15)]
    forecast = pd.concat(curves).groupby("factor")["power"].mean()
    assert 0.3 < actual < 0.9 and forecast["a"] == pytest.approx(actual, abs=0.1)


def test_power_says_whether_people_or_scenes_are_short():
    rng, info = np.random.default_rng(1), StudyInfo("own", between={"a": ["0", "1"]})
    own = [(p, s + 6 * (p % 2), p % 2, 0) for p in range(30) for s in range(6)]
    shared = [(p, s, p % 2, 0) for p in range(12) for s in range(30)]
    for rows, better, worse in ((own, "scenes", "people"), (shared, "people", "scenes")):
        pilot = scored(rng, layout(rows), slope=0)
        row = power.power_curve(pilot, "y", info, sizes=[8], difference=0.08).iloc[0]
        assert row[f"twice_the_{better}"] > row[f"twice_the_{worse}"] + 0.05
