"""A way to draw stimuli: its files, its axis and how far it can be zoomed. Needs no NumPy."""

from dataclasses import dataclass
from typing import Protocol

from earmark.audio import picture_tiles
from earmark.audio.picture_style import Style
from earmark.base import Json
from earmark.design.picture import Picture
from earmark.tasks.playback import auto_slowdown

ENDINGS = {"waveform": ".json", "spectrogram": ".webp"}
COLUMNS = {"waveform": 4000, "spectrogram": 1600}
SECONDS_A_WIDTH, MOST_WIDTHS = 20, 8
LONG_SECONDS = 30


class Sound(Protocol):
    key: str
    duration: float
    rate: int
    columns: Json


@dataclass(frozen=True)
class Drawing:
    kind: str  # `waveform` or `spectrogram`
    picture: Picture

    @classmethod
    def of(cls, kind: str, picture: Picture | None = None) -> Drawing:
        return cls(kind, picture if picture and kind == "spectrogram" else Picture())

    @property
    def is_spectrogram(self) -> bool:
        return self.kind == "spectrogram"

    @property
    def name(self) -> str:
        """Tells it from a study's other drawings."""
        return "-".join(filter(None, (self.kind, self.picture.digest)))

    @property
    def title(self) -> str:
        """With the settings that the study file gives it."""
        given = self.picture.model_dump(exclude_defaults=True)
        parts = [
            name if value is True else f"{name}: {str(value).removesuffix('.0')}"
            for name, value in given.items()
        ]
        return self.kind.capitalize() + (f" ({', '.join(parts)})" if parts else "")

    def file(self, key: str) -> str:
        """Its name in the study's folder."""
        return ".".join(filter(None, (f"media/{key}", self.picture.digest))) + ENDINGS[self.kind]

    def style(self, stimulus: Sound) -> Style:
        return self.picture.style(stimulus.rate, auto_slowdown(stimulus) > 1)

    def width(self, stimulus: Sound) -> int:
        widths = min(MOST_WIDTHS, max(1, round(stimulus.duration / SECONDS_A_WIDTH)))
        return COLUMNS[self.kind] * widths

    def levels(self, stimulus: Sound, about: Json) -> range:
        """The steps of zoom that have tiles."""
        if not has_tiles(about):
            return range(0)
        return picture_tiles.levels(stimulus.duration, self.style(stimulus), self.width(stimulus))


def needs_zoom(stimulus: Sound) -> bool:
    """Whether it is too long, or its sounds too brief, to follow in one view."""
    return stimulus.duration > LONG_SECONDS or auto_slowdown(stimulus) > 1


def has_tiles(about: Json) -> bool:
    """A study that was built before zooming gave finer pictures stays as it was."""
    return bool(about.get("zoom_detail"))
