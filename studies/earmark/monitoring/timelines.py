"""Lays regions out in a lane a class, for the pictures of a stimulus and of a person's work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

from django.http import Http404, HttpRequest, HttpResponseBase

from earmark.analysis.boxes import band_of
from earmark.audio.frequency_axis import FrequencyAxis
from earmark.collect.frozen import Frozen
from earmark.collect.models import Stimulus, Study
from earmark.monitoring.pictures import ASK_AGAIN, ShownPicture, shown_picture
from earmark.monitoring.review import ShownRegion
from earmark.storage import files
from earmark.tasks.playback import audio_name, auto_slowdown
lazy from earmark.audio import playable

TICK_SECONDS = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400)
MOST_TICKS = 7
THINNEST_PERCENT = 0.15


@dataclass
class Bar:
    x: float
    width: float
    region: ShownRegion


@dataclass
class Lane:
    label: str
    truth: list[Bar] = field(default_factory=list)
    marked: list[Bar] = field(default_factory=list)
    prelabels: list[Bar] = field(default_factory=list)


@dataclass
class Box:
    """A bar again, over its band on the spectrogram."""

    kind: str
    label: str
    bar: Bar
    y: float
    height: float


@dataclass
class Timeline:
    key: str
    duration: float
    picture: ShownPicture | None
    lanes: list[Lane]
    ticks: list[tuple[float, str]]
    slowdown: int
    boxes: list[Box]


def timeline(
    study: Frozen,
    key: str,
    picture: str | None,
    truth: Iterable[ShownRegion],
    marked: Iterable[ShownRegion] = (),
    prelabels: Iterable[ShownRegion] = (),
) -> Timeline:
    """`picture` names one of the study's drawings."""
    duration = study.stimulus(key).duration
    lanes: dict[str, Lane] = {}
    for kind, regions in (("truth", truth), ("marked", marked), ("prelabels", prelabels)):
        for region in regions:
            lane = lanes.setdefault(region.label, Lane(study.label_text(region.label)))
            width = max(THINNEST_PERCENT, 100 * (region.offset - region.onset) / duration)
            bar = Bar(round(100 * region.onset / duration, 2), round(width, 2), region)
            getattr(lane, kind).append(bar)
    ordered = sorted(lanes.values(), key=lambda lane: lane.label)
    shown = shown_picture(study, key, picture)
    slowdown = auto_slowdown(study.stimulus(key))
    boxes = list(_boxes(ordered, shown.axis)) if shown and shown.axis else []
    return Timeline(key, duration, shown, ordered, _ticks(duration), slowdown, boxes)


def _boxes(lanes: list[Lane], axis: FrequencyAxis) -> Iterator[Box]:
    for kind, lane in product(("truth", "marked"), lanes):
        for bar in getattr(lane, kind):
            if band := band_of(dict(bar.region)):
                low, high = (min(max(100 * axis.share_of(hertz), 0), 100) for hertz in band)
                if low < high:
                    yield Box(kind, lane.label, bar, round(100 - high, 2), round(high - low, 2))


def _ticks(duration: float) -> list[tuple[float, str]]:
    step = next((s for s in TICK_SECONDS if duration / s <= MOST_TICKS), TICK_SECONDS[-1])
    times = (number * step for number in range(int(0.95 * duration / step) + 1))
    unit, name = (60, "min") if step >= 60 else (1, "s")
    return [(round(100 * time / duration, 2), f"{time / unit:g} {name}") for time in times]


def _audio_of(stimulus: Stimulus) -> str:
    """Its own file, if a browser can play that and a person hear it."""
    slowdown = auto_slowdown(stimulus)
    if slowdown == 1 and stimulus.rate <= playable.HIGHEST_RATE:
        return f"stimuli/{stimulus.key}.wav"
    return audio_name(stimulus.key, slowdown)


def send_audio(request: HttpRequest, study: Study, key: str) -> HttpResponseBase:
    if not (stimulus := study.stimuli.filter(key=key).first()):
        raise Http404("This study has no such stimulus.")
    return files.send(request, f"{study.prefix}/{_audio_of(stimulus)}", cache=ASK_AGAIN)
