"""Zooming in on a bat's call, with the line up and down."""

import io

import numpy as np
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect
from scipy.signal import find_peaks

from tests.browser.participant import PHONE

RATE, SECONDS = 256_000, 5
CALLS = (0.030, 0.034)  # too close to part in the whole picture
STUDY = """
name: zoomed
participants_per_cell: 1
within: {visualization: [spectrogram, waveform]}
within_order: fixed
recordings: {folder: .}
labels: [bat]
steps: [annotate: {repeat_stimuli: true, picture: gray_r}]
"""


def recording():
    time = np.arange(SECONDS * RATE) / RATE
    loudness = sum(np.exp(-(((time - at) / 0.0005) ** 2)) for at in CALLS)
    hiss = 1e-3 * np.random.default_rng(0).standard_normal(len(time))
    file = io.BytesIO()
    samples = hiss + 0.5 * loudness * np.sin(2 * np.pi * 80_000 * time)
    soundfile.write(file, samples, RATE, format="WAV")
    return file.getvalue()


def calls_seen(person, view_seconds):
    """The times of the dark marks above the middle of the picture, clear of the playhead."""
    image = Image.open(io.BytesIO(person.view.locator(".surface").screenshot())).convert("L")
    row = np.asarray(image, float)[round(image.height * (1 - 80 / 128))]
    columns = find_peaks(-row[10:-10], prominence=80)[0] + 10
    return list(columns / image.width * view_seconds)


def test_zooming_gives_detail_and_does_without_it_offline(site, newcomer):
    link = site.add_study("zoomed", STUDY, {"bat.wav": recording()})
    person = newcomer(PHONE).open(link)
    track = person.view.locator(".track")
    for picture in ("spectrogram", "waveform"):
        person.at("annotate")
        expect(track).to_have_attribute("data-visualization", picture)
        person.page.context.set_offline(True)
        for _ in range(6):
            person.button("Zoom in").tap()
        expect(track).to_have_attribute("data-drawn", "false")
        if picture == "spectrogram":
            expect(track).to_contain_class("light")
            assert len(calls_seen(person, SECONDS / 64)) == 1
        person.page.context.set_offline(False)
        expect(track).to_have_attribute("data-drawn", "true")
        assert calls_seen(person, SECONDS / 64) == pytest.approx(CALLS, abs=0.0006)
        person.main_button.click()
        person.go_on()
    person.at("completed")
