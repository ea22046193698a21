"""What a participant's browser gets of a large vocabulary."""

import io
import json
import shutil

import numpy as np
import pytest
import soundfile
from django.test import Client

from earmark.audio import loudness
from earmark.base import EarmarkError
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Study
from earmark.design import parse_study
from earmark.monitoring import review
from earmark.soundscapes import plan
from tests.collect.conftest import Person, build
from tests.labels.studies import write_labels

STEPS = "[instructions: Listen closely, annotate, annotate: {labels: [genus 5, siren]}]"


def test_labels_are_fetched_once_and_examples_on_demand(db, tmp_path):
    study = build(STEPS, extra=write_labels(tmp_path), folder=tmp_path)
    person, http = Person(study), Client()
    url = person.state["upcoming"][-1]
    for _ in range(2):
        assert person.go_on().screen["vocabulary"] == url
        assert len(json.dumps(person.state)) < 2000
    assert url != Person(study).state["upcoming"][-1]

    fetched = http.get(url)
    assert b".wav" not in fetched.content
    labels, groups = fetched.json()["labels"], fetched.json()["label_groups"]
    assert (len(labels), len(groups), fetched.json()["find_labels"]) == (500, 60, True)
    last = labels[-1]
    assert (last["text"], last["definition"]) == ("Mésange", "Sounds like tone499x.")
    assert groups[last["group"]]["text"] == "Genus 49"
    assert groups[groups[last["group"]]["group"]] == {"text": "Family 9"}
    samples, rate = soundfile.read(io.BytesIO(http.get(url + labels[3]["example"]).getvalue()))
    assert np.abs(np.fft.rfft(samples, rate)).argmax() == 360
    assert loudness.integrated(samples, rate) < -15.9

    refusal = person.send({"regions": [{"onset": 0, "offset": 1, "label": "cat"}]})
    assert "has the label 'cat'" in refusal.json()["detail"]
    assert refusal.json()["detail"].endswith("kind_11 and 488 more.")

    screen = person.go_on().screen
    assert [label["value"] for label in screen["labels"]][::10] == ["knock", "siren"]
    assert http.get(screen["vocabulary"]).json()["find_labels"] is False
    assert [http.get(f"{screen['vocabulary']}{n}").status_code for n in (0, 3)] == [200, 404]
    person.finish()
    assert [http.get(url).status_code, http.get(f"{url}3").status_code] == [404, 404]


def test_a_study_that_was_built_with_buttons_keeps_them(db):
    study = build("[annotate]", extra=f"labels: {list(range(56))}")
    assert "vocabulary" in Person(study).screen
    del study.about["finds_labels"]
    Study.objects.update(about=study.about)
    frozen_revision.cache_clear()
    assert "vocabulary" not in Person(study).screen


def test_faulty_examples_are_named(db, tmp_path):
    extra = write_labels(tmp_path)
    soundfile.write(tmp_path / "sounds/0.wav", [0.1] * 8000 * 31, 8000)
    with pytest.raises(EarmarkError, match=r"'siren', sounds/0.wav, lasts 31.0 s"):
        build("[annotate]", extra=extra, folder=tmp_path)
    for file in (tmp_path / "sounds").iterdir():
        file.unlink()
    with pytest.raises(EarmarkError, match=r"sounds/0.wav \(for 'siren'\), .* and 15 more"):
        build("[annotate]", extra=extra, folder=tmp_path)


def test_the_console_scores_each_level(db):
    labels = "labels: {alarms: {loud: [siren, klaxon], soft: [beep]}}\n"
    scenes = "soundscapes: {per_cell: 1, duration: 3, sample_rate: 8000, event_count: 2, "
    scenes += "labels: [siren, knock]}"
    study = build("[annotate: {labels: [alarms]}, tag: {labels: [alarms]}]", extra=labels + scenes)
    assert "They are in no group: knock." in study.about["warnings"][-1]
    person = Person(study)
    regions = [region | {"label": "klaxon"} for region in person.right_answer()["regions"]]
    assert regions
    person.send({"regions": regions})
    person.send({"tags": [{"label": "beep"}]})
    work = review.work_of(study, person.row.pseudonym)
    assert [(t.score, t.group_scores) for t in work.trials] == [(0, [1, 1]), (0, [1, 0])]
    assert work.group_scores == [1, 0.5]


def test_the_table_and_examples_may_lie_among_the_recordings(tmp_path):
    write_labels(tmp_path)
    shutil.copyfile(tmp_path / "sounds/0.wav", tmp_path / "street.wav")
    text = "{name: a, participants_per_cell: 1, labels: labels.csv, recordings: {folder: .}, "
    planned = plan(parse_study({"study.yaml": text + "steps: [tag]}"}, tmp_path))
    assert [scene["id"] for scene in planned["scenes"]] == ["street"]
    assert "labels.csv" not in " ".join(planned["info"]["warnings"])
