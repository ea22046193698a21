"""Who is flagged, and what became of everyone."""

import pandas as pd

from earmark.analysis import annotators, sample

from .studies import simulate

REINSTATED = "reinstated after their place was refilled"


def test_flags_follow_the_consoles_rules():
    data = simulate(between={"aid": ["a", "b"]}, per_cell=6, scenes=6)
    trials, people = data.trials.assign(heard=1.0), data.participants.assign(seconds=600.0)
    trials.loc[[0, 1, 6], "seconds"] = 9  # a third of p000's trials, and a sixth of p001's
    trials.loc[[12, 13], "heard"] = 0.4
    trials.loc[18:23, ["seconds", "timed_out"]] = [5, True]
    people.loc[4, "seconds"] = 199
    people.loc[6:, "seconds"] = 150  # a quick cell, in which nobody stands out
    check = pd.DataFrame([{**trials.iloc[30], "position": 9, "role": "check"}])
    data = data.replace(trials=pd.concat([trials, check]), participants=people)
    assert {name: flags for name, flags in annotators.flagged(data).items() if flags} == {
        "p000": ["speeding"], "p002": ["not_listening"], "p004": ["speeding"],
        "p005": ["failed_check"],
    }  # fmt: skip


def test_the_flags_that_a_task_raised_are_used_as_they_are():
    data = simulate(per_cell=2, scenes=3)
    trials = data.trials.assign(seconds=1, flags=["not_listening speeding", *[""] * 5])
    flagged = annotators.flagged(data.replace(trials=trials))
    assert list(flagged) == [["speeding", "not_listening"], []]


def test_everyone_has_their_own_reason_and_a_column_in_the_balance():
    data = simulate(between={"aid": ["a", "b"]}, per_cell=4, scenes=1)
    people = data.participants.copy()
    people.loc[:5, "status"] = ["surplus", "surplus", "active", "lapsed", "excluded", "turned_away"]
    people.loc[[0, 4], "reason"] = [REINSTATED, "heard nothing"]
    people.loc[5, "aid"] = ""
    data = data.replace(participants=people)
    flow = sample.flow(data).set_index("stage")
    assert flow.at["Left without a place", "rule"] == REINSTATED
    assert flow.at["Finished after their place was refilled", "people"] == 1
    balance = sample.balance(data).set_index("aid").drop(columns="planned")
    assert list(balance.pop("placed")) == list(balance.sum(axis=1)) == [4, 3]
    assert list(balance["surplus"]) == [2, 0]
