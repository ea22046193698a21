"""Two channels and ultrasound reach the stimuli, and a bank loses neither without a word."""

import numpy as np
import pytest
import soundfile

from earmark.audio import decode, playable, ultrasound
from earmark.audio.channels import folded
from earmark.base import EarmarkError
from earmark.soundscapes import generate
from tests.soundscapes.helpers import study, tables, tone, write


def hiss(seconds, rate, level=0.003):
    return level * np.random.default_rng(0).standard_normal(int(seconds * rate))


def with_call(sound, rate, hz, level=0.4, seconds=0.05, at=0.5):
    call = tone(seconds, hz, rate) * level / 0.3
    sound = sound.copy()
    sound[int(at * rate) :][: len(call)] += np.hanning(len(call)) * call
    return sound


def peak_hz(samples, rate):
    """Above the rumble of a background."""
    hz = np.fft.rfftfreq(len(samples), 1 / rate)
    return hz[(np.abs(np.fft.rfft(samples)) * (hz > 100)).argmax()]


def level_at(samples, hz, rate):
    return 2 * abs(np.mean(samples * np.exp(-2j * np.pi * hz * np.arange(len(samples)) / rate)))


def slam(rate):
    sound = hiss(1, rate)
    sound[rate // 2 :][: rate // 20] *= 80
    return sound


@pytest.mark.parametrize(
    ("rate", "make", "slowdown"),
    [
        (256_000, lambda r: with_call(hiss(1, r), r, 80_000), 10),
        (500_000, lambda r: with_call(hiss(1, r), r, 210_000), 20),
        (48_000, lambda r: with_call(hiss(1, r), r, 22_000), 10),
        (384_000, lambda r: with_call(hiss(1, r) + tone(1, 3000, r), r, 45_000, 0.01, 0.004), 10),
        (192_000, lambda r: tone(1, 40_000, r), 10),
        (192_000, lambda r: with_call(hiss(1, r), r, 4000), 1),
        (192_000, lambda r: tone(1, 500, r) + tone(1, 31_000, r) / 100, 1),
        (96_000, slam, 1),
        (96_000, lambda r: with_call(slam(r), r, 27_000, 0.02, at=0.56), 1),
        (44_100, lambda r: with_call(hiss(1, r) + tone(1, 500, r), r, 21_000, 0.02), 1),
        (384_000, slam, 1),
        (96_000, lambda r: hiss(1, r, 0.1), 1),
        (44_100, lambda r: with_call(hiss(1, r), r, 15_000), 1),
        (256_000, lambda r: hiss(0.001, r), 1),
    ],
)
def test_only_sound_that_cannot_be_heard_asks_to_be_slowed(rate, make, slowdown):
    sound = make(rate).astype("f4")
    for frames in (sound[:, None], np.c_[sound, -sound]):
        assert ultrasound.slowdown_for(ultrasound.call_in(frames, rate)) == slowdown


@pytest.mark.parametrize("seed", range(12))
def test_folding_keeps_the_length_and_every_tone(seed):
    rng, rate = np.random.default_rng(seed), 16000
    channels, count, length = rng.integers(3, 9), rng.integers(1, 3), rng.integers(8000, 9000)
    sound = np.zeros((length, channels), "f4")
    pitches = 500 * np.arange(1, 6)
    for hz in pitches:
        first, second = rng.choice(channels, 2, replace=False)
        sound[:, [first, second]] += np.outer(tone(1, hz)[:length], [1, -1])
    pieces = np.split(sound, np.sort(rng.integers(1, length, 6)))
    mixed = np.concatenate(list(folded(pieces, rate, channels, count)))
    assert mixed.shape == (length, count)
    for hz in pitches:
        loudest = max(level_at(channel, hz, rate) for channel in mixed.T)
        assert loudest > 0.9 * 0.3 / (channels - count + 1)
    alike = np.concatenate(list(folded([sound[:, [0, 0, 0]]], rate, 3, 1)))
    assert alike[:, 0] == pytest.approx(sound[:, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("rate", "slowdown"), [(256_000, 10), (500_000, 3), (44_100, 8), (384_000, 1), (88_201, 1)]
)
def test_a_copy_lasts_so_many_times_as_long_and_is_so_many_times_as_low(tmp_path, rate, slowdown):
    source = write(tmp_path / "a.wav", tone(0.5, 8000, rate), rate)
    playable.write_copy(source, tmp_path / "b.flac", slowdown)
    samples, heard = soundfile.read(tmp_path / "b.flac")
    assert 8000 <= heard <= 96000
    assert len(samples) / heard == pytest.approx(0.5 * slowdown, abs=0.001)
    assert peak_hz(samples, heard) == pytest.approx(8000 / slowdown, abs=2)


def test_recordings_keep_their_channels_and_their_rate(tmp_path):
    write(tmp_path / "field/bat.wav", with_call(hiss(1, 500_000), 500_000, 80_000), 500_000)
    write(tmp_path / "field/calm.wav", hiss(1, 500_000), 500_000)
    write(tmp_path / "field/wide.wav", np.c_[tone(), -tone()])
    write(tmp_path / "field/array.wav", np.c_[tone(), 0 * tone(), -tone(), tone(hz=900)])
    out = tmp_path / "out"
    plan = generate(study(tmp_path, recordings={"folder": "field"}), out)
    for name in ("bat.wav", "wide.wav"):
        made, given = (soundfile.read(folder / name) for folder in (out, tmp_path / "field"))
        assert np.array_equal(made[0], given[0]) and made[1] == given[1]
    left, right = soundfile.read(out / "array.wav")[0].T
    assert min(level_at(left, 440, 16000), level_at(right, 900, 16000)) > 0.09
    assert list(tables(out)[0]["auto_slowdown"]) == [1, 10, 10, 1]
    slowed, many = plan["info"]["sound_warnings"]
    assert "bat.wav" in slowed and "calm.wav" not in slowed and "array.wav" in many
    assert 'data-audio="check/bat.flac"' in (out / "index.html").read_text()
    assert peak_hz(*soundfile.read(out / "check/bat.flac")) == pytest.approx(8000, abs=5)


def test_a_search_gets_its_tracks_in_mono_at_a_rate_that_browsers_play(tmp_path):
    write(tmp_path / "field/a.wav", np.c_[tone(rate=192_000), tone(rate=192_000)], 192_000)
    write(tmp_path / "field/b.wav")
    (tmp_path / "t.csv").write_text("file,task,example\na.wav,owl,b.wav\n")
    recordings = {"folder": "field", "table": "t.csv"}
    generate(
        study(tmp_path, {"task": ["owl"]}, steps=["search"], recordings=recordings),
        tmp_path / "out",
    )
    assert decode.probe(tmp_path / "out/a.wav") == decode.AudioInfo(1, 96000, 1)


def scenes(folder, **settings):
    made = study(folder, sounds="bank", per_cell=1, duration=2, event_count=1, **settings)
    return generate(made, folder / "out")["info"]["sound_warnings"]


def test_a_clip_whose_channels_cancel_is_heard_in_its_scene(tmp_path):
    write(tmp_path / "bank/hum/a.wav", np.c_[tone(), -tone()] + np.c_[hiss(1, 16000), 0 * tone()])
    (warning,) = scenes(tmp_path)
    assert "hum/a.wav cancel" in warning
    samples, rate = soundfile.read(tmp_path / "out/s0001.wav")
    assert peak_hz(samples, rate) == pytest.approx(440, abs=2)


def test_a_call_above_the_scenes_rate_is_refused_until_the_rate_holds_it(tmp_path):
    rate = 256_000
    write(tmp_path / "bank/bat/a.wav", with_call(hiss(1, rate, 0.01), rate, 80_000), rate)
    with pytest.raises(EarmarkError, match=r"a\.wav has no sound below 22050 Hz"):
        scenes(tmp_path, sample_rate=44100)
    (warning,) = scenes(tmp_path, sample_rate=rate)
    assert "every scene is slowed" in warning
    assert peak_hz(*soundfile.read(tmp_path / "out/check/s0001.flac")) == pytest.approx(
        8000, abs=20
    )


def test_a_faint_call_that_is_lost_beside_a_loud_sound_is_named(tmp_path):
    rate = 192_000
    write(tmp_path / "bank/bat/a.wav", with_call(tone(1, 900, rate), rate, 45_000, 0.05), rate)
    (warning,) = scenes(tmp_path)
    assert "bat/a.wav lies above 8000 Hz" in warning
