import numpy as np
import pandas as pd
import pytest
import sed_eval

from earmark.analysis import Dataset, StudyInfo, votes
from earmark.analysis.annotators import against_consensus, standouts
from earmark.analysis.scores import Scoring
from earmark.analysis.segments import segment_f

from .studies import simulate

REGION = ["onset", "offset", "label"]


def one_scene(truth, *answers):
    people = [f"p{i}" for i in range(len(answers))]
    rows = [
        (p, "s", *region) for p, answer in zip(people, answers, strict=True) for region in answer
    ]
    return Dataset(
        StudyInfo("test", has_truth=True),
        participants=pd.DataFrame({"participant": people}),
        trials=pd.DataFrame({"participant": people, "stimulus": "s"}),
        annotations=pd.DataFrame(rows, columns=["participant", "stimulus", *REGION]),
        events=pd.DataFrame(truth, columns=REGION).assign(stimulus="s"),
    )


@pytest.mark.parametrize("seed", range(12))
def test_counts_agree_with_sed_eval_on_crowded_scenes(seed):
    rng, labels = np.random.default_rng(seed), ["a", "b", "c"]

    def scatter(count):
        onsets, lengths = rng.uniform(0, 2, count), rng.uniform(0.05, 1, count)
        return list(zip(onsets, onsets + lengths, map(str, rng.choice(labels, count)), strict=True))

    truth, answers = scatter(8), [scatter(count) for count in (0, 1, 8, 14)]
    segments = sed_eval.sound_event.SegmentBasedMetrics(labels, time_resolution=0.1)
    events = sed_eval.sound_event.EventBasedMetrics(labels, percentage_of_length=0.2)
    for answer in answers:
        lists = [
            [{"onset": a, "offset": b, "event_label": c} for a, b, c in side]
            for side in (truth, answer)
        ]
        segments.evaluate(*lists)
        events.evaluate(*lists)
    scoring = Scoring(one_scene(truth, *answers))
    ours, classes = scoring.by().iloc[0], scoring.by_class().set_index("label")
    for kind, peer in (("segment", segments), ("event", events)):
        assert ours[f"{kind}_f"] == pytest.approx(peer.overall_f_measure()["f_measure"])
        assert ours[f"{kind}_error_rate"] == pytest.approx(peer.overall_error_rate()["error_rate"])
        for label in labels:
            assert classes.at[label, f"{kind}_hits"] == peer.class_wise[label]["Ntp"]
    assert list(scoring.trials["segment_f"]) == [segment_f(truth, answer) for answer in answers]


def test_a_region_that_only_touches_a_segment_leaves_it_silent():
    assert segment_f([(0.0, 0.3, "a")], [(0.3, 0.7, "a")]) == 0


def test_an_empty_answer_to_an_empty_scene_has_no_score():
    assert np.isnan(Scoring(one_scene([], [])).by().at[0, "segment_f"])
    assert segment_f([], []) is None


def test_confusion_and_deviation():
    truth = [(1, 2, "dog"), (1, 2, "horn"), (5, 6, "siren")]
    scoring = Scoring(one_scene(truth, [(1.25, 1.5, "dog"), (5, 6, "horn"), (8, 9, "dog")]))
    counts = scoring.confusion().stack()
    assert set(counts[counts == 1].index) == {
        ("dog", "dog"), ("siren", "horn"), ("horn", "(missed)"), ("(no event)", "dog"),
    }  # fmt: skip
    assert scoring.deviations().iloc[:, -2:].to_numpy().tolist() == [[-0.25, 0.5]]


def test_a_tie_is_active_and_one_person_votes_once():
    answers = [[(1, 2, "a")], [(1.5, 3, "a")], [(5, 6, "a"), (5, 6, "a")], []]
    agreed = votes.consensus(one_scene([], *answers))
    assert agreed[[*REGION, "support"]].to_numpy().tolist() == [[1.5, 2.0, "a", 0.5]]


def test_the_vote_curve_runs_from_one_person_to_the_consensus():
    data = simulate(per_cell=7)
    curve, agreed = votes.vote_curve(data), votes.consensus(data)
    as_answers = data.replace(annotations=agreed.assign(participant="p000"), trials=data.trials[:6])
    assert curve["f"].iloc[0] == pytest.approx(Scoring(data).by().at[0, "segment_f"])
    assert curve["f"].iloc[-1] == pytest.approx(Scoring(as_answers).by().at[0, "segment_f"])


@pytest.mark.parametrize("score", [Scoring, against_consensus])
def test_a_careless_annotator_stands_out(score):
    data = simulate(per_cell=20, scenes=10, between={"x": ["a"]}, effects={("x", "a"): 1.5})
    regions = data.annotations.copy()
    regions.loc[regions["participant"] == "p007", ["onset", "offset"]] = [9.5, 9.9]
    worst = standouts(score(data.replace(annotations=regions))).iloc[0]
    assert (worst["participant"], worst["flags"]) == ("p007", "far below peers")


@pytest.mark.parametrize("seed", range(6))
def test_intersection_counts_are_those_of_a_roll_of_centiseconds(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(0, 500, (2, 12))
    truth, answer = (
        list(zip(at, at + rng.integers(1, 150, 12), rng.choice(["a", "b"], 12), strict=True))
        for at in starts
    )

    def covered(spans, cover):
        ticks = {(label, tick) for a, b, label in cover for tick in range(a, b)}
        return [s for s in spans if np.mean([(s[2], t) in ticks for t in range(*s[:2])]) >= 0.5]

    right = covered(answer, truth)
    found = len(covered(truth, right))
    seconds = ([(a / 100, b / 100, label) for a, b, label in side] for side in (truth, answer))
    ours = Scoring(one_scene(*seconds, [])).trials["intersection_f"]
    assert list(ours) == pytest.approx([2 * found / (found + 12 + 12 - len(right)), 0])
