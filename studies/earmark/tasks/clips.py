"""What the tasks that play a whole clip, with or without a picture of it, share."""

from typing import Annotated, Literal

from earmark.base import EarmarkError
from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.design.section import Keyword
from earmark.tasks.base import Answer, Json, Task, TaskType, Trial

ENOUGH_HEARD = 0.95
PICTURE_FILES = {"waveform": [".json"], "spectrogram": [".webp"], "none": []}
_PICTURES = {
    "waveform": "showed the waveform",
    "spectrogram": "showed a spectrogram on a mel frequency axis",
    "none": "showed no picture of the sound",
}


class ClipSettings(Task):
    visualization: Annotated[Literal["waveform", "spectrogram", "none"], Keyword] = "none"
    must_listen: bool = False


class ClipTask[Settings: ClipSettings, Given: Answer](TaskType[Settings, Given]):
    def pictures(self, design: StudyFile) -> set[str]:
        return {settings.visualization for settings in design.variants(self.settings.kind)}

    def media(self, trial: Trial[Settings]) -> list[str]:
        endings = [".flac", *PICTURE_FILES[trial.settings.visualization]]
        return [f"media/{trial.stimulus.key}{ending}" for ending in endings]

    def scene(self, trial: Trial[Settings], urls: list[str]) -> Json:
        """What the browser needs to play and draw the clip, in a trial or in its feedback."""
        picture = trial.settings.visualization
        ticks = trial.study.about["frequency_ticks"][str(trial.stimulus.rate)]
        return super().show(trial, urls) | {
            "visualization": picture,
            "peaks": urls[1] if picture == "waveform" else None,
            "spectrogram": urls[1] if picture == "spectrogram" else None,
            "frequency_ticks": ticks if picture == "spectrogram" else [],
        }

    def show(self, trial: Trial[Settings], urls: list[str]) -> Json:
        return self.scene(trial, urls) | {"must_listen": trial.settings.must_listen}

    def check_heard(self, trial: Trial[Settings], answer: Given) -> None:
        must_listen = trial.settings.must_listen and not answer.timed_out
        if must_listen and (answer.heard or 0) < ENOUGH_HEARD:
            raise EarmarkError("Listen to the whole scene before submitting.")


def clip_methods(design: StudyFile, kind: str) -> list[str]:
    """Sentences on the player of this kind of task."""
    return [line for say in (_picture, _listening) for line in by_condition(design, kind, say)]


def _picture(settings: ClipSettings) -> str:
    return f"the player {_PICTURES[settings.visualization]}"


def _listening(settings: ClipSettings) -> str:
    rule = "they had to play the whole clip before they could submit"
    return rule if settings.must_listen else ""
