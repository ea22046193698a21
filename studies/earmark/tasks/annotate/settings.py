"""The settings of the `annotate` step."""

from typing import Self

from pydantic import Field, model_validator

from earmark.design.questions import Question
from earmark.design.section import Section, fault
from earmark.tasks.annotate.prelabels.settings import OptionalPrelabels
from earmark.tasks.annotate.region_questions import RegionQuestions
from earmark.tasks.base import Stimulus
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
    questions: RegionQuestions = []
    boxes: bool = False
    prelabels: OptionalPrelabels = None
    aids: Aids = Field(default_factory=Aids)

    @model_validator(mode="after")
    def _boxes_have_a_picture(self) -> Self:
        if self.boxes and self.visualization != "spectrogram":
            message = (
                f"`boxes` are drawn on a spectrogram, and `visualization` is {self.visualization}."
            )
            raise fault(message, "boxes")
        return self

    @property
    def picks_labels(self) -> bool:
        return True

    def offers_zoom(self, stimulus: Stimulus) -> bool:
        return self.aids.zoom

    def named_files(self) -> list[str]:
        return [self.prelabels.file] if self.prelabels and self.prelabels.file else []

    @property
    def needs_bands(self) -> bool:
        return self.boxes

    def own_questions(self) -> list[Question]:
        return self.questions
