"""The `picture` section, from the study file to the tiles of a zoomed view."""

import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PIL import Image

from earmark.base import EarmarkError
from earmark.collect import zoom
from earmark.collect.export import dataset_of
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Study
from earmark.design import parse_study
from earmark.design.picture import COLOUR_MAPS
from earmark.design.study import read_resolved
from earmark.http.limits import Allowance
from earmark.storage import files
from tests.collect.conftest import SCENES, Person, build


def design(steps, extra=""):
    text = f"name: a\nparticipants_per_cell: 1\nsteps: {steps}\n{extra}\n{SCENES}"
    return parse_study({"study.yaml": text})


def fetched(person, url):
    reply = person.http.get(url)
    assert reply.status_code == 200
    return reply.getvalue()


def interface(study):
    return " ".join(dataset_of(study).info.methods["Interface"])


@pytest.mark.parametrize(
    ("settings", "extra", "message"),
    [
        ("{visualization: waveform, picture: log}", "", "no condition .* shows a spectrogram"),
        ("{picture: log}", "between: {visualization: [waveform, none]}", "shows a spectrogram"),
        ("{visualization: none}", "between: {picture: [mel, log]}", "shows a spectrogram"),
        ("{}", "between: {look: {a: {}, b: {visualization: none, picture: log}}}", "look.b"),
        ("{picture: {colour_map: virdis}}", "", "Did you mean 'viridis'"),
        ("{picture: {color_map: gray}}", "", "Did you mean 'colour_map'"),
        ("{picture: {low_hz: 900, high_hz: 800}}", "", "above `low_hz`"),
        ("{picture: {low_hz: 0}}", "between: {picture: {a: mel, b: log}}", "cannot reach 0 Hz"),
        ("{picture: {pcen: true, dynamic_range_db: 40}}", "", "does not apply with `pcen`"),
    ],
)
def test_a_picture_that_cannot_be_shown_is_refused(settings, extra, message):
    with pytest.raises(EarmarkError, match=message):
        design(f"[annotate: {settings}]", extra)


def test_a_level_is_laid_over_the_steps_picture():
    factors = "between: {picture: [Linear, pcen, Grey_r], visualization: [spectrogram, none]}"
    read = read_resolved(design("[annotate: {picture: {high_hz: 3000}}]", factors).resolved())
    shown = [task.picture for task in read.variants() if task.visualization == "spectrogram"]
    assert [picture.model_dump(exclude_defaults=True) for picture in shown] == [
        {"high_hz": 3000} | own
        for own in ({"scale": "linear"}, {"pcen": True}, {"colour_map": "gray_r"})
    ]
    # Stored files are found by this.
    assert shown[0].digest == "86275fb443c5"


def test_every_colour_map_is_matplotlibs():
    import matplotlib

    assert {name + end for name in COLOUR_MAPS for end in ("", "_r")} <= set(matplotlib.colormaps)


def test_a_range_that_no_stimulus_reaches_is_refused(db):
    with pytest.raises(EarmarkError, match="no stimulus holds anything above 4000 Hz"):
        build("[annotate: {picture: {high_hz: 80000}}]")


def test_each_condition_gets_its_own_picture_drawn_once(db):
    factors = """between:
  picture: {usual: {}, paper: {scale: linear, high_hz: 3000, colour_map: gray_r, window_ms: 16}}
  visualization: [spectrogram, waveform]
  time_limit: [60, 90]"""
    study = build("[annotate]", people=1, extra=factors)
    endings = [name.rpartition(".")[2] for name in files.names(f"{study.prefix}/media")]
    assert (endings.count("webp"), endings.count("json")) == (4, 2)
    usual, waveform, paper = (Person(study, "preview", cell) for cell in (0, 2, 4))
    assert usual.screen["frequency_axis"] == {"low_hz": 0, "high_hz": 4000, "scale": "mel"}
    assert paper.screen["frequency_axis"] == {"low_hz": 0, "high_hz": 3000, "scale": "linear"}
    assert [1500, 0.5] in paper.screen["frequency_ticks"]
    assert waveform.screen["frequency_axis"] is None
    for tile in ("", "/3/7"):
        grey = np.asarray(
            Image.open(io.BytesIO(fetched(paper, paper.screen["spectrogram"] + tile)))
        )
        assert np.ptp(grey, axis=2).max() <= 2
    assert fetched(waveform, waveform.screen["peaks"] + "/3/7").count(b",") == 1279
    said = interface(study)
    assert "With picture “usual”, it had a mel frequency axis from 0 Hz to 4 kHz" in said
    assert "from 0 Hz to 3 kHz, a Hann window of 16 ms and Matplotlib’s colour map “gray_r”" in said


def test_a_bats_call_is_drawn_with_no_settings(db, tmp_path):
    time = np.arange(256_000) / 256_000
    call = np.sin(2 * np.pi * 80_000 * time) * np.exp(-(((time - 0.7) / 0.0015) ** 2))
    (tmp_path / "bats").mkdir()
    soundfile.write(tmp_path / "bats/a.wav", 0.5 * np.stack([call, -call], axis=1), 256_000)
    extra = "recordings: {folder: bats}\nlabels: [bat]"
    person = Person(study := build("[annotate]", extra=extra, folder=tmp_path))
    assert person.screen["frequency_axis"] == {"low_hz": 0, "high_hz": 128_000, "scale": "linear"}
    for tile, onset, seconds in (("", 0, 1), ("/4/11", 11 / 16, 1 / 16)):
        image = Image.open(io.BytesIO(fetched(person, person.screen["spectrogram"] + tile)))
        rows, columns = np.nonzero(np.asarray(image.convert("L")) > 220)
        assert onset + seconds * columns.mean() / image.width == pytest.approx(0.7, abs=0.001)
        assert 128 * (1 - rows.mean() / image.height) == pytest.approx(80, abs=1)
    assert "a linear frequency axis from 0 Hz to 128 kHz, a Hann window of 2 ms" in interface(study)


def test_tiles_are_a_persons_own_and_never_hold_up_a_save(study, monkeypatch):
    person = Person(study).go_on()
    url, audio = person.screen["spectrogram"], person.screen["audio"]

    def status(path):
        return person.http.get(path).status_code

    assert person.screen["detail_levels"] == [1, 2, 3, 4]
    for wrong in (f"{url}/0/0", f"{url}/5/0", f"{url}/2/4", f"{audio}/1/0", "/api/media/a/1/1/0"):
        assert status(wrong) == 404
    assert status(f"{url}/2/3") == 200
    with zoom.DRAWING_AT_ONCE, zoom.DRAWING_AT_ONCE:
        assert (status(f"{url}/2/3"), status(f"{url}/2/2")) == (200, 429)
        person.go_on()
    monkeypatch.setattr(zoom, "CPU_SECONDS", Allowance("tiles", 0, 0))
    assert [status(f"{url}/2/{index}") for index in (2, 1, 2)] == [200, 429, 200]
    monkeypatch.setattr(zoom, "OF_A_PERSON", Allowance("tiles", 1, 0))
    assert [status(f"{url}/2/3") for _ in range(2)] == [200, 429]
    person.finish()
    assert status(f"{url}/2/3") == 404


def test_a_study_built_before_tiles_stays_as_it_was(study):
    del study.about["zoom_detail"]
    Study.objects.update(about=study.about)
    frozen_revision.cache_clear()
    person = Person(study).go_on()
    assert person.screen["detail_levels"] == []
    assert person.http.get(person.screen["spectrogram"] + "/1/0").status_code == 404
    assert "zooming" not in interface(study)


def test_describing_a_picture_loads_nothing_that_draws():
    code = """
import sys, types
from earmark.design.picture import Picture
from earmark.tasks.drawings import Drawing
drawing = Drawing.of("spectrogram", Picture(colour_map="jet", pcen=True))
stimulus = types.SimpleNamespace(key="a", duration=10, rate=44100, columns={})
assert drawing.levels(stimulus, {"zoom_detail": True}) and drawing.style(stimulus).axis.ticks()
print(*{"scipy", "matplotlib", "PIL", "soundfile", "librosa"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
