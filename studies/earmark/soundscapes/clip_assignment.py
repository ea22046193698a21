"""Assigning classes and clips to scenes evenly, and cutting each to an event."""

import math
from collections import deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from numpy.random import Generator

from earmark.soundscapes.bank import FRAMES_A_SECOND, Bank, Clip
from earmark.soundscapes.scaper_adapter import Drawn, Sampler

SHORTEST = 3
BLIP = 10


class ClipPart(NamedTuple):
    """Part of a clip: from frame `first` of its sound, `length` frames once stretched."""

    clip: Clip
    first: int
    length: int
    drawn: Drawn


def cut(clip: Clip, drawn: Drawn, most: int) -> ClipPart:
    """The drawn excerpt without silence at its own ends, and at most `most` frames long."""
    stretch = drawn.time_stretch or 1
    frames = max(1, min(round(drawn.event_duration * FRAMES_A_SECOND), int(most / stretch)))
    first = min(round(drawn.source_time * FRAMES_A_SECOND), len(clip.audible) - 1)
    first += int(clip.audible[first:].argmax())
    excerpt = clip.audible[first : first + frames]
    frames = len(excerpt) - int(excerpt[::-1].argmax())
    length = max(SHORTEST, int(frames * stretch))
    while length > SHORTEST and _on_an_edge(length):
        length -= 1
    return ClipPart(clip, first, length, drawn)


def _on_an_edge(length: int) -> bool:
    """Whether one sample more or less would change how many blocks a loudness meter counts."""
    return 50 % length == 0 or length * math.ceil(50 / length) % 10 == 5


class ClipAssigner:
    """Assigns classes in shuffled rounds, and each class's clips in one shuffled cycle.

    So within a cell, the counts of any two classes differ by at most one, and likewise those of
    any two clips of a class. The cycles run on from cell to cell, so the whole bank is used.
    """

    def __init__(self, bank: Bank, rng: Generator) -> None:
        self.rng = rng
        self.cycles = {label: deque(self._shuffled(bank.clips(label))) for label in bank.labels}
        self.labels: list[str] = []
        self.held_out: Clip | None = None

    def start_cell(self, sampler: Sampler, total: int, target: str | None) -> None:
        self.sampler, self.total, self.labels = sampler, total, []
        self.held_out = None
        if target:
            # A take of middling length stands for its class better than an extreme one.
            takes = sorted(self.cycles[target], key=lambda clip: clip.duration)
            self.held_out = takes[len(takes) // 2]

    def _shuffled(self, items: Sequence[Clip]) -> list[Clip]:
        return [items[index] for index in self.rng.permutation(len(items))]

    def assign(self, present: Collection[str], used: Collection[Clip], label: str = "") -> ClipPart:
        """The next event: if possible, of no class in `present` and no clip in `used`."""
        if not label:
            label = self._next_label(present)
        elif label in self.labels:
            self.labels.remove(label)
        cycle = self.cycles[label]
        for turn in range(2 * len(cycle)):
            cycle.rotate(-1)
            if cycle[-1] is not self.held_out and (cycle[-1] not in used or turn >= len(cycle)):
                break
        return self.part(cycle[-1])

    def _next_label(self, present: Collection[str]) -> str:
        if not self.labels:
            names = list(self.cycles)
            self.labels = [names[index] for index in self.rng.permutation(len(names))]
        label = next((name for name in self.labels if name not in present), self.labels[0])
        self.labels.remove(label)
        return label

    def take_back(self, part: ClipPart) -> None:
        """Undo the latest `assign`."""
        self.labels.insert(0, part.clip.label)
        self.cycles[part.clip.label].rotate(1)

    def part(self, clip: Clip) -> ClipPart:
        # An excerpt that starts just before a pause is a mere blip, so draw again.
        for _ in range(5):
            part = cut(clip, self.sampler.event(clip), self.total)
            if part.length >= min(BLIP, 0.7 * part.drawn.event_duration * FRAMES_A_SECOND):
                break
        return part

    def retake(self, part: ClipPart) -> ClipPart:
        """Another take of the same class, at the same SNR."""
        takes = [clip for clip in self.cycles[part.clip.label] if clip is not self.held_out]
        other = self.part(takes[self.rng.integers(len(takes))])
        return other._replace(drawn=other.drawn._replace(snr=part.drawn.snr))


def lengths(parts: Sequence[ClipPart]) -> list[int]:
    return [part.length for part in parts]
