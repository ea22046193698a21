"""The rules of the `annotate` step."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
lazy import pandas as pd

from earmark.analysis.plan import Outcome
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.tasks.annotate import boxes, region_questions
from earmark.tasks.annotate.methods import interface
from earmark.tasks.annotate.prelabels import answers as prelabels
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.annotate.simulation import annotate
from earmark.tasks.base import Answer, AnswerPart, Json, Reply, SimulatedPerson, Stimulus, Trial
from earmark.tasks.clips import ClipTask
from earmark.tasks.regions import END_SLACK, RegionTask
lazy from earmark.analysis import Dataset
lazy from earmark.analysis.box_scores import BoxScoring
lazy from earmark.analysis.scores import Scoring
lazy from earmark.analysis.task_answers import about_regions
lazy from earmark.report.sections import ANNOTATE
lazy from earmark.tasks.annotate.prelabels.building import build_prelabels

MAX_REGIONS = 2000
SCORES = {
    "segment_f": Outcome("segment F"),
    "segment_precision": Outcome("segment precision"),
    "segment_recall": Outcome("segment recall"),
    "event_f": Outcome("event F"),
    "intersection_f": Outcome("intersection-based F"),
}
BOX_SCORES = {
    "box_overlap": Outcome("box overlap", needs_setting="boxes"),
    "box_f": Outcome("box F", needs_setting="boxes"),
}


class MarkedRegion(AnswerPart):
    onset: float
    offset: float
    label: str | None = None
    proximity: Literal["near", "far", "not sure"] | None = None
    answers: Json = Field(default_factory=dict)
    low_hz: float | None = None
    high_hz: float | None = None
    prelabel: int | None = None


class AnnotateAnswer(Answer):
    regions: list[MarkedRegion] = Field(max_length=MAX_REGIONS)


AnnotateTrial = Trial[AnnotateSettings]


class AnnotateTask(
    ClipTask[AnnotateSettings, AnnotateAnswer], RegionTask[AnnotateSettings, AnnotateAnswer]
):
    settings = AnnotateSettings
    answer = AnnotateAnswer

    def read_files(
        self, design: StudyFile, stimuli: Sequence[Stimulus], about: Json, folder: Path
    ) -> None:
        if any(settings.prelabels for settings in design.variants("annotate")):
            build_prelabels(design, stimuli, about, folder)

    def scene(self, trial: AnnotateTrial, urls: list[str]) -> Json:
        axis = boxes.drawn_on(trial)
        return super().scene(trial, urls) | {"boxes": axis and vars(axis)}

    def show(self, trial: AnnotateTrial, urls: list[str]) -> Json:
        return super().show(trial, urls) | {
            "proximity": trial.settings.proximity,
            "questions": [question.model_dump() for question in trial.settings.questions],
            "aids": vars(trial.settings.aids),
            "prelabels": prelabels.shown(trial) if trial.settings.prelabels else None,
            "prompt_key": _prompt_key(trial.settings),
        }

    def feedback(self, trial: AnnotateTrial, answer: Json, urls: list[str]) -> Json:
        truth = [
            {name: event[name] for name in ("onset", "offset", "label")}
            | {"proximity": None}
            | (boxes.band_fields(event) if trial.settings.boxes else {})
            for event in trial.truth
        ]
        shown = truth if self.is_scored(trial.study.about) else None
        return self.scene(trial, urls) | {"truth": shown, "regions": answer["regions"]}

    def accept(self, trial: AnnotateTrial, answer: AnnotateAnswer) -> Json:
        self.check_heard(trial, answer)
        for number, region in enumerate(answer.regions, 1):
            if fault := _fault_in(region, trial, answer.timed_out):
                span = f"{region.onset:g} s to {region.offset:g} s"
                raise EarmarkError(f"Region {number} ({span}) {fault}.")
        duration = trial.stimulus.duration
        regions = [vars(r) | {"offset": min(r.offset, duration)} for r in answer.regions]
        regions = region_questions.checked(regions, trial.settings.questions, answer.timed_out)
        stored = vars(answer) | {"regions": [region for region in regions if region["label"]]}
        if unlabelled := [region for region in regions if not region["label"]]:
            stored["unlabelled"] = unlabelled
        return prelabels.with_provenance(trial, boxes.as_stored(stored, trial))

    def score(self, trial: AnnotateTrial, answer: Json) -> float | None:
        if trial.settings.boxes:
            return boxes.overlap(trial, answer)
        return super().score(trial, answer)

    def columns(self, answer: Json) -> Json:
        return super().columns(answer) | boxes.shown_columns(answer) | prelabels.columns(answer)

    def rows(self, trial: AnnotateTrial, answer: Json) -> dict[str, list[Json]]:
        cut_short = [
            {"type": "unlabelled_region", "start": region["onset"], "end": region["offset"]}
            for region in answer.get("unlabelled", ())
        ]
        rows = super().rows(trial, answer) | {"interactions": cut_short}
        rows["annotations"] = region_questions.as_rows(
            rows["annotations"], trial.settings.questions
        )
        return rows | prelabels.rows(trial, answer)

    def starting_regions(self, trial: AnnotateTrial, answer: Json) -> list[Json]:
        return prelabels.with_fates(trial, answer)

    def describe(self, trial: AnnotateTrial, answer: Json) -> str:
        answers = region_questions.described(answer["regions"], trial.settings.questions)
        return "\n".join(filter(None, [prelabels.summary(trial, answer), answers]))

    def outcomes(self) -> dict[str, Outcome]:
        return SCORES | BOX_SCORES | {"log_seconds": super().outcomes()["log_seconds"]}

    def outcome_table(self, data: Dataset, outcome: str) -> pd.DataFrame:
        if (answers := about_regions(data)).named(outcome):
            return answers.outcome_table(outcome)
        if outcome in BOX_SCORES:
            return BoxScoring(Scoring(data)).trials
        return Scoring(data).trials if outcome in SCORES else data.analysed

    def methods(self, design: StudyFile) -> list[str]:
        return interface(design)

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return ANNOTATE

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        return annotate(person, screen, truth)


def _prompt_key(settings: AnnotateSettings) -> str | None:
    if settings.prelabels:
        return "prelabels_prompt"
    return "boxes_prompt" if settings.boxes else None


def _fault_in(region: MarkedRegion, trial: AnnotateTrial, timed_out: bool) -> str | None:
    duration, asks_proximity = trial.stimulus.duration, trial.settings.proximity
    if region.onset >= region.offset:
        return "must end after it begins"
    if not (0 <= region.onset < duration and region.offset <= duration + END_SLACK):
        return f"is outside the scene's {duration:g} s"
    if region.label is None and not timed_out:
        return "needs a label"
    if region.label is not None and region.label not in trial.labels:
        return f"has the label '{region.label[:60]}'; use {few(trial.labels)}"
    if asks_proximity and region.proximity is None and not timed_out:
        return "needs a proximity: near, far or not sure"
    if region.proximity and not asks_proximity:
        return "has a proximity, which this task does not ask for"
    return boxes.band_fault(region.low_hz, region.high_hz, trial)
