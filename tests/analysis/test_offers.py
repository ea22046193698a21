"""People who were offered fewer labels are judged on those alone."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest

from earmark.analysis import Dataset, agreement, comparisons, loudness, votes, write_export
from earmark.analysis.annotators import against_consensus, standouts
from earmark.analysis.scores import Scoring
from earmark.analysis.segments import asked_truth, segment_f
from earmark.base import EarmarkError

from .studies import LABELS, simulate

FEW = ["dog", "horn"]
DESIGNS = {side: {side: {"task": ["few", "all"]}} for side in ("between", "within")}


def offering(data, few, perfect=False):
    """The trials where `few` holds offered FEW, and so have no other label."""
    trials = data.trials.assign(labels=np.where(few, json.dumps(FEW), ""))
    regions = data.annotations.merge(trials)
    if perfect:
        regions = trials.merge(data.events).assign(proximity="near")
    kept = (regions["labels"] == "") | regions["label"].isin(FEW)
    return data.replace(trials=trials, annotations=regions[kept].filter(list(data.annotations)))


@pytest.fixture(scope="module", params=DESIGNS)
def perfect(request):
    data = simulate(**DESIGNS[request.param], per_cell=6, scenes=8)
    return offering(data, data.analysed["task"] == "few", perfect=True)


def test_perfect_answers_are_perfect_by_every_measure(perfect):
    scoring = Scoring(perfect)
    for scored in (scoring, against_consensus(perfect)):
        assert set(scored.trials["segment_f"]) == {1}
        assert set(standouts(scored)["flags"]) <= {"", "speeding"}
    assert set(scoring.by("task")["event_f"]) == set(scoring.by_class()["segment_recall"]) == {1}
    assert scoring.confusion()["(missed)"].sum() == 0
    assert comparisons.contrasts(scoring.trials, "segment_f", perfect.info).at[0, "estimate"] == 0
    assert set(loudness.event_quality(perfect)["recall"]) == {1}
    assert list(votes.vote_curve(perfect)["f"]) == pytest.approx([1] * 6)
    agreed = votes.consensus(perfect, share=1)
    assert len(agreed) == len(perfect.events)
    everyone = len(perfect.people)
    assert set(agreed["annotators"][agreed["label"].isin(FEW)]) == {everyone}
    assert set(agreed["annotators"][~agreed["label"].isin(FEW)]) == {6}


def test_an_export_keeps_the_offers_and_one_without_them_has_them_inferred(perfect, tmp_path):
    write_export(perfect, tmp_path, "csv")
    loaded = Dataset.load(tmp_path)
    assert list(loaded.trials["labels"]) == list(perfect.trials["labels"])
    assert not loaded.info.notes
    table = pd.read_csv(tmp_path / "trials.csv")
    table.drop(columns=["labels", "score"]).to_csv(tmp_path / "trials.csv", index=False)
    older = Dataset.load(tmp_path)
    assert set(Scoring(older).trials["segment_f"]) == {1}
    assert "“few” ever gave siren, speech" in older.info.notes[0]


def test_a_label_that_is_merely_hard_is_not_taken_for_one_never_offered():
    data = simulate(**DESIGNS["between"], per_cell=3, scenes=4)
    regions = data.annotations
    sirens = regions.index[regions["label"] == "siren"]
    older = data.replace(
        trials=data.trials.drop(columns="labels"), annotations=regions.drop(sirens[1:])
    )
    assert set(older.trials["labels"]) == {""}


@pytest.mark.parametrize("seed", range(3))
def test_offers_that_differ_within_a_cell(seed):
    data = simulate(seed, per_cell=3, scenes=5)
    data = offering(data, np.random.default_rng(seed).random(len(data.trials)) < 0.5)
    rolls = np.full((3, 5, len(LABELS), 100), np.nan)
    for number, trial in enumerate(data.analysed.itertuples()):
        offered = json.loads(trial.labels or "[]")
        own = rolls[int(trial.participant[1:]), int(trial.stimulus[1:])]
        own[[LABELS.index(label) for label in offered or LABELS]] = 0
        answer = data.regions[data.regions["trial"] == number][["onset", "offset", "label"]]
        for onset, offset, label in answer.to_numpy():
            own[LABELS.index(label), int(onset * 10) : int(np.ceil(offset * 10))] = 1
        events = data.events[data.events["stimulus"] == trial.stimulus].to_dict("records")
        truth = [(e["onset"], e["offset"], e["label"]) for e in asked_truth(events, offered)]
        assert Scoring(data).trials.at[number, "segment_f"] == segment_f(truth, answer.to_numpy())
    expected = krippendorff.alpha(rolls.reshape(3, -1), level_of_measurement="nominal")
    assert agreement.event_agreement(data).at[0, "alpha"] == pytest.approx(expected)


def test_labels_that_are_no_list_are_refused():
    data = simulate(per_cell=1, scenes=1)
    with pytest.raises(EarmarkError, match="'dog, owl' is not a JSON list"):
        data.replace(trials=data.trials.assign(labels="dog, owl"))


@pytest.mark.parametrize("side", ["between", "within"])
def test_a_factor_may_have_the_name_of_a_tasks_column(side):
    data = simulate(**{side: {"labels": ["x", "y"]}})
    assert list(Scoring(data).by("labels_level")["labels_level"]) == ["x", "y"]
