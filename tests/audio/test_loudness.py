import numpy as np
import pyloudnorm
import pytest

from earmark.audio import loudness


def bursts(rng, length):
    """Noise whose level jumps over 90 dB, so that both gates matter."""
    levels = 10 ** rng.uniform(-5, -0.5, 6)
    return rng.standard_normal(length) * levels[np.arange(length) * 6 // length]


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 48000])
def test_the_steps_agree_with_pyloudnorm(rate):
    rng = np.random.default_rng(rate)
    for seconds in rng.uniform(0.05, 5, 12):
        samples = bursts(rng, int(seconds * rate))
        tiled = np.tile(samples, int(np.ceil(0.5 * rate / len(samples))))
        expected = pyloudnorm.Meter(rate).integrated_loudness(tiled)
        energies = loudness.hop_energies(loudness.weighted(tiled, rate), rate)
        stepwise = loudness.gated(loudness.block_powers(energies, len(tiled), rate))
        assert stepwise == pytest.approx(expected, abs=0.02)
        assert loudness.integrated(samples, rate) == expected


def test_the_standards_reference_tone():
    tone = np.sin(2 * np.pi * 997 * np.arange(96000) / 48000)
    assert loudness.integrated(tone, 48000) == pytest.approx(-3.01, abs=0.05)


def test_silence_has_no_loudness():
    assert loudness.integrated(np.zeros(8000), 8000) == -np.inf
    assert loudness.integrated(np.zeros(0), 8000) == -np.inf


def test_an_edit_measures_as_the_edited_sound_does():
    rng = np.random.default_rng(0)
    for _ in range(200):
        length = int(rng.integers(4000, 40000))
        energies = loudness.hop_energies(bursts(rng, length), 8000)
        first, last = np.sort(rng.choice(len(energies) + 1, 2, replace=False))
        edited = energies.copy()
        edited[first:last] *= 10 ** rng.uniform(-4, 4)
        found = loudness.EditableSound(energies, length, 8000).lufs_with(first, edited[first:last])
        assert found == pytest.approx(loudness.gated(loudness.block_powers(edited, length, 8000)))
