"""A plan's exclusions, its model against lmerTest's, and the power of its tests."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from earmark.analysis import Dataset, StudyInfo, power
from earmark.analysis.crossed import CrossedModel
from earmark.analysis.plan import AnalysisPlan, Contrast, Covariate, Rule
from earmark.analysis.plan_exclusions import people_meeting
from earmark.analysis.plan_model import fit_plan
from earmark.analysis.stats import Unsupported
from earmark.base.blas import one_blas_thread

PLAN = AnalysisPlan(
    "search",
    "score",
    "score",
    [
        Contrast({"a": [["1"], ["0"]]}),
        Contrast({"b": [["0", "1"], ["2"]]}, at={"a": ["1"]}),
        Contrast({"a": [["1"], ["0"]], "b": [["2"], ["0"]]}),
    ],
    covariates=[Covariate("age"), Covariate("room", categories=True), Covariate(column="metres")],
    smallest_effect=0.06,
)
# The weights are written out here, over the cells b0a0, b0a1, b1a0 and so on.
LMERTEST = """
suppressMessages(library(lmerTest))
args <- commandArgs(TRUE)
d <- read.csv(args[1], stringsAsFactors = TRUE)
d[c("a", "b")] <- lapply(d[c("a", "b")], factor)
d$age[is.na(d$age)] <- mean(d$age, na.rm = TRUE)
d$cell <- interaction(d$a, d$b)
fit <- suppressMessages(lmer(as.formula(args[2]), d,
  control = lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9))))
L <- rbind(c(-1, 1, -1, 1, -1, 1) / 3, c(0, .5, 0, .5, 0, -1), c(1, -1, 0, 0, -1, 1))
L <- cbind(L, matrix(0, 3, length(fixef(fit)) - 6))
rows <- lapply(1:3, function(i) {
  side <- function(m) contest1D(fit, L[i, ], rhs = m)[["t value"]]
  test <- contest1D(fit, L[i, ])
  cbind(test, tost = max(pt(side(0.06), test$df), pt(-side(-0.06), test$df)))
})
write.csv(cbind(do.call(rbind, rows), age = fixef(fit)[["age"]]), args[1])
"""


def study(rng, per_cell=8, effect=0.05, lost=0.0):
    """Simulated: `a` is within and `b` between. Age, the room and distance move the score."""
    size = 3 * per_cell
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(size)], "b": np.arange(size) % 3})
    people["age"], people["room"] = rng.integers(18, 70, size), rng.choice(list("xyz"), size)
    people["skill"] = rng.normal(0, 0.03, size) + 0.004 * people.age + 0.05 * (people.room == "x")
    scenes = pd.DataFrame({"stimulus": [f"s{n}" for n in range(12)]})
    scenes["metres"], scenes["ease"] = rng.uniform(0, 900, 12), rng.normal(0, 0.05, 12)
    rows = people.merge(scenes, "cross")
    rows["a"] = (rows.index // 36 + rows.index) % 2
    rows["score"] = rng.normal(rows.skill + rows.ease - rows.metres / 5000 + effect * rows.a, 0.12)
    rows = rows[rng.random(len(rows)) >= lost]
    answers = people.melt("participant", ["age", "room"], "question").iloc[2:]
    data = Dataset(
        StudyInfo("planned", between={"b": ["0", "1", "2"]}, within={"a": ["0", "1"]}, plan=PLAN),
        participants=people[["participant", "b"]],
        trials=rows[["participant", "stimulus", "a", "score"]].assign(task_type="search"),
        stimuli=scenes[["stimulus", "metres"]].astype(str),
        answers=answers,
    )
    return data, rows.assign(age=rows["age"].mask(rows["participant"].isin(["p0", "p1"])))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lmerTest")
def test_contrasts_with_covariates_equal_lmertests(tmp_path):
    data, rows = study(np.random.default_rng(1), lost=0.25)
    fit, file = fit_plan(data, PLAN), tmp_path / "trials.csv"
    rows.to_csv(file, index=False)
    random = " + ".join(f"(1 | {':'.join(term)})" for term in fit.model.random)
    formula = f"score ~ 0 + cell + age + room + metres + {random}"
    subprocess.run(["Rscript", "-e", LMERTEST.strip(), file, formula], check=True)
    ours, theirs = fit.tests(), pd.read_csv(file)
    names = {"estimate": "Estimate", "se": "Std. Error", "df": "df", "p": "Pr(>|t|)"}
    for name, other in (names | {"p_equivalence": "tost"}).items():
        assert list(ours[name]) == pytest.approx(list(theirs[other]), rel=5e-3), name
    assert fit.model.slopes()[0]["estimate"] == pytest.approx(theirs["age"][0], rel=1e-3)
    assert ours["p_holm"].min() == pytest.approx(3 * ours["p"].min())
    assert fit.unanswered == {"age": 2, "room": 0, "metres": 0}


def test_a_covariate_that_adds_nothing_is_left_out():
    data, _ = study(np.random.default_rng(2))
    cells = data.people[["participant"]].assign(question="cell", value=data.people["b"])
    data = data.replace(answers=pd.concat([data.answers, cells]))
    idle = [Covariate("cell", categories=True), Covariate("cell"), Covariate("unanswered")]
    fit, plain = (fit_plan(data, replace(PLAN, covariates=given)) for given in (idle, []))
    assert not fit.terms
    pd.testing.assert_frame_equal(fit.tests(), plain.tests())


def test_no_other_model_stands_in_for_the_planned_one():
    data, _ = study(np.random.default_rng(2))
    with pytest.raises(Unsupported, match="No analysed trial has the b “2”"):
        fit_plan(data.exclude(data.people.query("b == '2'")["participant"], "lost"), PLAN)
    # Three cells of people, their ages and three rooms account for all six people.
    with pytest.raises(Unsupported, match="too few people for the covariates"):
        fit_plan(study(np.random.default_rng(0), per_cell=2)[0], PLAN)


@one_blas_thread()
def test_power_forecasts_the_planned_tests():
    rng, plan = np.random.default_rng(3), replace(PLAN, smallest_effect=0.045)
    pilots = [study(rng, per_cell=6)[0] for _ in range(6)]
    curves = pd.concat(
        power.plan_power_curve(fit_plan(pilot, plan), pilot.info, sizes=[8], difference=0.04)
        for pilot in pilots
    )
    fit, passes = fit_plan(study(rng)[0], plan), []
    design = [getattr(fit.model, name) for name in ("person", "scene", "cell", "levels")]
    for _ in range(120):
        y = rng.normal(0, 0.03, 24)[design[0]] + rng.normal(0, 0.05, 12)[design[1]]
        fit.model = CrossedModel(rng.normal(y, 0.12), *design, fit.model.covariates)
        alike = fit.tests().at[0, "p_equivalence_holm"]
        # An effect moves the fitted means, and nothing else.
        fit.model.means += 0.04 * (np.arange(6) % 2)
        passes.append([fit.tests().at[0, "p_holm"] < 0.05, alike < 0.05])
    forecast = curves.groupby("factor").mean().loc["1", ["power", "equivalence"]]
    assert forecast.between(0.25, 0.75).all()
    assert list(forecast) == pytest.approx(np.mean(passes, axis=0), abs=0.1)


@pytest.mark.parametrize(
    ("rule", "excluded"),
    [
        (Rule(flag="not_listening"), "b"),
        (Rule(score_below=0.4), "a"),
        (Rule(seconds_below=100), "a"),
        (Rule(seconds_above=100), "c"),
        (Rule(question="gear", answer=["phone"]), "ab"),
        (Rule(question="gear", unless=["headphones"]), "b"),
        (Rule(question="ease", unless=["2", "3"]), "a"),
        (Rule(question="ease", below=2), "a"),
        (Rule(question="ease", above=2), "ac"),
    ],
)
def test_a_rule_excludes_only_those_who_completed_and_meet_it(rule, excluded):
    people = {"participant": list("abcd"), "seconds": [50, 100, 150, 1]}
    trials = {"participant": list("aabbccd"), "stimulus": list("stststs")}
    trials |= {"score": [0.2, 0.5, 0.7, 0.1, None, None, 0]}
    trials |= {"flags": ["", "", "not_listening", "", "", "", "not_listening"]}
    answers = [
        *(("a", "gear", choice, None) for choice in ("phone", "headphones")),
        *((person, "gear", "phone", None) for person in "bd"),
        *(("a", "ease", value, block) for block, value in enumerate("13", 1)),
        *(("c", "ease", value, block) for block, value in enumerate("23", 1)),
    ]
    data = Dataset(
        StudyInfo("rules"),
        participants=pd.DataFrame(people).assign(status=[*["completed"] * 3, "lapsed"]),
        trials=pd.DataFrame(trials),
        answers=pd.DataFrame(answers, columns=["participant", "question", "value", "block"]),
    )
    assert people_meeting(data, rule) == set(excluded)
