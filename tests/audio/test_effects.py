import numpy as np
import pytest

from earmark.audio.effects import shifted
from tests.soundscapes.helpers import RATE, tone


@pytest.mark.parametrize(
    ("semitones", "stretch"), [(12, 1), (0, 2), (-5, 0.5), (24, 4), (-24, 0.25)]
)
def test_pitch_and_length_change_apart(semitones, stretch):
    result = shifted(tone(2, 500).astype(np.float32), RATE, semitones, stretch)
    assert len(result) == 2 * RATE * stretch
    hz = np.abs(np.fft.rfft(result)).argmax() * RATE / len(result)
    assert hz == pytest.approx(500 * 2 ** (semitones / 12), rel=0.01)
    for end in (result[: len(result) // 20], result[-len(result) // 20 :]):
        assert end.std() > 0.5 * result.std()


@pytest.mark.parametrize(("semitones", "stretch"), [(3, 1), (-3, 0.8), (0, 1.25), (0, 2)])
def test_a_knock_stays_at_its_stretched_time(semitones, stretch):
    knock = np.zeros(RATE, np.float32)
    knock[RATE // 2 :][:800] = tone(0.05, 900) * np.exp(-np.arange(800) / 200)
    energy = np.square(shifted(knock, RATE, semitones, stretch))
    near = np.abs(np.arange(len(energy)) / RATE - 0.51 * stretch) < 0.03 * stretch
    assert energy[near].sum() > 0.98 * energy.sum()


@pytest.mark.parametrize("length", [1, 240])
def test_the_shortest_sounds_can_be_shifted(length):
    result = shifted(np.ones(length, np.float32), 8000, -24, 4)
    assert result.shape == (4 * length,) and np.isfinite(result).all()
