import io

import numpy as np
import pyloudnorm
import pytest
import soundfile
from django.test import Client

from earmark.base import EarmarkError
from earmark.collect.export import dataset_of
from earmark.collect.models import LogBatch, Place, Response, Study
from tests.collect.conftest import Person, build

pytestmark = pytest.mark.django_db


def listen(url):
    return soundfile.read(io.BytesIO(Client().get(url).getvalue()))


def loud_runs(samples, rate):
    """The (start, end) of each stretch that stands well out of the rest."""
    frames = np.abs(samples[: len(samples) // 441 * 441]).reshape(-1, 441).max(axis=1)
    edges = np.flatnonzero(np.diff(np.r_[0, frames > frames.max() / 3, 0])) * 441
    return list(zip(edges[::2], edges[1::2], strict=True))


def test_consent_is_recorded_with_its_version_and_declining_takes_no_place():
    study = build("[consent: {text: Agree now, version: 1.10}, annotate]", people=1)
    assert Person(study).send({"agree": False}).json()["status"] == "declined"
    assert not Place.objects.filter(taken=True).exists()
    Person(study).finish()
    people = dataset_of(study).participants
    assert people[["status", "consent_version"]].values.tolist() == [
        ["declined", "1.10"],
        ["completed", "1.10"],
    ]


def test_withdrawal_erases_everything_and_reopens_the_place(study):
    person = Person(study).go_on()
    person.put("drafts", revision=1, log=[{"page": "a", "n": 1, "t": 1, "type": "play"}])
    person.finish()
    assert person.http.delete("/api/participant/").json()["status"] == "withdrawn"
    late = person.send({"regions": []}, turn=1, log=[{"page": "a", "n": 2, "t": 1, "type": "x"}])
    assert late.status_code == 409
    assert not (Response.objects.exists() or LogBatch.objects.exists())
    assert not Place.objects.filter(taken=True).exists()
    data = dataset_of(study)
    assert data.participants.status.tolist() == ["withdrawn"] and data.trials.empty
    assert person.join().json()["state"]["status"] == "withdrawn"


def test_instructions_show_pictures_and_video_but_no_markup_of_their_own(tmp_path):
    (tmp_path / "a b.png").write_bytes(b"picture")
    (tmp_path / "how.mp4").write_bytes(b"video")
    text = "<script>x</script> ![A](a%20b.png) ![How](how.mp4) [x](javascript:y)<!-- note -->"
    (tmp_path / "how.md").write_text(text)
    html = Person(build("[instructions: how.md, annotate]", folder=tmp_path)).screen["html"]
    assert "<script" not in html and 'href="javascript' not in html and "note" not in html
    picture, video = (html.split(f'<{tag} src="')[1].split('"')[0] for tag in ("img", "video"))
    assert [Client().get(url).getvalue() for url in (picture, video)] == [b"picture", b"video"]


def test_a_missing_picture_leaves_nothing_behind(tmp_path, settings):
    before = set(settings.MEDIA_ROOT.glob("studies/*"))
    with pytest.raises(EarmarkError, match=r"gone\.png"):
        build("[instructions: 'See ![](gone.png)', annotate]", folder=tmp_path)
    assert not Study.objects.exists() and set(settings.MEDIA_ROOT.glob("studies/*")) == before


def test_counting_the_tones_in_the_audio_passes_the_tone_test():
    person = Person(build("[volume, screening: {test: tones, items: 8}, annotate]"))
    assert listen(person.screen["audio"])[0].std() > 0.001
    person.go_on()
    counts = [len(loud_runs(*listen(item["audio"]))) for item in person.screen["items"]]
    assert person.send({"responses": counts}).json()["screen"]["kind"] == "annotate"


def test_headphones_pass_and_loudspeakers_run_out_of_tries():
    study = build("[screening: {test: headphones, tries: 2}, annotate]", people=1)

    def quietest(person, hear):
        thirds = [np.array_split(listen(i["audio"])[0], 3) for i in person.screen["items"]]
        return {"responses": [int(np.argmin([hear(t) for t in tones])) + 1 for tones in thirds]}

    speakers = Person(study)
    for attempt in (1, 2):
        assert speakers.screen["attempt"] == attempt
        speakers.send(quietest(speakers, lambda tone: np.abs(tone.sum(axis=1)).max()))
    assert speakers.state["status"] == "screened_out" and not speakers.state["ending"]["code"]
    phones = Person(study)
    phones.send(quietest(phones, lambda tone: np.abs(tone).max()))
    assert phones.screen["kind"] == "annotate" and phones.row.place_id == speakers.row.place_id
    assert dataset_of(study).screenings.correct.tolist() == [0, 0, 6]


def test_pick_class_has_three_targets_among_ten_and_an_example_apart():
    person = Person(build("[screening: {test: pick-class, label: knock}, annotate]"))
    sounds = [person.screen["example"], *(item["audio"] for item in person.screen["items"])]
    assert len({Client().get(url).getvalue() for url in sounds}) == 11
    assert sorted(person.hints()["responses"]) == [0] * 7 + [1] * 3
    assert "10 sounds, but 1" in person.send({"responses": [1]}).json()["detail"]
    assert person.send({"responses": [1] * 10}).json()["screen"]["attempt"] == 2
    assert person.go_on().screen["kind"] == "annotate"


def test_calibration_plays_known_levels_and_stores_each_judgement():
    study = build("[calibration: {levels: [-6, 12, 24], labels: [engine]}, annotate]")
    person = Person(study)
    heard = {
        hint["level"]: pyloudnorm.Meter(44100).integrated_loudness(listen(item["audio"])[0])
        for hint, item in zip(person.hints()["items"], person.screen["items"], strict=True)
    }
    assert heard[24] - heard[12] == pytest.approx(12, abs=1)
    person.finish()
    judged = dataset_of(study).calibrations
    assert dict(zip(judged.level, judged.proximity, strict=True)) == {
        -6: "far",
        12: "near",
        24: "near",
    }


def test_practice_gives_feedback_and_repeats_until_the_score_is_reached():
    study = build("[practice: {min_score: 0.8, min_seconds: 4, tries: 2}, annotate]")
    person = Person(study)
    assert "at least 4 seconds" in person.send({"regions": []}, elapsed=1).json()["detail"]
    person.send({"regions": []})
    assert (person.screen["score"], person.screen["again"]) == (0, True) and person.screen["truth"]
    person.go_on(2)
    assert (person.screen["score"], person.screen["again"]) == (1, False)
    person.finish()
    trials = dataset_of(study).trials
    assert trials.role.tolist() == ["practice", "practice", "main", "main"]
    hopeless = Person(study)
    for answer in [{"regions": []}, {}] * 2:
        hopeless.send(answer)
    assert (hopeless.row.status, hopeless.row.reason) == (
        "screened_out",
        "scored too low in practice",
    )


def test_check_trials_look_like_the_others_and_stay_out_of_the_analysis():
    study = build("[annotate: {checks: 1}]")
    person, seen = Person(study), []
    while person.screen:
        seen.append({k: v for k, v in person.screen.items() if k not in ("audio", "spectrogram")})
        person.go_on()
    assert [screen.pop("number") for screen in seen] == [1, 2, 3] and seen[0] == seen[1] == seen[2]
    data = dataset_of(study)
    assert sorted(data.trials.role) == ["check", "main", "main"]
    assert data.analysed.position.tolist() == [1, 2]


def test_must_listen_and_the_time_limit():
    study = build("[annotate: {must_listen: true, time_limit: 20, proximity: true}]")
    person = Person(study)
    assert "Listen to the whole" in person.send({"regions": [], "heard": 0.5}).json()["detail"]
    regions = [{"onset": 0, "offset": 1}, {"onset": 1, "offset": 2, "label": "horn"}]
    cut_short = {"regions": regions, "heard": 0.5, "timed_out": True}
    assert "not up yet" in person.send(cut_short, elapsed=3).json()["detail"]
    assert person.send(cut_short, elapsed=20).status_code == 200
    data = dataset_of(study)
    assert data.trials.timed_out.tolist() == [True] and data.annotations.label.tolist() == ["horn"]
    assert data.interactions[["type", "end"]].values.tolist() == [["unlabelled_region", 1]]


QUESTIONS = """[
  {id: ease, type: likert, text: Easy, points: 5}, {id: fun, type: slider, text: Fun},
  {id: ear, type: single, text: Ear, options: [left, right]},
  {id: pets, type: multiple, text: Pets, options: [cat, dog, fish]},
  {id: age, type: number, text: Age, min: 18}, {id: note, type: text, text: N, required: false}]"""
ANSWERS = {"ease": 5, "fun": 0, "ear": "left", "pets": ["cat", "fish"], "age": 30.5}


def test_each_question_takes_only_its_own_kind_of_answer():
    study = build(f"[questionnaire: {QUESTIONS}, annotate]")
    person = Person(study)
    wrong = [("ease", 6), ("ease", True), ("fun", 1.5), ("fun", None), ("ear", "both"), ("age", 17)]
    for name, value in [*wrong, ("pets", ["cat", "cat"]), ("note", 3), ("other", 1)]:
        reply = person.send({"answers": ANSWERS | {name: value}})
        assert reply.status_code == 400 and f"'{name}'" in reply.json()["detail"]
    person.send({"answers": ANSWERS | {"note": "=1+1\x00"}})
    assert dataset_of(study).answers[["question", "value"]].values.tolist() == [
        *(["age", "30.5"], ["ear", "left"], ["ease", "5"], ["fun", "0"]),
        *(["note", "=1+1\ufffd"], ["pets", "cat"], ["pets", "fish"]),
    ]


def test_steps_in_a_block_are_tied_to_its_condition():
    steps = """[each_block: [
      instructions: {text: No picture now, when: {visualization: none}}, annotate,
      questionnaire: [{id: ease, type: likert, text: Easy}]]]"""
    study = build(steps, people=4, extra="within: {visualization: [waveform, none]}")
    flows = set()
    for person in (Person(study), Person(study)):
        flow = []
        while screen := person.screen:
            flow.append(screen.get("visualization", screen["kind"]))
            if screen["kind"] == "questionnaire":
                person.send({"answers": {"ease": 7 if flow[-2] == "waveform" else 1}})
            else:
                person.go_on()
        flows.add(" ".join(flow))
    assert flows == {
        "waveform questionnaire instructions none questionnaire",
        "instructions none questionnaire waveform questionnaire",
    }
    answers = dataset_of(study).answers
    assert sorted(answers[["visualization", "block", "value"]].values.tolist()) == [
        *(["none", 1, "1"], ["none", 2, "1"], ["waveform", 1, "7"], ["waveform", 2, "7"])
    ]
