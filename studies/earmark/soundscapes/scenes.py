"""The plan of a set of stimuli. It survives a trip through JSON, which makes lists of events."""

from importlib.metadata import version
from typing import Any, NamedTuple, NotRequired, TypedDict

from earmark.soundscapes.layouts import Credit

NO_TRUTH = (
    "The recordings have no truth, so answers cannot be scored; the report will give agreement "
    "only. To score them, put a label file beside each recording, or set `truth`."
)
_LIBRARIES = (
    "earmark",
    "scaper",
    "jams",
    "numpy",
    "scipy",
    "soundfile",
    "soxr",
    "av",
    "librosa",
    "pyloudnorm",
)


class Excerpt(NamedTuple):
    """All that decides how an event sounds, apart from its level. Times are in seconds."""

    file: str
    source_time: float
    event_duration: float
    pitch_shift: float | None
    time_stretch: float | None


class Event(NamedTuple):
    onset: float
    offset: float
    label: str
    snr: float | None = None
    excerpt: Excerpt | None = None
    low_hz: float | None = None
    high_hz: float | None = None

    @property
    def band(self) -> dict[str, float]:
        """As columns, or nothing where it has none."""
        if self.low_hz is None or self.high_hz is None:
            return {}
        return {"low_hz": self.low_hz, "high_hz": self.high_hz}


class Scene(TypedDict):
    id: str
    levels: dict[str, str]
    duration: float
    events: list[Event]
    polyphony: int | None
    gini: float | None
    gain_db: float
    file: str
    """The recording, or a mixed scene's background."""
    file_time: NotRequired[float]
    file_lufs: NotRequired[float]
    slowdown: NotRequired[int]
    """How far it must be slowed to be heard, if at all."""
    example: NotRequired[Scene]
    columns: NotRequired[dict[str, str]]
    """What else the recordings table says of it."""


class SetInfo(TypedDict):
    labels: list[str]
    synthetic: bool
    has_truth: bool
    credits: list[Credit]
    gain_db: float
    versions: dict[str, str]
    has_weak_truth: NotRequired[bool]
    """In place of events, each scene has its labels in the column `true_labels`."""
    warnings: NotRequired[list[str]]
    """What was assumed or left unused in the experimenter's recordings and their truth."""
    sound_warnings: NotRequired[list[str]]
    """Where a sound is not played just as it was recorded."""


class SetPlan(TypedDict):
    title: str
    info: SetInfo
    cells: list[dict[str, str]]
    scenes: list[Scene]


Rendered = list[tuple[float | None, float | None]]
"""ESLR_F and ESLR_L of each event of a scene."""


def events_of(scene: Scene) -> list[Event]:
    rows: list[Any] = scene["events"]
    return [Event(*row)._replace(excerpt=row[4] and Excerpt(*row[4])) for row in rows]


def describe(
    labels: list[str], synthetic: bool, has_truth: bool, credits: list[Credit], gain_db: float
) -> SetInfo:
    return SetInfo(
        labels=labels,
        synthetic=synthetic,
        has_truth=has_truth,
        credits=credits,
        gain_db=gain_db,
        versions={library: version(library) for library in _LIBRARIES},
    )
