"""The settings of the `annotate` step."""

from typing import Annotated, Literal

from pydantic import Field

from earmark.design.section import Keyword, Section
from earmark.tasks.base import Task


class Aids(Section):
    zoom: bool = True
    speed: bool = True
    loop: bool = True
    region_playback: bool = True
    undo: bool = True


class AnnotateSettings(Task):
    kind = "annotate"
    has_feedback = True

    visualization: Annotated[Literal["waveform", "spectrogram", "none"], Keyword] = "spectrogram"
    proximity: bool = False
    must_listen: bool = False
    aids: Aids = Field(default_factory=Aids)
