"""What the tasks that play a whole clip, with or without a picture of it, share."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from earmark.base import EarmarkError
from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.design.picture import Picture
from earmark.design.section import Keyword
from earmark.tasks.base import Answer, Json, Stimulus, Task, TaskType, Trial
from earmark.tasks.drawings import Drawing, needs_zoom
from earmark.tasks.picture_methods import spectrogram_methods
from earmark.tasks.pictures import shown_picture

ENOUGH_HEARD = 0.95
PICTURES = {
    "waveform": "showed the waveform",
    "spectrogram": "showed a spectrogram",
    "none": "showed no picture of the sound",
}

Visualization = Annotated[Literal["waveform", "spectrogram", "none"], Keyword]


class ClipSettings(Task):
    visualization: Visualization = "none"
    picture: Picture = Field(default_factory=Picture)
    must_listen: bool = False

    @property
    def drawing(self) -> Drawing | None:
        if self.visualization == "none":
            return None
        return Drawing.of(self.visualization, self.picture)

    def offers_zoom(self, stimulus: Stimulus) -> bool:
        return needs_zoom(stimulus)

    def idle_settings(self) -> dict[str, str]:
        idle = {} if self.visualization == "spectrogram" else {"picture": "shows a spectrogram"}
        return super().idle_settings() | idle


class ClipTask[Settings: ClipSettings, Given: Answer](TaskType[Settings, Given]):
    def drawings(self, design: StudyFile) -> list[Drawing]:
        shown = (settings.drawing for settings in design.variants(self.settings.kind))
        return list(dict.fromkeys(filter(None, shown)))

    def drawing(self, trial: Trial[Settings]) -> Drawing | None:
        return trial.settings.drawing

    def media(self, trial: Trial[Settings]) -> list[str]:
        drawing = self.drawing(trial)
        return [trial.audio, drawing.file(trial.stimulus.key)] if drawing else [trial.audio]

    def scene(self, trial: Trial[Settings], urls: list[str]) -> Json:
        """What the browser needs to play and draw the clip, in a trial or in its feedback."""
        return super().show(trial, urls) | shown_picture(trial, urls)

    def show(self, trial: Trial[Settings], urls: list[str]) -> Json:
        return self.scene(trial, urls) | {"must_listen": trial.settings.must_listen}

    def stimulus_methods(
        self, design: StudyFile, stimuli: Sequence[Stimulus], about: Json
    ) -> list[str]:
        return [
            *spectrogram_methods(design, self.settings.kind, stimuli, about),
            *super().stimulus_methods(design, stimuli, about),
        ]

    def check_heard(self, trial: Trial[Settings], answer: Given) -> None:
        must_listen = trial.settings.must_listen and not answer.timed_out
        if must_listen and (answer.heard or 0) < ENOUGH_HEARD:
            raise EarmarkError("Listen to the whole scene before submitting.")


def clip_methods(design: StudyFile, kind: str) -> list[str]:
    """Sentences on the player of this kind of task."""
    return [line for say in (_picture, _listening) for line in by_condition(design, kind, say)]


def _picture(settings: ClipSettings) -> str:
    return f"the player {PICTURES[settings.visualization]}"


def _listening(settings: ClipSettings) -> str:
    rule = "they had to play the whole clip before they could submit"
    return rule if settings.must_listen else ""
