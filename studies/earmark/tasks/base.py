"""What a task is. docs/own-task.md shows how to write one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, Field
lazy import pandas as pd

from earmark.analysis import flags
from earmark.analysis.plan import Outcome
from earmark.analysis.segments import asked_truth
from earmark.base import Json
from earmark.base.task_types import load_task
from earmark.design import StudyFile
from earmark.design.steps import Task
from earmark.tasks import playback
from earmark.tasks.drawings import ENDINGS, Drawing
from earmark.tasks.simulated import Reply, SimulatedPerson
lazy from earmark.analysis import Dataset
lazy from earmark.report.measures import Measure
lazy from earmark.report.parts import Study
lazy from earmark.tasks.media import make_media

__all__ = [
    "Answer",
    "Json",
    "Outcome",
    "Reply",
    "SimulatedPerson",
    "Stimulus",
    "Task",
    "TaskType",
    "Trial",
]

LISTENINGS = 3
SECONDS_AN_EVENT = 12


class AnswerPart(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class Answer(AnswerPart):
    """What the browser sends for any trial. Each task's own answer extends it."""

    heard: float | None = Field(None, ge=0, le=1.001)
    timed_out: bool = False
    # In lengths of the stimulus. The page adds it, in a study that limits plays.
    plays_used: float | None = Field(None, ge=0, allow_inf_nan=False, exclude=True)


class Stimulus(Protocol):
    key: str
    role: str
    duration: float
    rate: int
    columns: Json
    events: list[Json]


class BuiltStudy(Protocol):
    @property
    def prefix(self) -> str: ...
    @property
    def about(self) -> Json: ...


@dataclass(slots=True)
class Trial[Settings: Task]:
    """One stimulus, as one person meets it."""

    settings: Settings  # as this condition has them
    labels: dict[str, str]  # those asked about, with the text shown for each
    stimulus: Stimulus
    role: str
    block_stimuli: list[str]
    study: BuiltStudy
    participant: str
    turn: int
    heard_before: bool = False  # whether an earlier task has played it to this person

    @property
    def task(self) -> TaskType[Settings, Any]:
        task: TaskType[Settings, Any] = load_task(self.settings.kind)
        return task

    @property
    def slowdown(self) -> int:
        """How many times slower than it was recorded the stimulus is played."""
        return playback.slowdown_of(self.settings, self.stimulus)

    @property
    def audio(self) -> str:
        """The file to play, by its name in the study's folder."""
        return playback.audio_name(self.stimulus.key, self.slowdown)

    @property
    def listening_seconds(self) -> float:
        """How long one play takes by the clock."""
        return self.stimulus.duration * self.slowdown

    @property
    def truth(self) -> list[Json]:
        """The stimulus's events, of the labels that were asked about."""
        return asked_truth(self.task.true_events(self.stimulus), self.labels)


class TaskType[Settings: Task, Given: Answer]:
    """Everything that differs between tasks. No other code tests which task it has."""

    settings: type[Settings]
    answer: type[Given]
    # An ES module for the participant's page. Earmark's own tasks are part of that page's bundle.
    module: ClassVar[Path | None] = None
    has_score: ClassVar[bool] = True
    # Whether a truth that has each clip's labels, and no times, is enough to score it.
    takes_weak_truth: ClassVar[bool] = False
    # If not, its trials are left out of label files, where they would seem to have marked nothing.
    marks_regions: ClassVar[bool] = True
    # Whether the report reads the log of interactions.
    needs_log: ClassVar[bool] = False
    # Whether a person's practices may all use the same stimuli.
    repeats_practice: ClassVar[bool] = False
    # Whether `show` leads to work that is saved during the trial. If so, `{}` must be an answer.
    saves_as_it_goes: ClassVar[bool] = False

    def pictures(self, design: StudyFile) -> set[str]:
        """Which of `waveform` and `spectrogram` to draw of each stimulus."""
        return set()

    def drawings(self, design: StudyFile) -> list[Drawing]:
        """Each of `pictures`, once for every way that some condition draws it."""
        return [Drawing.of(kind) for kind in ENDINGS if kind in self.pictures(design)]

    def drawing(self, trial: Trial[Settings]) -> Drawing | None:
        """The one that this trial shows."""
        key, media = trial.stimulus.key, self.media(trial)
        return next((own for own in map(Drawing.of, ENDINGS) if own.file(key) in media), None)

    def prepare(self, design: StudyFile, stimuli: Sequence[Stimulus], folder: Path) -> None:
        """Write what `media` names, from each `stimuli/KEY.wav` in the study's folder."""
        make_media(stimuli, self.drawings(design), folder)
        playback.make_audio(design, stimuli, folder)

    def read_files(
        self, design: StudyFile, stimuli: Sequence[Stimulus], about: Json, folder: Path
    ) -> None:
        """Write in the study's folder what needs all the stimuli, or the settings' `named_files`.

        It is called once, whereas workers may share `prepare`. It may add to the study's `about`.
        """

    def media(self, trial: Trial[Settings]) -> list[str]:
        """The files that the browser needs, by their names in the study's folder."""
        return [trial.audio]

    def show(self, trial: Trial[Settings], urls: list[str]) -> Json:
        """What the browser is told. `urls` leads to each of `media`."""
        return {
            "audio": urls[0],
            "duration": trial.stimulus.duration,
            "labels": [{"value": label, "text": text} for label, text in trial.labels.items()],
        }

    def feedback(self, trial: Trial[Settings], answer: Json, urls: list[str]) -> Json:
        """What follows a practice trial, where the settings have `has_feedback`."""
        raise NotImplementedError

    def accept(self, trial: Trial[Settings], answer: Given) -> Json:
        """What to store. Raise EarmarkError for an answer that does not fit this trial."""
        return answer.model_dump(mode="json")

    def collect_saved_work(self, trial: Trial[Settings]) -> Json:
        """More of the answer, saved during the trial. This runs in the answer's transaction."""
        return {}

    def is_scored(self, about: Json) -> bool:
        """Whether a study of which this is the `about` has the truth that `score` needs."""
        is_weak = self.takes_weak_truth and about.get("has_weak_truth", False)
        return self.has_score and (about["has_truth"] or is_weak)

    def true_events(self, stimulus: Stimulus) -> list[Json]:
        return stimulus.events

    def score(self, trial: Trial[Settings], answer: Json) -> float | None:
        """From 0 to 1, against `trial.truth`. Called only where the study has a truth."""
        return None

    def score_by(
        self, trial: Trial[Settings], answer: Json, class_of: Callable[[str], str]
    ) -> float | None:
        """`score`, if the labels of one class counted as one. The console gives it for groups."""
        return None

    def flags(self, trial: Trial[Settings], answer: Json, seconds: float) -> int:
        """The signs of careless work in one trial."""
        return flags.of_trial(trial.role, seconds, trial.listening_seconds, answer)

    def columns(self, answer: Json) -> Json:
        """More columns for the trial's row in `trials.csv`."""
        return {}

    def rows(self, trial: Trial[Settings], answer: Json) -> dict[str, list[Json]]:
        """The answer's rows in an export, by table. Each gains the columns that name the trial."""
        cells = {
            name: json.dumps(value) if isinstance(value, list | dict) else value
            for name, value in _own_fields(answer).items()
        }
        return {f"{self.settings.kind}_answers": [cells]}

    def outcomes(self) -> dict[str, Outcome]:
        """What a study's `analysis` may name as its primary outcome."""
        time = {"log_seconds": Outcome("time on task", is_time=True, needs_truth=False)}
        return {"score": Outcome("score"), **time} if self.has_score else time

    def outcome_table(self, data: Dataset, outcome: str) -> pd.DataFrame:
        """The main trials, with this column. A time is in log seconds, censored by `timed_out`."""
        return data.main_trials(self.settings.kind)

    def methods(self, design: StudyFile) -> list[str]:
        """Sentences for a paper, in the past tense: what people saw and did in a trial."""
        return [f"Each trial was a task of the kind “{self.settings.kind}”."]

    def stimulus_methods(
        self, design: StudyFile, stimuli: Sequence[Stimulus], about: Json
    ) -> list[str]:
        """More sentences, on the built stimuli. For a preregistration, there are none yet."""
        return []

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return ()

    def report_measures(self, study: Study) -> list[Measure]:
        """More outcomes on which the report compares conditions."""
        return []

    def regions(self, answer: Json) -> list[Json]:
        """What the console draws over the truth."""
        return []

    def starting_regions(self, trial: Trial[Settings], answer: Json) -> list[Json]:
        """Those that the trial began with, for the console. Each may have a `fate` and `error`."""
        return []

    def describe(self, trial: Trial[Settings], answer: Json) -> str:
        """What the console says of an answer."""
        return "; ".join(f"{name}: {value}" for name, value in _own_fields(answer).items())

    def expected_seconds(self, trial: Trial[Settings]) -> float:
        listening = min(LISTENINGS, trial.settings.plays or LISTENINGS) * trial.listening_seconds
        return listening + SECONDS_AN_EVENT * len(trial.stimulus.events)

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        """A made-up answer to what `show` gave, for rehearsals."""
        raise NotImplementedError


def _own_fields(answer: Json) -> Json:
    common = {*Answer.model_fields, "score"}
    return {name: value for name, value in answer.items() if name not in common}
