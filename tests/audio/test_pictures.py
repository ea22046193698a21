import io
import json

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy.signal import find_peaks

from earmark.audio import pcen, picture_tiles, pictures
from earmark.audio.frames import frames_of
from earmark.audio.picture_style import Style
from earmark.base import EarmarkError


def hiss(seconds, rate, level=1e-3):
    return level * np.random.default_rng(0).standard_normal(round(seconds * rate))


def call(samples, rate, hertz, at, seconds, level=0.3):
    """Adds a tone that begins `at` seconds in."""
    time = np.arange(round(seconds * rate)) / rate
    tone = level * np.sin(2 * np.pi * hertz * time) * np.hanning(len(time))
    samples[round(at * rate) :][: len(time)] += tone
    return samples


def brightest(image):
    """(share of the width, share of the height from the bottom)."""
    rows, columns = np.nonzero(image > 0.9 * image.max())
    return (columns.mean() + 0.5) / image.shape[1], 1 - (rows.mean() + 0.5) / image.shape[0]


@pytest.fixture
def stored(tmp_path):
    """Writes a sound and its whole picture, as building a study does."""

    def store(samples, style):
        soundfile.write(tmp_path / "a.wav", samples, style.rate, "PCM_16")
        with frames_of(tmp_path / "a.wav") as frames:
            (tmp_path / "a.webp").write_bytes(pictures.spectrogram(frames, style.rate, style=style))
        return tmp_path / "a.wav", tmp_path / "a.webp"

    return store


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
        200 * dict(Style.of(rate).axis.ticks())[2000], abs=2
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


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 96000])
def test_the_usual_axis_keeps_the_ticks_that_version_1_stored(rate):
    top = min(rate / 2, 16000)
    assert Style.of(rate).axis.ticks() == [
        (hz, round(np.log1p(hz / 700) / np.log1p(top / 700), 4))
        for hz in (250, 500, 1000, 2000, 4000, 8000)
        if hz < 0.9 * top
    ]


def test_the_usual_picture_is_that_of_version_1():
    samples = call(hiss(1, 44100, 0.01), 44100, 1000, at=0.1, seconds=0.3)
    eighths = lightness(pictures.spectrogram(samples, 44100, 200)).reshape(4, 80, 2, 100)
    then = [61.84, 62.58, 48.68, 48.33, 46.72, 34.71, 18.99, 18.61]
    assert list(eighths.mean(axis=(1, 3)).ravel()) == pytest.approx(then, abs=0.1)


@pytest.mark.parametrize("scale", ["mel", "linear", "log"])
@pytest.mark.parametrize(
    "given", [{}, {"low_hz": 900, "high_hz": 5000, "window_ms": 50}, {"high_hz": 20000}]
)
def test_a_tone_is_drawn_where_the_axis_says(scale, given):
    style = Style.of(16000, scale=scale, **given)
    samples = call(hiss(2, 16000), 16000, 3000, at=0.45, seconds=0.1)
    across, up = brightest(lightness(pictures.spectrogram(samples, 16000, 200, style=style)))
    assert (across, up) == pytest.approx((0.25, style.axis.share_of(3000)), abs=0.006)


@pytest.mark.parametrize(("rate", "hertz"), [(256_000, 80_000), (96_000, 40_000), (48_000, 22_000)])
def test_a_5_ms_ultrasonic_call_is_seen_by_default(rate, hertz):
    samples = call(hiss(2, rate), rate, hertz, at=0.5, seconds=0.005)
    image = lightness(pictures.spectrogram(samples, rate, style=Style.of(rate, True)))
    assert brightest(image) == pytest.approx((0.25125, 2 * hertz / rate), abs=0.005)
    assert 2 <= np.sum(image.max(axis=0) > 0.9 * image.max()) <= 4  # columns of 1.25 ms


def test_channels_in_antiphase_do_not_cancel():
    tone = call(hiss(1, 8000), 8000, 1000, at=0.2, seconds=0.2)
    both = np.stack([tone, -tone], axis=1)
    assert pictures.spectrogram(both, 8000, 100) == pictures.spectrogram(tone, 8000, 100)
    assert list(pictures.peaks(both * [0.5, 1], 50)) == list(pictures.peaks(tone, 50))


def test_peaks_are_the_same_in_blocks_as_whole():
    samples = hiss(1, 2_500_000).astype("f4")
    assert list(pictures.peaks(samples, 100)) == list(np.abs(samples).reshape(100, -1).max(axis=1))


def test_the_dynamic_range_and_the_colour_map_are_as_asked():
    samples = call(np.zeros(8000), 8000, 1000, at=0, seconds=0.5)
    call(samples, 8000, 1000, at=0.5, seconds=0.5, level=0.03)

    def drawn(**given):
        return pictures.spectrogram(samples, 8000, 100, style=Style.of(8000, **given))

    for range_db in (30, 80):
        image = lightness(drawn(dynamic_range_db=range_db, colour_map="gray", high_hz=1100))
        assert np.median(image.max(axis=0)[73:77]) == pytest.approx(255 * (1 - 20 / range_db), 0.1)
    corner = Image.open(io.BytesIO(drawn(colour_map="viridis_r"))).getpixel((25, 2))
    assert corner == pytest.approx((253, 231, 37), abs=4)


def test_pcen_equals_librosas():
    import librosa

    magnitudes = np.random.default_rng(0).gamma(0.5, size=(300, 8)).astype("f4")
    ours = pcen.normalised(magnitudes, pcen.smoothed(magnitudes, 0.025))
    weight = (np.sqrt(1 + 4 * 16**2) - 1) / (2 * 16**2)
    start = (1 - weight) * 2.0**31 * magnitudes[:16].mean(axis=0)
    theirs = librosa.pcen(2.0**31 * magnitudes.T, sr=8000, hop_length=200, zi=start[:, None])
    assert pytest.approx(theirs, abs=1e-4) == ours.T


def test_pcen_shows_a_faint_call_above_a_loud_hum():
    samples = hiss(4, 8000) + 0.5 * np.sin(2 * np.pi * 500 * np.arange(32000) / 8000)
    call(samples, 8000, 2000, at=2.95, seconds=0.1, level=0.01)
    style = Style.of(8000, pcen=True)
    plain = lightness(pictures.spectrogram(samples, 8000, 200))
    normalised = lightness(pictures.spectrogram(samples, 8000, 200, style=style))
    assert brightest(plain)[1] == pytest.approx(style.axis.share_of(500), abs=0.02)
    assert brightest(normalised) == pytest.approx((0.75, style.axis.share_of(2000)), abs=0.02)


@pytest.mark.parametrize(
    ("given", "message"),
    [({"low_hz": 4000}, "holds nothing above 4000 Hz"), ({"window_ms": 1}, "from 2 to 2048 ms")],
)
def test_what_a_rate_rules_out_is_refused(given, message):
    with pytest.raises(EarmarkError, match=message):
        Style.of(8000, **given)


def test_zooming_parts_two_clicks_that_the_whole_picture_joins(stored):
    samples = hiss(10, 44100, 1e-4)
    samples[[round(44100 * 2.7), round(44100 * 2.705)]] = 0.5

    def clicks(image):
        return find_peaks(lightness(image)[:100].mean(axis=0), prominence=20)[0]

    sound, whole = stored(samples, style := Style.of(44100))
    assert len(clicks(whole.read_bytes())) == 1
    columns = clicks(picture_tiles.spectrogram_tile(sound, whole, style, 4, 4))
    assert 2.5 + 0.625 * (columns + 0.5) / 1280 == pytest.approx([2.7, 2.705], abs=0.0006)
    loud = np.array(json.loads(picture_tiles.waveform_tile(sound, 4, 4))) > 0.4
    assert 2.5 + 0.625 * np.nonzero(loud)[0] / 1280 == pytest.approx([2.7, 2.705], abs=0.0005)
    fixed = Style.of(44100, window_ms=23)
    assert len(clicks(picture_tiles.spectrogram_tile(sound, whole, fixed, 4, 4))) == 1


@pytest.mark.parametrize("given", [{}, {"pcen": True}, {"colour_map": "gray_r", "window_ms": 8}])
def test_a_tile_has_the_colours_of_its_part_of_the_whole(stored, given):
    samples = call(hiss(10, 16000, 0.01), 16000, 1000, at=1, seconds=1)
    samples[round(6.6 * 16000) : round(6.8 * 16000)] *= 8
    sound, whole = stored(samples, style := Style.of(16000, **given))
    for index in (0, 11, 15):
        tile = lightness(picture_tiles.spectrogram_tile(sound, whole, style, 4, index))
        part = lightness(whole.read_bytes())[:, 100 * index :][:, :100]
        assert tile[:160].mean() == pytest.approx(part[:160].mean(), abs=6)


@pytest.mark.parametrize("rate", [8000, 44100, 500_000])
@pytest.mark.parametrize("duration", [0.05, 10, 1800])
def test_no_tile_is_of_more_than_a_few_million_frames(duration, rate):
    levels = picture_tiles.levels(duration, Style.of(rate), 1600)
    assert duration * rate / 2 ** levels[0] <= picture_tiles.MOST_FRAMES
    assert duration / 2 ** levels[-1] <= (0.08 if rate > 192_000 else 0.7)
