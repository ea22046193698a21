"""`boxes: true`, from the study file to the report."""

import numpy as np
import pytest
import soundfile

from earmark.analysis import Dataset, write_export
from earmark.analysis.box_scores import BoxScoring
from earmark.analysis.scores import Scoring
from earmark.audio.bandwidth import occupied_band
from earmark.base import EarmarkError
from earmark.collect.export import dataset_of
from earmark.design import parse_study
from earmark.monitoring import review, timelines
from earmark.monitoring.roster import built
from tests.collect.conftest import SCENES, Person, build
from tests.formats.samples import raven

RATE = 16000


def noise(low, high, seconds=2):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(0, 0.2, seconds * RATE))
    hertz = np.fft.rfftfreq(seconds * RATE, 1 / RATE)
    return np.fft.irfft(spectrum * ((low <= hertz) & (hertz <= high))).astype("f4")


def test_a_band_is_measured_where_it_was_planted():
    assert occupied_band(noise(2000, 4500), RATE) == pytest.approx((2000, 4500), abs=30)
    tone = np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE).astype("f4")
    assert occupied_band(tone, RATE) == pytest.approx((891, 1122), abs=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [annotate: {boxes: true, visualization: waveform}]", "spectrogram"),
        ("steps: [annotate: {boxes: true}]\nbetween: {visualization: [spectrogram, none]}", "spec"),
        (
            "steps: [annotate]\nbetween: {must_listen: [true, false]}\n"
            "analysis: {outcome: box_f, contrasts: [compare: {must_listen: ['true', 'false']}]}",
            "boxes: true",
        ),
    ],
)
def test_what_cannot_have_boxes_is_refused(text, message):
    with pytest.raises(EarmarkError, match=message):
        parse_study({"study.yaml": f"name: a\nparticipants_per_cell: 1\n{SCENES}\n{text}"})


def test_mixed_events_get_their_bands_only_in_a_study_with_boxes(db, tmp_path):
    for label, band in {"hum": (300, 900), "hiss": (2000, 4500)}.items():
        (tmp_path / "bank" / label).mkdir(parents=True)
        soundfile.write(tmp_path / "bank" / label / "a.wav", noise(*band), RATE)
    scenes = f"soundscapes: {{sounds: bank, per_cell: 2, duration: 4, sample_rate: {RATE}}}"
    study = build("[practice, annotate: {boxes: true}]", extra=scenes, folder=tmp_path)
    events = dataset_of(study).events
    planted = events["label"].map({"hum": (300, 900), "hiss": (2000, 4500)}).tolist()
    assert np.abs(events[["low_hz", "high_hz"]].to_numpy() - planted).max() < 60
    plain = Person(build("[annotate]", name="plain"))
    assert dataset_of(plain.study).events["low_hz"].isna().all()
    region = plain.right_answer()["regions"][0] | {"low_hz": 1, "high_hz": 2}
    assert "does not ask" in plain.send({"regions": [region]}).content.decode()


def test_a_truth_without_bands_is_scored_on_time_and_says_so(db, tmp_path):
    (tmp_path / "audio").mkdir()
    soundfile.write(tmp_path / "audio/a.wav", noise(500, 3000, 3), RATE)
    (tmp_path / "audio/a.txt").write_text("1\t2\towl\n")
    study = build("[annotate: {boxes: true}]", extra="recordings: {folder: audio}", folder=tmp_path)
    assert "scored on time alone" in " ".join(study.about["warnings"])
    box = {"onset": 1, "offset": 1.5, "label": "owl", "low_hz": 900, "high_hz": 1000}
    assert Person(study).send({"regions": [box]}).status_code == 200
    assert dataset_of(study).trials["score"].tolist() == [0.5]


def test_the_stored_score_is_the_one_that_an_export_gives(db, tmp_path):
    (tmp_path / "audio").mkdir()
    soundfile.write(tmp_path / "audio/a.wav", noise(500, 3000, 3), RATE)
    (tmp_path / "audio/a.selections.txt").write_text(raven(["Annotation"], (1, 2, "owl")))
    extra = "recordings: {folder: audio}"
    person = Person(build("[annotate: {boxes: true}]", extra=extra, folder=tmp_path))

    region = {"onset": 1.5, "offset": 2.5, "label": "owl"}
    for band in ({"low_hz": 900}, {"low_hz": 9, "high_hz": 8}, {"low_hz": 9, "high_hz": 80000}):
        assert person.send({"regions": [region | band]}).status_code == 400
    assert person.send({"regions": [region | {"low_hz": 1750, "high_hz": 4250}]}).status_code == 200

    # A quarter of each box is shared.
    (trial,) = review.work_of(person.study, person.row.pseudonym).trials
    assert trial.score == pytest.approx(1 / 7)
    assert (trial.truth[0].high_hz, trial.regions[0].high_hz) == (3000, 4250)
    drawn = timelines.timeline(built(person.study), "a", trial.picture, trial.truth, trial.regions)
    tops = [100 * (1 - np.log1p(hertz / 700) / np.log1p(8000 / 700)) for hertz in (3000, 4250)]
    assert [box.y for box in drawn.boxes] == pytest.approx(tops, abs=0.01)
    write_export(dataset_of(person.study), tmp_path / "export")
    (scored,) = BoxScoring(Scoring(Dataset.load(tmp_path / "export"))).trials.itertuples()
    assert (scored.box_overlap, scored.score) == pytest.approx((1 / 7, 1 / 7))
