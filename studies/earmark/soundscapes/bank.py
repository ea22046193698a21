"""A sound bank: clips by class, each checked and with its silent ends found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from earmark.audio import decode
from earmark.audio.decode import Samples
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.names import composed
from earmark.soundscapes.layouts import Credit, read_bank
from earmark.soundscapes.threads import check_all
lazy from earmark.audio import ultrasound
lazy from earmark.design import StudyFile
lazy from earmark.soundscapes import synth
lazy from earmark.soundscapes.synth import RECIPES, TAKES

BUILTIN = "builtin"
FRAMES_A_SECOND = 100
SILENT_DB = -70
TRIM_DB = 40
LONGEST_CLIP_SECONDS = 600
_LEAD_SECONDS = 0.002


@dataclass(frozen=True)
class ClipSources:
    """Where clips are read from: a folder, or the synthesizer if `root` is None."""

    root: Path | None

    @classmethod
    def of(cls, study: StudyFile) -> ClipSources:
        if study.soundscapes is None:
            raise EarmarkError("This needs a sound bank, and the study has `recordings` instead.")
        sounds = study.soundscapes.sounds
        return cls(None if sounds == BUILTIN else study.folder / Path(sounds).expanduser())

    def read(self, file: str, rate: int | None = None) -> tuple[Samples, int]:
        if self.root:
            return decode.read(self.root / file, rate, mono_mix(self.root / file))

        take = synth.take(Path(file).parent.name, int(Path(file).stem[-2:]))
        samples: Samples = np.multiply(take, 2**-15, dtype=np.float32)
        if rate in (None, synth.RATE):
            return samples, synth.RATE
        return soxr.resample(samples, synth.RATE, rate), rate or synth.RATE


@dataclass(frozen=True, eq=False)
class Clip:
    sources: ClipSources
    file: str
    label: str
    start: float
    """Seconds into the file at which its sound begins."""
    audible: NDArray[np.bool_]
    """For each 10 ms from `start` to the end of the sound, whether there is any."""
    slowdown: int = 1
    """How far a scene must be slowed for this clip to be heard."""
    is_cut_off: bool = False
    """Whether much of it is too high for the scenes' sample rate."""

    @property
    def duration(self) -> float:
        return len(self.audible) / FRAMES_A_SECOND

    def samples(self, rate: int) -> Samples:
        whole, _ = self.sources.read(self.file, rate)
        return whole[int(self.start * rate) : int((self.start + self.duration) * rate)]


@dataclass(frozen=True)
class Bank:
    sources: ClipSources
    rate: int
    files: dict[str, list[str]]
    credits: list[Credit]
    _clips: dict[str, list[Clip]] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        return list(self.files)

    @property
    def synthetic(self) -> bool:
        return self.sources.root is None

    def clips(self, label: str) -> list[Clip]:
        if label not in self._clips:
            self.inspect(self.known([label]))
        return self._clips[label]

    def known(self, labels: Iterable[str]) -> list[str]:
        """The labels, once they are all found to be classes of this bank."""
        wanted = [composed(label) for label in labels]
        if missing := [label for label in wanted if label not in self.files]:
            raise EarmarkError(
                f"The sound bank has no class {missing[0]!r}. It has {few(self.files, 60)}."
            )
        return wanted

    def inspect(self, labels: list[str], workers: int = 1) -> None:
        """Decode every clip of these classes, and name all that are broken or silent."""
        wanted = [(file, label) for label in labels for file in self.files[label]]
        clips = check_all(lambda item: _inspect(self.sources, *item, self.rate), wanted, workers)
        self._clips.update({label: [] for label in labels})
        for clip in clips:
            self._clips[clip.label].append(clip)


def open_bank(study: StudyFile) -> Bank:
    """The study's bank. Its files are listed now, and decoded when their class is first used."""
    sources = ClipSources.of(study)
    assert study.soundscapes
    files: dict[str, list[str]] = {}
    credits: list[Credit] = []
    if sources.root:
        background = study.folder / Path(study.soundscapes.background).expanduser()
        labels, credits = read_bank(sources.root, background)
        for file, label in sorted(
            labels.items(), key=lambda pair: (pair[1], composed(str(pair[0])))
        ):
            files.setdefault(label, []).append(file.as_posix())
    else:
        for label in RECIPES:
            files[label] = [f"{label}/synthetic-{number:02}.wav" for number in range(TAKES)]
    chosen = Bank(sources, study.soundscapes.sample_rate, files, credits).known(
        study.soundscapes.labels or files
    )
    left_out = {file for label in files.keys() - chosen for file in files[label]}
    credits = [credit for credit in credits if credit["file"] not in left_out]
    return Bank(
        sources, study.soundscapes.sample_rate, {label: files[label] for label in chosen}, credits
    )


def mono_mix(path: Path) -> decode.Mix:
    """The plain mean, as Scaper takes it, unless this file's channels cancel in it."""
    return "mono" if _cancels(path, path.stat().st_ctime_ns if path.exists() else 0) else "mean"


@lru_cache(maxsize=50_000)
def _cancels(path: Path, changed: int) -> bool:
    return decode.cancels(path)


def silent(path: Path | str) -> EarmarkError:
    return EarmarkError(f"{path} is silent: it never reaches {SILENT_DB} dB. Remove or replace it.")


def frame_powers(samples: Samples, rate: int) -> NDArray[np.float64]:
    """The variance in each 10 ms, to which a constant offset adds nothing."""
    starts = np.arange(max(1, len(samples) * FRAMES_A_SECOND // rate)) * rate // FRAMES_A_SECOND
    sizes = np.diff(starts, append=len(samples)).clip(1)
    centred = samples - samples.mean()
    means = np.add.reduceat(centred, starts) / sizes
    powers: NDArray[np.float64] = np.add.reduceat(np.square(centred), starts) / sizes - means**2
    return powers


def _inspect(sources: ClipSources, file: str, label: str, scene_rate: int) -> Clip:
    """A study's practice, checks and screening each open the bank, and need not decode it anew."""
    path = sources.root and sources.root / file
    changed = path.stat().st_ctime_ns if path and path.exists() else 0
    return _inspected(sources, file, label, scene_rate, changed)


@lru_cache(maxsize=50_000)
def _inspected(sources: ClipSources, file: str, label: str, scene_rate: int, changed: int) -> Clip:
    path = (sources.root or Path()) / file
    if sources.root and decode.probe(path).duration > LONGEST_CLIP_SECONDS:
        raise EarmarkError(f"{path} is longer than a clip may be: {LONGEST_CLIP_SECONDS} s.")
    samples, rate = sources.read(file)
    powers = frame_powers(samples, rate)
    if powers.max() < 10 ** (SILENT_DB / 10):
        raise silent(path)
    call = ultrasound.call_in(samples[:, None], rate) if sources.root else 0
    is_cut_off = call > scene_rate / 2
    if sources.root and rate > scene_rate:
        samples, rate, before = soxr.resample(samples, rate, scene_rate), scene_rate, powers.sum()
        powers = frame_powers(samples, rate)
        # All that is left of a call that was too high is the recorder's noise.
        if powers.sum() < before / (10 if is_cut_off else 1000):
            raise EarmarkError(f"{path} has no sound below {rate // 2} Hz. Raise sample_rate.")
        if is_cut_off:
            call = ultrasound.call_in(samples[:, None], rate)
        is_cut_off |= bool(powers.sum() < before / 2)
    floor = powers.max() / 10 ** (TRIM_DB / 10)
    first = int(np.argmax(powers > floor)) * rate // FRAMES_A_SECOND
    frame = samples[first : first + rate // FRAMES_A_SECOND + 1]
    first += int(np.argmax(np.square(frame - frame[0]) > floor))
    # A little lead lets the fade-in finish before a sharp attack.
    first = max(0, first - int(_LEAD_SECONDS * rate))
    powers = frame_powers(samples[first:], rate)
    audible = powers >= min(floor, powers.max())
    audible = audible[: np.flatnonzero(audible)[-1] + 1]
    slowdown = ultrasound.slowdown_for(call)
    return Clip(sources, file, label, first / rate, audible, slowdown, is_cut_off)
