"""Clip-level scores and agreement against other implementations, and tables of weak labels."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from earmark.analysis import Dataset, StudyInfo, tag_votes, write_export
from earmark.analysis.tag_answers import clip_score
from earmark.analysis.tags import Tags
from earmark.base import EarmarkError

LABELS = ["dog", "owl", "Wren, song", "rain"]


def tagged(said, true=None, **columns):
    """From answers by [person, clip, label], where None is a label that was not asked about."""
    people, clips, _ = said.shape
    trials, rows = [], []
    for person, clip in np.ndindex(people, clips):
        key = {"participant": f"p{person}", "stimulus": f"c{clip}", "position": clip + 1}
        asked = {label: a for label, a in zip(LABELS, said[person, clip], strict=True) if a}
        trials.append(key | {"task_type": "tag", "labels": json.dumps(list(asked))} | columns)
        key |= {"role": "main", "attempt": 1}
        rows += [key | {"label": label, "answer": answer} for label, answer in asked.items()]
    stimuli = pd.DataFrame({"stimulus": [f"c{clip}" for clip in range(clips)]})
    if true is not None:
        stimuli["true_labels"] = [json.dumps(np.array(LABELS)[row].tolist()) for row in true]
    return Dataset(
        StudyInfo("tags", labels=LABELS),
        participants=pd.DataFrame({"participant": [f"p{n}" for n in range(people)]}),
        trials=pd.DataFrame(trials),
        stimuli=stimuli,
        extra={"tags": pd.DataFrame(rows)},
    )


def drawn(seed, people=5, clips=14):
    rng = np.random.default_rng(seed)
    true = rng.random((clips, len(LABELS))) < 0.35
    said = np.where(true ^ (rng.random((people, *true.shape)) < 0.2), "yes", "no").astype(object)
    return rng, true, said


@pytest.mark.parametrize("seed", range(4))
def test_scores_are_scikit_learns(seed):
    rng, true, said = drawn(seed)
    said[rng.random(said.shape) < 0.1] = "not sure"
    tags = Tags(tagged(said, true))
    actual, given = np.tile(true, (len(said), 1)), (said == "yes").reshape(-1, len(LABELS))
    rates = ["clip_precision", "clip_recall", "clip_f"]
    pooled = metrics.precision_recall_fscore_support(actual, given, average="micro")
    assert list(tags.by()[rates].iloc[0]) == pytest.approx(pooled[:3])
    classes = metrics.precision_recall_fscore_support(
        actual, given, average=None, zero_division=np.nan
    )
    assert pytest.approx(np.array(classes[:3]), nan_ok=True) == tags.by_class()[rates].to_numpy().T
    some = actual.any(axis=1)
    each = metrics.f1_score(actual[some], given[some], average="samples")
    assert tags.scored["clip_f"].mean() == pytest.approx(each)
    assert list(tags.scored["clip_f"].notna()) == list(some)
    plain = np.where(actual, "yes", "no") == said.reshape(actual.shape)
    assert tags.by()["clip_accuracy"][0] == pytest.approx(plain.mean())
    assert tags.by()["clip_false_share"][0] == pytest.approx(given[~actual].mean())
    # The console's score of a trial is the report's.
    console = [
        clip_score(np.array(LABELS)[row].tolist(), dict(zip(LABELS, answers, strict=True)))
        for row, answers in zip(actual, said.reshape(actual.shape), strict=True)
    ]
    assert np.array(console)[some] == pytest.approx(tags.scored["clip_f"].dropna())


@pytest.mark.parametrize("seed", range(3))
def test_agreement_is_krippendorffs(seed):
    rng, _, said = drawn(seed)
    sets = (said == "yes") @ 2 ** np.arange(len(LABELS))

    def hamming(a, b, **_):
        return np.bitwise_count(a.astype(int) ^ b.astype(int))

    expected = krippendorff.alpha(sets, level_of_measurement=hamming)
    assert tag_votes.tag_agreement(Tags(tagged(said)))["alpha"][0] == pytest.approx(expected)

    said[rng.random(said.shape) < 0.15] = "not sure"
    said[:, :, 1:][rng.random(said[:, :, 1:].shape) < 0.15] = None
    coded = np.select([said == "yes", said == "no"], [1.0, 0.0], np.nan)
    table = tag_votes.class_agreement(Tags(tagged(said))).set_index("label")
    for code, label in enumerate(LABELS):
        expected = krippendorff.alpha(coded[..., code], level_of_measurement="nominal")
        assert table["alpha"][label] == pytest.approx(expected)
        assert table["low"][label] < expected < table["high"][label]

    chosen = np.where(
        rng.random((5, 14)) < 0.7, rng.integers(4, size=14), rng.integers(4, size=(5, 14))
    )
    one = np.where(chosen[..., None] == np.arange(4), "yes", "no")
    expected = krippendorff.alpha(chosen, level_of_measurement="nominal")
    assert tag_votes.tag_agreement(Tags(tagged(one)))["alpha"][0] == pytest.approx(expected)


def test_a_trial_on_some_labels_is_scored_on_those_and_is_part_of_a_set():
    said = np.array([[["yes", None, None, None]], [["no", "yes", "no", "no"]]], dtype=object)
    tags = Tags(tagged(said, np.array([[True, True, False, False]]), seconds=6))
    assert list(tags.scored["clip_recall"]) == [1, 0.5]
    assert list(tags.timed["set_seconds"]) == [24, 6]
    assert tag_votes.consensus(tags).to_numpy().tolist() == [
        ["c0", "dog", 0.5, 2],
        ["c0", "owl", 1, 1],
    ]


ANSWERS = {
    "wide": 'worker,file,dog,"Wren, song"\np1,a.wav,1,1\np1,b.wav,0,0\np2,a.wav,0,1\np2,b.wav,1,0',
    "ticked": "Our tags\n\nRater;Clip;dog;Wren, song\np1;a;x;X\np1;b;;\np2;a;;x\np2;b;x;\n",
    "long": 'user,clip,label\np1,a,dog\np1,a,"Wren, song"\np1,b,\np2,a,"Wren, song"\np2,b,Dog',
    "listed": 'user,clip,tags\np1,a,"dog; Wren, song"\np1,b,none\np2,a,"Wren, song"\np2,b,dog',
    "python": "user\tclip\tlabels\np1\ta\t['dog', 'Wren, song']\np1\tb\t[]\n"
    "p2\ta\t['Wren, song']\np2\tb\t['dog']",
    "binary": "user\tclip\tclass\tpresent\n"
    + "".join(
        f"{person}\t{clip}\t{label}\t{answer}\n"
        for (person, clip), answers in {
            ("p1", "a"): ("Yes", "yes"),
            ("p1", "b"): ("no", "FALSE"),
            ("p2", "a"): ("0", "1"),
            ("p2", "b"): ("y", "n"),
        }.items()
        for label, answer in zip(("dog", "Wren, song"), answers, strict=True)
    ),
}
TRUTHS = [
    'filename,dog,"Wren, song"\na.wav,1,1\nb.wav,0,0',
    "filename\tevent_labels\nA.wav\tdog,Wren, song\nb.wav\t",
    'file,label\na,DOG\na,"Wren, song"\nb,',
    'file,onset,offset,label\na,1,2,dog\na,0,1,"Wren, song"\na,3,4,dog\nb,,,',
]


def load(folder, answers, truth=None, **options):
    (folder / "answers.csv").write_text(answers, "utf-8")
    (folder / "truth.csv").write_text(truth or "", "utf-8")
    return Dataset.load(folder / "answers.csv", truth=truth and folder / "truth.csv", **options)


@pytest.mark.parametrize("form", ANSWERS)
def test_every_form_of_answers_and_truth_gives_the_same_scores(form, tmp_path):
    for truth in TRUTHS:
        data = load(tmp_path, ANSWERS[form], truth)
        counts = Tags(data).scored[["participant", "stimulus", "clip_hits", "clip_given"]]
        assert counts.to_numpy().tolist() == [
            ["p1", "a", 2, 2],
            ["p1", "b", 0, 0],
            ["p2", "a", 1, 1],
            ["p2", "b", 0, 1],
        ]
        assert Tags(data).by()["clip_accuracy"][0] == 0.75
    write_export(load(tmp_path, ANSWERS[form], TRUTHS[0]), tmp_path / "export")
    assert Tags(Dataset.load(tmp_path / "export")).by()["clip_f"][0] == 0.75


def test_a_long_table_gives_its_conditions_times_and_truth(tmp_path):
    data = load(
        tmp_path,
        "worker,clip,label,answer,seconds,screen\ntruth,a,dog,yes,,\n"
        "1,a,dog,yes,3,binary\n1,a,owl,unsure,4,binary\n2,a,dog,no,5,binary\n"
        "3,a,dog,yes,2,list\n4,a,owl,yes,1,list\n",
    )
    assert data.info.between == {"screen": ["binary", "list"]}
    assert list(Tags(data).timed["set_seconds"]) == [7, 10, 4, 2]
    assert list(Tags(data).scored["clip_accuracy"]) == [0.5, 0, 1, 0]


def test_soft_truth_needs_a_threshold(tmp_path):
    for truth in ("file,dog\na,0.9\nb,0.2", "file,label,probability\na,dog,0.9\nb,dog,0.2"):
        with pytest.raises(EarmarkError, match="need a threshold"):
            load(tmp_path, ANSWERS["long"], truth)
        data = load(tmp_path, ANSWERS["long"], truth, min_confidence=0.5)
        assert list(data.stimuli["true_labels"]) == ['["dog"]', "[]"]


def test_regions_are_not_scored_against_weak_truth(tmp_path):
    data = load(tmp_path, "user,file,onset,offset,label\np1,a,1,2,dog", TRUTHS[0])
    assert not data.with_truth and data.events.empty
    assert "truth.csv has no times, so regions cannot be scored against it." in data.info.notes


@pytest.mark.parametrize(
    ("answers", "truth", "message"),
    [
        ("clip,label\na,dog", None, "no column 'participant'"),
        ("user,clip,label,answer\np1,a,dog,often", None, "line 2: answer is 'often'"),
        ("user,clip,label,answer\np1,a,dog,yes\np1,a,dog,no", None, "line 3.*second time"),
        ("user,clip,label,start\np1,a,dog,1.5", None, "no column 'offset'"),
        ("user,clip,label,von,bis\np1,a,dog,1.5,2.5", None, "no column 'onset'"),
        ("user,clip,dog\n" + "p,a,1\np,b,0\n" * 3 + "p,c,11", None, "line 8: dog is '11'"),
        (ANSWERS["long"], "file,dog\na,1\nb,?", "line 3: the truth is not sure of 'dog'"),
        (ANSWERS["long"], "file,dog\nz,1", "the truth of no annotated recording"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(answers, truth, message, tmp_path):
    with pytest.raises(EarmarkError, match=message):
        load(tmp_path, answers, truth)
