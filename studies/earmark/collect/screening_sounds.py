"""Synthesizes the sounds for setting the volume, for screening and for calibration."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.audio import decode, encode, loudness, ultrasound
from earmark.base import EarmarkError, Json
from earmark.design import StudyFile
from earmark.design.section import unknown
from earmark.design.steps import Calibration, Screening, Volume
from earmark.design.stimuli import Soundscapes
from earmark.soundscapes.backgrounds import Backgrounds
from earmark.soundscapes.bank import Bank, open_bank

RATE = 44100
CLIP_SECONDS = 3
Samples = NDArray[Any]
Sound = tuple[Samples, Json]


def make_sounds(
    design: StudyFile, work: Path, a_stimulus: Path, gain_db: float
) -> dict[str, list[Json]]:
    """Each step's pool of sounds, written below `work`, with the right answer to each."""
    maker = SoundMaker(design, np.random.default_rng(design.seed), a_stimulus, gain_db)
    names = design.step_names
    pools: dict[str, list[Json]] = {}
    for _, step in design.placed_steps():
        if not isinstance(step, Volume | Screening | Calibration):
            continue
        name = names[id(step)]
        (work / "probes" / name).mkdir(parents=True)
        pools[name] = []
        for number, (samples, about) in enumerate(maker.sounds_for(step)):
            file = f"probes/{name}/{number}.flac"
            (work / file).write_bytes(encode.to_bytes(samples, RATE))
            pools[name].append(about | {"file": file})
    return pools


def level_of(a_stimulus: Path) -> float:
    """As loud as the study's own stimuli, so that one volume setting serves throughout."""
    rate = decode.probe(a_stimulus).rate
    # Slowed, a call is as loud as any sound, so it must count.
    call = ultrasound.call_in(next(decode.blocks(a_stimulus, rate, mix="stereo")), rate)
    start = next(decode.blocks(a_stimulus, RATE * ultrasound.slowdown_for(call), mix="mono"))
    return float(np.clip(loudness.integrated(start, RATE), -45, -16))


def _tone(hz: float, seconds: float) -> Samples:
    time = np.arange(round(seconds * RATE)) / RATE
    ramp = np.sin(np.pi / 2 * np.clip(np.minimum(time, seconds - time) / 0.1, 0, 1)) ** 2
    tone: Samples = np.sin(2 * np.pi * hz * time) * ramp
    return tone


def _at(samples: Samples, lufs: float) -> Samples:
    scaled: Samples = samples * 10 ** ((lufs - loudness.integrated(samples, RATE)) / 20)
    return scaled


def _unclipped(sounds: list[Sound]) -> Iterator[Sound]:
    """One gain for all, so that their levels stay comparable."""
    gain = min(1, 0.98 / max(np.abs(samples).max() for samples, _ in sounds))
    return ((samples * gain, about) for samples, about in sounds)


@dataclass
class SoundMaker:
    design: StudyFile
    rng: np.random.Generator
    a_stimulus: Path
    gain_db: float  # by which all the stimuli were turned down, so that none clips

    def sounds_for(self, step: Volume | Screening | Calibration) -> Iterator[Sound]:
        makers: dict[str, Callable[[Any], Iterator[Sound]]] = {
            "volume": self._volume,
            "tones": self._tones,
            "headphones": self._headphones,
            "pick-class": self._pick_class,
            "calibration": self._calibration,
        }
        return _unclipped(list(makers[getattr(step, "test", step.kind)](step)))

    @cached_property
    def level(self) -> float:
        return level_of(self.a_stimulus)

    @cached_property
    def bank(self) -> Bank:
        if not self.design.soundscapes:
            raise EarmarkError("`calibration` and `pick-class` need `soundscapes` and its sounds.")
        return open_bank(self.design)

    @cached_property
    def background(self) -> Samples:
        """The start of the study's own background. Recordings have none, so they get noise."""
        settings = self.design.soundscapes or Soundscapes(background="pink")
        settings = settings.model_copy(update={"sample_rate": RATE, "duration": 10})
        backgrounds = Backgrounds(self.design.folder, settings, self.design.seed)
        return next(backgrounds.source(min(backgrounds.inspect(1)[0])))

    def _noise(self, seconds: float) -> Samples:
        start = self.rng.integers(len(self.background))
        stretch: Samples = self.background.take(
            start + np.arange(round(seconds * RATE)), mode="wrap"
        )
        return stretch

    def _volume(self, step: Volume) -> Iterator[Sound]:
        yield _at(self._noise(6), self.level), {}

    def _tones(self, step: Screening) -> Iterator[Sound]:
        for count in [2, 3, 4, 5, 6] * 4:
            # Every clip is as long as the others, and hiss hides the count from its file's size.
            samples = self.rng.standard_normal(round(4.9 * RATE)) * 10 ** ((self.level - 30) / 20)
            for slot in self.rng.choice(7, count, replace=False):
                tone = _at(_tone(250 * 2 ** self.rng.uniform(0, 4), 0.45), self.level)
                start = round((0.1 + 0.7 * slot) * RATE)
                samples[start : start + len(tone)] += tone
            yield samples, {"answer": count}

    def _headphones(self, step: Screening) -> Iterator[Sound]:
        # A tone in antiphase cancels in a room, so over loudspeakers it seems the quietest.
        tone, gap = _at(_tone(200, 1), self.level), np.zeros((RATE // 2, 2))
        gains = {"plain": (1, 1), "quiet": (0.5, 0.5), "antiphase": (1, -1)}
        for order in itertools.permutations(gains):
            parts = [part for kind in order for part in (np.outer(tone, gains[kind]), gap)]
            yield np.concatenate(parts[:-1]), {"answer": order.index("quiet") + 1}

    def _clips(self, label: str, count: int) -> list[Samples]:
        if label not in self.bank.labels:
            raise EarmarkError(f"A step names the {unknown('label', label, self.bank.labels)}")
        clips = self.bank.clips(label)
        if high := next((clip.file for clip in clips if clip.slowdown > 1), None):
            raise EarmarkError(
                f"`pick-class` and `calibration` cannot slow {high}, which is too high to hear."
            )
        chosen = []
        for index in self.rng.permutation(len(clips))[:count]:
            samples = clips[index].samples(RATE)[: CLIP_SECONDS * RATE]
            chosen.append(samples * np.minimum(1, np.arange(len(samples))[::-1] / (RATE / 100)))
        return chosen

    def _pick_class(self, step: Screening) -> Iterator[Sound]:
        assert step.label
        targets = self._clips(step.label, step.count)
        rest = [label for label in self.bank.labels if label != step.label]
        each = math.ceil(2 * step.count / max(1, len(rest)))
        others = [clip for label in rest for clip in self._clips(label, each)]
        if len(targets) <= step.targets or len(others) < step.count - step.targets:
            raise EarmarkError(
                f"`pick-class` needs {step.targets + 1} clips of {step.label} and "
                f"{step.count - step.targets} of other classes. Add sounds, or lower `items`."
            )
        for answer, clips in enumerate((others, targets)):
            yield from ((_at(clip, self.level), {"answer": answer}) for clip in clips)

    def _calibration(self, step: Calibration) -> Iterator[Sound]:
        assert self.bank and self.design.soundscapes
        floor = self.design.soundscapes.ref_db + self.gain_db
        for label in step.labels or self.rng.permutation(self.bank.labels)[:2].tolist():
            (clip,) = self._clips(label, 1)
            for level in step.levels:
                samples = _at(self._noise(len(clip) / RATE + 1), floor)
                samples[RATE // 2 : RATE // 2 + len(clip)] += _at(clip, floor + level)
                yield samples, {"label": label, "level": level}
