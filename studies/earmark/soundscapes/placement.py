"""Moving the times of a scene's events until its polyphony and Gini are as asked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle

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

    def narrowed(self, by: float) -> Target:
        """With each Gini limit, other than 0 and 1, moved inward."""
        low, high = self.lowest_gini, self.highest_gini
        by = min(by, (high - low) / 3)
        return replace(self, lowest_gini=low + by * (low > 0), highest_gini=high - by * (high < 1))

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
            spread = gini(self._spread_out(lengths), self.total)
            if spread > self.highest_gini:
                return spread - self.highest_gini
        if self.lowest_gini > 0:
            return min(0, gini(_piled_up(lengths, stack), self.total) - self.lowest_gini)
        return 0

    def _spread_out(self, lengths: Sequence[int]) -> list[float]:
        sound, overlap, stack = sum(lengths), self.overlap(lengths), self.polyphony
        stacked = [float(overlap)] * stack if stack else [0.0] * (sound // self.total + 1)
        if stack and stack > 2:
            # Two events can meet end to end, but any more at the peak lie wholly over others.
            stacked[1] += sum(sorted(lengths)[: stack - 2]) - (stack - 2) * overlap
        left = sound - sum(stacked)
        for layer, frames in enumerate(stacked):
            stacked[layer] = min(self.total, frames + max(0, left))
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
        packings = 2 if count < 20 else min(60, 3 + 30_000 // count)
        for attempt in range(0 if self.draw else packings):
            if not miss:
                break
            # A long scene would need too many single moves, so try packing it tighter instead.
            packed = self._in_lanes(self.rng.random() if attempt else 1)
            if packed is not None and (packed_miss := self._miss_of(packed)) < miss:
                onsets, miss = packed, packed_miss
        starts = chain([onsets], () if self.draw else self._extremes())
        for start in starts:
            if self._descend(start):
                for _ in range(2):
                    for event in self._clashing(start)[: 3_000_000 // count]:
                        self._move(start, event)
                return start
        return None

    def _descend(self, onsets: Frames) -> bool:
        count, miss, stalled = len(onsets), self._miss_of(onsets), 0
        order = self.rng.permutation(count) if miss else ()
        for _, event in zip(
            range(min(5 * count + 5, 300_000 // count + 20)), cycle(order), strict=False
        ):
            before, miss = miss, self._move(onsets, event)
            stalled = 0 if miss < before - 1e-9 else stalled + 1
            if not miss or stalled > min(count, 100):
                break
        return not miss

    def _extremes(self) -> Iterator[Frames]:
        """The most spread and the most bunched layouts, which single moves seldom reach."""
        if self.target.highest_gini < 1 and (self.target.polyphony or 1) > 1:
            yield self._in_a_row(self.target.polyphony or 1)
        if (packed := self._in_lanes(0)) is not None:
            yield packed

    def _in_a_row(self, stack: int) -> Frames:
        """One event after another, but for two that overlap under the shortest few."""
        total, lengths = self.target.total, self.lengths
        over, row = np.split(lengths.argsort(kind="stable"), [stack - 2])
        row, meeting = self.rng.permutation(row), self.rng.integers(len(row) - 1)
        spans = lengths[row] + 1
        spans[meeting] -= self.overlap + 1
        slack = np.sort(self.rng.integers(max(1, total - int(spans.sum())), size=len(row)))
        slack[meeting + 1] = slack[meeting]
        onsets = np.zeros_like(lengths)
        onsets[row] = slack + spans.cumsum() - spans
        # Where the row is too long for the scene, every event overlaps the next a little.
        onsets = onsets * total // max(total, int(spans.sum()))
        peak = onsets[row[meeting + 1]]
        onsets[over[::2]], onsets[over[1::2]] = peak + self.overlap - lengths[over[::2]], peak
        return onsets.clip(0, total - lengths)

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
        others = 1 if openness in (0, 1) else 50 ** max(0, self.rng.uniform(-1, 1))
        weights = [1.0] + [others] * (lanes - 1)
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
            # In a crowded scene the only free places are right beside another event or an end.
            edges = np.concatenate([[-1, total + 1], times])
            snug = edges[self.rng.integers(len(edges), size=12)]
            anywhere = self.rng.integers(total - length + 1, size=CANDIDATES)
            places = np.concatenate([anywhere, snug + 1, snug - length - 1])
        places = np.concatenate([places.clip(0, total - length), onsets[event : event + 1]])

        times = np.concatenate([[0], times, [total]])
        levels = np.concatenate([[0], levels, [0]])[: len(times) - 1]
        spans = times[1:] - times[:-1]
        stacked = np.zeros((max(int(levels.max()), self.target.polyphony or 0) + 2, len(places)))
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
