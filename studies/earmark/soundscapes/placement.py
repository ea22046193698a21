"""Steering the times of a scene's events until its polyphony and Gini are as asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from earmark.soundscapes.complexity import Frames, gini, layers, profile

OVERLAP = 20
"""The peak polyphony lasts this many frames, so that a listener can notice it."""
CLASS_GAP = 25
"""Events of one class that are fewer frames apart may be heard as one."""
CANDIDATES = 96


@dataclass(frozen=True)
class Target:
    total: int
    polyphony: int | None
    lowest_gini: float = 0.0
    highest_gini: float = 1.0

    def overlap(self, lengths: Sequence[int]) -> int:
        return min(OVERLAP, min(lengths))

    def shortfall(self, lengths: Sequence[int]) -> float:
        """Above 0 if events of these lengths are too little sound for the target wherever they
        go, below 0 if they are too much, and 0 if some placing may do."""
        sound, stack = sum(lengths), self.polyphony or len(lengths)
        if stack > len(lengths):
            return float(stack - len(lengths))
        if len(lengths) > stack and (room := stack * (self.total + 1) - len(lengths)) < sound:
            return room / sound - 1 - self.lowest_gini
        if self.highest_gini < 1:
            spread = gini(self._spread_out(sound, self.overlap(lengths)), self.total)
            if spread > self.highest_gini:
                return spread - self.highest_gini
        if self.lowest_gini > 0:
            return min(0, gini(_piled_up(lengths, stack), self.total) - self.lowest_gini)
        return 0

    def _spread_out(self, sound: int, overlap: int) -> list[float]:
        stacked = [float(overlap if self.polyphony else 0)] * (
            self.polyphony or sound // self.total + 1
        )
        left = sound - sum(stacked)
        for layer, frames in enumerate(stacked):
            stacked[layer] = min(self.total, frames + left)
            left -= stacked[layer] - frames
        return stacked


def _piled_up(lengths: Sequence[int], stack: int) -> list[float]:
    left, stacked = float(sum(lengths)), []
    for layer, longest in enumerate(sorted(lengths, reverse=True)[:stack]):
        stacked.append(max(longest, left / (stack - layer)))
        left -= stacked[-1]
    return stacked


class Placer:
    """Starts from the sampled times, then moves one event at a time to the best of some places.

    `draw(count)` gives onsets from the experimenter's own distribution, if there is one.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        labels: Sequence[str],
        target: Target,
        rng: Generator,
        draw: Callable[[int], Frames] | None,
    ) -> None:
        self.lengths = np.array(lengths, np.int64)
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        self.classes = np.array([numbers[label] for label in labels])
        self.target, self.rng, self.draw = target, rng, draw
        self.overlap = target.overlap(lengths)

    def place(self, sampled: Sequence[int]) -> Frames | None:
        count = len(self.lengths)
        onsets = np.minimum(np.array(sampled, np.int64), self.target.total - self.lengths)
        miss = self._miss_of(onsets)
        for attempt in range(0 if self.draw else 2 if count < 20 else 60):
            if not miss:
                break
            # A long scene would need too many single moves, so try packing it tighter instead.
            packed = self._in_lanes(self.rng.random() if attempt else 1)
            if packed is not None and (packed_miss := self._miss_of(packed)) < miss:
                onsets, miss = packed, packed_miss
        order = self.rng.permutation(count)
        for move in range(min(5 * count + 5, 300_000 // count + 20)):
            if not miss:
                break
            miss = self._move(onsets, order[move % count])
        if miss:
            return None
        for _ in range(2):
            for event in self._clashing(onsets)[: 3_000_000 // count]:
                self._move(onsets, event)
        return onsets

    def _miss_of(self, onsets: Frames) -> float:
        stacked = layers(onsets, self.lengths)
        padding = np.zeros(self.target.polyphony or 0)
        return float(self._miss(np.concatenate([stacked, padding, [0]])[:, None])[0])

    def _miss(self, stacked: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far each column of layers is from the target; 0 when it is met."""
        target = self.target
        value = 1 - (stacked * stacked).sum(axis=0) / (stacked[:, 0].sum() * target.total)
        miss = np.maximum(np.maximum(target.lowest_gini - value, value - target.highest_gini), 0)
        if target.polyphony:
            over = stacked[target.polyphony :].sum(axis=0)
            under = np.maximum(self.overlap - stacked[: target.polyphony], 0).sum(axis=0)
            miss += (over > 0) + over / target.total + under / self.overlap
        result: NDArray[np.float64] = miss
        return result

    def _in_lanes(self, openness: float) -> Frames | None:
        """Onsets in as many lanes as the polyphony, using `openness` of the spare time."""
        total, lengths = self.target.total, self.lengths
        lanes = self.target.polyphony or int(self.rng.integers(1, 6)) + lengths.sum() // total
        members: list[list[int]] = [[] for _ in range(lanes)]
        loads = [0] * lanes
        # Uneven lanes leave one nearly full, which is what a low Gini needs.
        weights = [1.0] + [1 if openness == 1 else 50 ** max(0, self.rng.uniform(-1, 1))] * (
            lanes - 1
        )
        for event in self.rng.permutation(len(lengths)).tolist():
            length = int(lengths[event]) + 1
            lane = min(
                range(lanes), key=lambda k: (loads[k] + length > total, loads[k] * weights[k])
            )
            members[lane].append(event)
            loads[lane] += length
        if max(loads) > total + 1:
            return None
        width = max(loads) + int(openness * (total + 1 - max(loads)))
        start = self.rng.integers(total + 2 - width)
        onsets = np.zeros_like(lengths)
        for events, load in zip(members, loads, strict=True):
            spans = lengths[events] + 1
            slack = np.sort(self.rng.integers(width - load + 1, size=len(events)))
            onsets[events] = start + slack + spans.cumsum() - spans
        return onsets

    def _move(self, onsets: Frames, event: int) -> float:
        length, total = self.lengths[event], self.target.total
        others = np.arange(len(onsets)) != event
        starts, lengths = onsets[others], self.lengths[others]
        times, levels = profile(starts, lengths)
        if self.draw:
            places = self.draw(CANDIDATES)
        else:
            # In a crowded scene the only free places begin just after another event.
            snug = times[self.rng.integers(len(times), size=16)] + 1 if len(times) else times
            places = np.concatenate([self.rng.integers(total - length + 1, size=CANDIDATES), snug])
        places = np.concatenate([np.minimum(places, total - length), onsets[event : event + 1]])

        times = np.concatenate([[0], times, [total]])
        levels = np.concatenate([[0], levels, [0]])[: len(times) - 1]
        spans = times[1:] - times[:-1]
        stacked = np.zeros((max(levels.max(), self.target.polyphony or 0) + 2, len(places)))
        for level in range(levels.max() + 1):
            # Where the event covers frames at this level, it adds them to the layer above.
            so_far = np.concatenate([[0], (spans * (levels == level)).cumsum()])
            covered = np.interp(places + length, times, so_far) - np.interp(places, times, so_far)
            stacked[level] += covered
            stacked[:level] += so_far[-1]
        misses = self._miss(stacked)

        ends, same = starts + lengths, self.classes[others] == self.classes[event]
        column = places[:, None]
        near = (column < ends[same] + CLASS_GAP) & (column + length + CLASS_GAP > starts[same])
        touching = ((column == ends) | (column + length == starts)).any(axis=1)
        best = np.lexsort((near.sum(axis=1), touching, misses))[0]
        onsets[event] = places[best]
        return float(misses[best])

    def _clashing(self, onsets: Frames) -> list[int]:
        """Events that start as another ends, or too soon after one of their class."""
        offsets = onsets + self.lengths
        endings, last_end, clashing = set(offsets.tolist()), dict[int, int](), []
        for event in onsets.argsort().tolist():
            onset, label = int(onsets[event]), int(self.classes[event])
            free_from = last_end.get(label, -CLASS_GAP)
            if onset in endings or onset < free_from + CLASS_GAP:
                clashing.append(event)
            last_end[label] = max(free_from, int(offsets[event]))
        return clashing
