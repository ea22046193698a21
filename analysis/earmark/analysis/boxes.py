"""One trial's time-frequency boxes against the truth, by intersection over union (IoU).

A participant's request calls this, so it has no heavy import.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from earmark.analysis.assignment import Pair, best_pairs
from earmark.analysis.segments import f_score

LEAST_IOU = 0.5
"""From here on, a box has found its event."""

# A box that is exactly half of its event must not fall short by rounding.
_SLACK = 1e-9

Band = tuple[float, float]
Region = Mapping[Any, Any]


class Box(NamedTuple):
    onset: float
    offset: float
    label: str
    band: Band | None


class Comparison:
    """`shown` is the picture's range. Nobody can draw outside it, so bands are cut to it.

    An event with no band in that range is compared on time alone. A region with no band fills
    the range, so that leaving one out gains nothing.
    """

    def __init__(self, truth: Sequence[Region], answer: Sequence[Region], shown: Band) -> None:
        self.truth = [_box(event, _true_band(event, shown)) for event in truth]
        self.answer = [_box(region, _cut(band_of(region) or shown, shown)) for region in answer]
        self.ious = {
            (event, region): iou
            for event, region in _concurrent(self.truth, self.answer)
            if (iou := _iou(self.truth[event], self.answer[region])) > 0
        }
        self.pairs = best_pairs(self.ious)
        """(event, region), one to one within each class, with the greatest total IoU."""

    @property
    def total_iou(self) -> float:
        return sum(self.ious[pair] for pair in self.pairs)

    @property
    def hits(self) -> int:
        """The most events that can each have a box of their own with an IoU of LEAST_IOU."""
        close = {pair: 1 for pair, iou in self.ious.items() if iou >= LEAST_IOU - _SLACK}
        return len(best_pairs(close))

    @property
    def overlap(self) -> float | None:
        """An F score in which each pair counts for its IoU; None when both sides are empty."""
        sizes = len(self.truth), len(self.answer)
        return f_score(self.total_iou, *sizes) if any(sizes) else None


def band_of(region: Region) -> Band | None:
    """A band may be absent, None or NaN."""
    low, high = region.get("low_hz"), region.get("high_hz")
    return (low, high) if low is not None and high is not None and low < high else None


def _box(region: Region, band: Band | None) -> Box:
    return Box(region["onset"], region["offset"], region["label"], band)


def _cut(band: Band, shown: Band) -> Band | None:
    low, high = max(band[0], shown[0]), min(band[1], shown[1])
    return (low, high) if low < high else None


def _true_band(event: Region, shown: Band) -> Band | None:
    band = band_of(event)
    # Labels that were made on a waveform often run from 0 Hz to the top, which says nothing.
    if band is None or (band[0] == 0 and band[1] >= shown[1]):
        return None
    return _cut(band, shown)


def _concurrent(truth: list[Box], answer: list[Box]) -> Iterator[Pair]:
    """Every pair of one class that overlaps in time, and some that do not."""
    order = sorted(range(len(answer)), key=lambda region: answer[region].onset)
    onsets = [answer[region].onset for region in order]
    reach = list(accumulate((answer[region].offset for region in order), max))
    for event, box in enumerate(truth):
        near = order[bisect_left(reach, box.onset) : bisect_left(onsets, box.offset)]
        yield from ((event, region) for region in near if answer[region].label == box.label)


def _iou(true: Box, given: Box) -> float:
    shared = _shared((true.onset, true.offset), (given.onset, given.offset))
    areas = [true.offset - true.onset, given.offset - given.onset]
    if true.band:
        band = given.band or (0, 0)
        shared *= _shared(true.band, band)
        areas = [areas[0] * (true.band[1] - true.band[0]), areas[1] * (band[1] - band[0])]
    return min(1, shared / (sum(areas) - shared)) if shared else 0


def _shared(a: tuple[float, float], b: tuple[float, float]) -> float:
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))
