"""What lies under the events: generated noise or the experimenter's files, looped if short."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from threading import Lock

import numpy as np
from scipy import fft
from scipy.signal import sosfilt

from earmark.audio import decode, loudness
from earmark.audio.decode import Samples
from earmark.design.stimuli import NOISES, Soundscapes
from earmark.soundscapes.bank import SILENT_DB, frame_powers, mono_mix, silent
from earmark.soundscapes.event_sounds import SETTLING
from earmark.soundscapes.layouts import Credit, Folder
from earmark.soundscapes.threads import check_all

BLOCK_SECONDS = 10
_HELD_SAMPLES = 1 << 22
"""Noise loops after this many samples at most, and a longer file is streamed."""
_SLOPES = {"white": 0, "pink": 0.5, "brown": 1}


def noise(colour: str, length: int, rate: int, seed: int) -> Samples:
    """Brown, pink or white noise with a peak of 0.5. Its end joins its start without a click."""
    hz = np.arange(length // 2 + 1, dtype=np.float32) * (rate / length)
    spectrum = np.random.default_rng(seed).standard_normal(2 * len(hz), np.float32).view("c8")
    # Rumble under 20 Hz cannot be heard, and would only use up headroom.
    spectrum *= (hz > 20) / np.maximum(hz, 40) ** _SLOPES[colour]
    samples: Samples = fft.irfft(spectrum, length)
    samples *= 0.5 / np.abs(samples).max()
    return samples


class Backgrounds:
    def __init__(self, folder: Path, settings: Soundscapes, seed: int) -> None:
        self.rate, self.seed = settings.sample_rate, seed
        self.noise = next((name for name in NOISES if name == settings.background.lower()), None)
        self.path = folder / Path(settings.background).expanduser()
        self.root = self.path.parent if self.path.is_file() else self.path
        wanted = max(30, 2 * settings.duration) * self.rate
        self._noise_length = min(_HELD_SAMPLES, fft.next_fast_len(int(wanted), real=True))
        self._held = lru_cache(1 if settings.duration > 120 else 4)(self._loaded)
        self._loading = Lock()

    def inspect(self, workers: int) -> tuple[dict[str, float], list[Credit]]:
        """Each file's duration, and the credits. Silent and broken files are refused."""
        if self.noise:
            return {f"{self.noise}.wav": self._noise_length / self.rate}, []
        if self.path.is_file():
            files, credits = [self.path.name], []
        else:
            folder = Folder(self.path)
            folder.require_audio()
            files, credits = [file.as_posix() for file in folder.audio], folder.credit_texts()
        return dict(zip(files, check_all(self._duration, files, workers), strict=True)), credits

    def mix(self, file: str) -> decode.Mix:
        return "mean" if self.noise else mono_mix(self.root / file)

    def _duration(self, file: str) -> float:
        length, power = 0, 0.0
        for block in decode.blocks(self.root / file, self.rate, mix=self.mix(file)):
            length, power = length + len(block), max(power, frame_powers(block, self.rate).max())
        if power < 10 ** (SILENT_DB / 10):
            raise silent(self.root / file)
        return length / self.rate

    def whole(self, file: str) -> Samples | None:
        """[the samples, the same weighted for loudness], unless the file is too long to hold."""
        with self._loading:
            return self._held(file)

    def _loaded(self, file: str) -> Samples | None:
        if self.noise:
            samples = noise(self.noise, self._noise_length, self.rate, self.seed)
        elif self.length(file) > _HELD_SAMPLES:
            return None
        else:
            samples, _ = decode.read(self.root / file, self.rate, self.mix(file))
        # The filter first hears the end of the file, so that the weighted samples loop too.
        lead = samples.take(range(-int(SETTLING * self.rate), 0), mode="wrap")
        pieces = decode.regrouped(iter([samples]), 1 << 18)
        return np.concatenate(list(self._with_weighted(chain([lead], pieces)))[1:], axis=1)

    def _with_weighted(self, blocks: Iterator[Samples]) -> Iterator[Samples]:
        state = np.zeros((2, 2))
        for block in blocks:
            weighted, state = sosfilt(loudness.k_filter(self.rate), block, zi=state)
            yield np.stack([block, weighted], dtype=np.float32)

    def length(self, file: str) -> int:
        if self.noise:
            return self._noise_length
        return int(decode.probe(self.root / file).duration * self.rate)

    def source(self, file: str) -> Iterator[Samples]:
        """The file once through."""
        whole = self.whole(file)
        if whole is None:
            return decode.blocks(self.root / file, self.rate, BLOCK_SECONDS, self.mix(file))
        return iter([whole[0]])

    def blocks(self, file: str, time: float, length: int) -> Iterator[Samples]:
        """`length` samples from `time` on, as [samples, weighted] blocks of BLOCK_SECONDS."""
        whole, start, size = self.whole(file), int(time * self.rate), BLOCK_SECONDS * self.rate
        if whole is None:
            yield from self._with_weighted(
                decode.regrouped(self._looped(file, start, length), size)
            )
            return
        for at in range(start, start + length, size):
            first, count = at % whole.shape[1], min(size, start + length - at)
            block = whole[:, first : first + count]
            wrapped = block.shape[1] < count
            yield whole.take(np.arange(first, first + count), 1, mode="wrap") if wrapped else block

    def _looped(self, file: str, start: int, length: int) -> Iterator[Samples]:
        while True:
            for block in self.source(file):
                piece = block[start : start + length]
                start, length = max(0, start - len(block)), length - len(piece)
                yield piece
                if not length:
                    return

    def measure(self, file: str, time: float, length: int) -> tuple[float, float]:
        """(LUFS, peak) of an excerpt."""
        energies, peak = [], 0.0
        for samples, weighted in self.blocks(file, time, length):
            energies.append(loudness.hop_energies(weighted, self.rate))
            peak = max(peak, float(samples.max()), -float(samples.min()))
        lufs = loudness.gated(loudness.block_powers(np.concatenate(energies), length, self.rate))
        if lufs == -math.inf:
            raise silent(
                f"From {time:.1f} s to {time + length / self.rate:.1f} s, {self.root / file}"
            )
        return lufs, peak
