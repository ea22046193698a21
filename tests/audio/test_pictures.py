import io

import numpy as np
import pytest
from PIL import Image

from earmark.audio import pictures


def lightness(image):
    return np.asarray(Image.open(io.BytesIO(image)).convert("L"), float)


def test_peaks_keep_the_largest_magnitude():
    assert list(pictures.peaks(np.array([0.25, -0.5, 0, 0, 1, 0]), 3)) == [0.5, 0, 1]
    assert len(pictures.peaks(np.ones(3), 10)) == len(pictures.peaks(np.ones(0), 10)) == 10


@pytest.mark.parametrize("rate", [8000, 44100, 96000])
def test_a_tone_is_drawn_at_its_time_and_its_tick(rate):
    time = np.arange(4 * rate) / rate
    samples = np.sin(2 * np.pi * 2000 * time) * np.exp(-(((time - 1) / 0.02) ** 2))
    image = lightness(pictures.spectrogram(samples, rate, 400, 200))
    rows, columns = np.nonzero(image > 0.9 * image.max())
    assert columns.mean() == pytest.approx(99.5, abs=1)
    assert 199.5 - rows.mean() == pytest.approx(
        200 * dict(pictures.frequency_ticks(rate))[2000], abs=2
    )


def test_a_short_click_shows_in_a_long_recording():
    samples = np.zeros(600 * 8000, np.float32)
    samples[1_234_567:][:40] = 1
    image = lightness(pictures.spectrogram(samples, 8000, 100, 50))
    assert image.mean(axis=0).argmax() == 25


@pytest.mark.parametrize("length", [1, 441000])
def test_noise_and_silence_make_small_images(length):
    noise = np.random.default_rng(0).uniform(-1, 1, length)
    assert len(pictures.spectrogram(noise, 44100)) < 200_000
    assert lightness(pictures.spectrogram(0 * noise, 44100)).max() < 20
