"""The `tag` step, from the study file to the report."""

import random

import numpy as np
import pytest
import soundfile

from earmark.analysis import Dataset, conditions, write_export
from earmark.analysis.tags import Tags
from earmark.base import EarmarkError
from earmark.collect import studies
from earmark.collect.creation import create_study
from earmark.collect.export import dataset_of
from earmark.design import load_study
from earmark.design.templating import template_folder
from earmark.monitoring import review
from earmark.report import build_report
from earmark.simulation.replies import reply_to
from earmark.tasks.simulated import SimulatedPerson
from earmark.tasks.tag.simulation import HABITS
from tests.collect.conftest import Person, build
from tests.report.conftest import quick_figures as quick_figures

RECORDINGS = "recordings: {folder: sounds, table: clips.csv, truth: weak.csv}"


@pytest.fixture
def folder(tmp_path):
    """Four clips and one each for a practice and a check, with only weak truth."""
    (tmp_path / "sounds").mkdir()
    noise = np.random.default_rng(0).normal(0, 0.05, 4000)
    for name in "abcdpq":
        soundfile.write(tmp_path / f"sounds/{name}.wav", noise, 8000)
    (tmp_path / "clips.csv").write_text("file,role\na,\nb,\nc,\nd,\np,practice\nq,check")
    truth = "file,dog,owl,rain\na,1,1,0\nb,0,0,0\nc,0,1,0\nd,1,0,1\np,1,0,0\nq,0,0,1"
    (tmp_path / "weak.csv").write_text(truth)
    return tmp_path


def rehearse(study):
    for number in range(study.places):
        person, traits = Person(study), SimulatedPerson(random.Random(number), None)
        while person.state["status"] == "active":
            # A check comes at a random place, which must not change the other answers.
            shown = person.visit.screens[person.row.cursor]
            traits.rng.seed(f"{number} {shown.kind} {shown.stimulus} {shown.block}")
            reply = reply_to(person.screen, person.hints(), traits)
            sent = person.send(reply.answer, elapsed=reply.seconds)
            assert sent.status_code == 200, sent.content
    return dataset_of(study)


def said(**answers):
    return {"tags": [{"label": label, "answer": answer} for label, answer in answers.items()]}


def test_only_an_answer_that_fits_the_question_is_stored(db, folder):
    steps = (
        "[tag, tag: {ask: one-at-a-time, not_sure: true, time_limit: 9},"
        " tag: {ask: exactly-one, confidence: true, not_sure: true, labels: [owl, rain]}]"
    )
    (folder / "clips.csv").write_text("file\na")
    study = build(steps, people=1, extra=RECORDINGS, folder=folder)
    person = Person(study)
    sure = {"label": "owl", "confidence": 4}
    screens = [
        {
            "not offered": said(cat="yes"),
            "given twice": {"tags": [{"label": "dog"}] * 2},
            "only a question on one label": said(dog="no"),
            "does not offer for a label": said(dog="not sure"),
            "in place of a label": {"tags": [], "not_sure": True},
            "not asked for": {"tags": [sure]},
            "": said(dog="yes", rain="yes"),
        },
        {
            "none for rain": said(dog="yes", owl="no"),
            "": said(dog="yes", owl="not sure") | {"timed_out": True},
        },
        {
            "exactly one": {"tags": []},
            "Choose exactly one": {"tags": [sure], "not_sure": True},
            "needs a confidence": said(owl="yes"),
            "": {"tags": [sure]},
        },
    ]
    for answers in screens:
        assert "true_labels" not in str(person.screen) and "truth" not in person.screen
        for message, answer in answers.items():
            reply = person.send(answer, elapsed=9)
            assert reply.status_code == (400 if message else 200), reply.content
            assert message in reply.content.decode()
    work = review.work_of(study, person.row.pseudonym).trials
    assert [trial.score for trial in work] == pytest.approx([1 / 2, 2 / 3, 1])
    assert [trial.description for trial in work] == [
        "Tagged: Dog, Rain. Missed: Owl. Not in the clip: Rain.",
        "Tagged: Dog. Not sure: Owl. No answer: Rain. Missed: Owl.",
        "Tagged: Owl (4 of 5).",
    ]
    write_export(dataset_of(study), folder / "export")
    rows = Dataset.load(folder / "export").extra["tags"]
    assert list(rows["answer"]) == ["yes", "no", "yes", "yes", "not sure", "", "yes", "no"]
    assert rows["confidence"].dropna().to_dict() == {6: 4}


def test_practice_and_checks_are_scored_against_weak_truth(db, folder):
    steps = "[practice: {min_score: 0.9, tries: 2}, tag: {checks: 1}]"
    person = Person(build(steps, extra=RECORDINGS, folder=folder))
    for answer, again in ((said(owl="yes"), True), (said(dog="yes"), False)):
        person.send(answer)
        assert (person.screen["truth"], person.screen["again"]) == (["dog"], again)
        person.send({})
    while person.state["status"] == "active":
        assert person.send(said() | {"heard": 1}).status_code == 200
    work = review.work_of(person.study, person.row.pseudonym)
    assert work.person.flags == ["failed_check"]
    assert {t.stimulus: t.score for t in work.trials if t.role == "main"} == {
        "a": 0,
        "b": 1,
        "c": 0,
        "d": 0,
    }


def test_regions_have_no_score_against_weak_truth(db, folder):
    study = build("[practice, annotate: {visualization: none}]", extra=RECORDINGS, folder=folder)
    assert "has no times" in study.about["warnings"][0]
    person = Person(study).go_on()
    assert (person.screen["kind"], person.screen["truth"]) == ("feedback", None)
    assert dataset_of(person.finish().study).trials["score"].isna().all()
    plan = "analysis: {outcome: segment_f, contrasts: [compare: {prompt: [a, b]}]}"
    extra = f"{RECORDINGS}\nbetween: {{prompt: [a, b]}}\n{plan}"
    with pytest.raises(EarmarkError, match="needs a truth"):
        build("[annotate, tag]", extra=extra, name="b", folder=folder)
    with pytest.raises(EarmarkError, match=r"check recording.*times"):
        build("[annotate: {checks: 1}]", extra=RECORDINGS, name="c", folder=folder)


def test_tagging_is_compared_with_marking_regions(db, tmp_path, quick_figures):
    steps = (
        "[each_block: [tag: {when: {way: tags}}, "
        "annotate: {when: {way: regions}, visualization: none, proximity: true}]]"
    )
    extra = (
        "within: {way: [tags, regions]}\n"
        "soundscapes: {per_cell: 6, duration: 3, sample_rate: 8000, event_count: 2}\n"
        "analysis: {outcome: log_seconds, contrasts: [compare: {way: [regions, tags]}]}"
    )
    data = rehearse(build(steps, people=6, extra=extra))
    results = build_report(data, tmp_path / "report")
    marked = data.regions.merge(data.events[["stimulus", "label"]].drop_duplicates())
    found = marked[["participant", "stimulus", "label"]].drop_duplicates()
    levels = {row["level"]: row for row in results["tags"]["clip_scores"]}
    assert levels["regions"]["clip_hits"] == len(found)
    assert levels["regions"]["trials"] == levels["tags"]["trials"] == 18
    assert list(results).index("tags") < list(results).index("quality")
    assert [row["level"] for row in results["quality"]["time_on_task"]] == ["", "regions"]

    seconds = data.main_trials(None).groupby("way")["log_seconds"].mean()
    (planned,) = results["plan"]["plan_contrasts"]
    assert planned["estimate"] == pytest.approx(np.exp(seconds["regions"] - seconds["tags"]))
    compared = results["comparisons"]
    assert compared["contrasts_log_seconds"][0]["p"] == pytest.approx(planned["p"])
    scores = Tags(data).scored.groupby("way")["clip_f"].mean()
    assert compared["contrasts_clip_f"][0]["estimate"] == pytest.approx(
        scores["tags"] - scores["regions"]
    )
    assert "factorial_segment_f" not in compared
    assert conditions.find_outcome(data, None) == ("annotate", "segment_f")
    assert len(conditions.outcome_trials(data, *conditions.find_outcome(data, "clip_f"))) == 36

    # A trial of tags is not an answer that marked nothing.
    write_export(data, tmp_path / "export")
    assert len(Dataset.load(tmp_path / "export/jams").trials) == 18


def test_the_template_recovers_what_was_planted(db, tmp_path, quick_figures):
    study = studies.move(create_study(load_study(template_folder("tagging"))), "open")
    results = build_report(rehearse(study), tmp_path / "report")
    binary, multiple = HABITS["one-at-a-time"], HABITS["all-at-once"]
    planted = {
        "clip_recall": binary.recall - multiple.recall,
        "clip_false_share": binary.false_share - multiple.false_share,
        # Scenes of 6 s, and 10 labels.
        "log_seconds": np.log(
            (6 + 10 * binary.seconds_a_label) / (6 + 10 * multiple.seconds_a_label)
        ),
    }
    for outcome, effect in planted.items():
        (found,) = results["comparisons"][f"contrasts_{outcome}"]
        assert (found["a"], found["b"]) == ("binary", "multi-label")
        assert 0 < found["low"] < effect < found["high"], outcome
    (planned,) = results["plan"]["plan_contrasts"]
    assert planned["p"] < 0.001 and planned["low"] < planted["clip_recall"] < planned["high"]
    assert study.name == "tagging" and len(results["tags"]["tag_class_agreement"]) == 10
    assert "With ask “binary”, they answered yes or no" in " ".join(results["methods"])
