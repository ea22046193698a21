"""The settings of the `annotate` step."""

from pydantic import Field

from earmark.design.section import Section
from earmark.tasks.clips import ClipSettings, Visualization


class Aids(Section):
    zoom: bool = True
    speed: bool = True
    loop: bool = True
    region_playback: bool = True
    undo: bool = True


class AnnotateSettings(ClipSettings):
    kind = "annotate"
    has_feedback = True

    visualization: Visualization = "spectrogram"
    proximity: bool = False
    aids: Aids = Field(default_factory=Aids)
