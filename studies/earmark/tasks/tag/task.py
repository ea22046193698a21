"""The rules of the `tag` step."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import Field
lazy import pandas as pd

from earmark.analysis.tag_answers import (
    FOR_A_GROUP,
    NO,
    NOT_SURE,
    TRUE_LABELS,
    UNANSWERED,
    YES,
    clip_score,
    read_labels,
)
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.design.steps import MAX_SECONDS
from earmark.tasks.base import (
    Answer,
    AnswerPart,
    Json,
    Outcome,
    Reply,
    SimulatedPerson,
    Stimulus,
    Trial,
)
from earmark.tasks.clips import ClipTask
from earmark.tasks.tag.methods import interface
from earmark.tasks.tag.settings import CONFIDENCE_POINTS, TagSettings
from earmark.tasks.tag.simulation import MOST_CONSIDERED, tag
lazy from earmark.analysis import Dataset
lazy from earmark.analysis.tags import Tags
lazy from earmark.report.measures import Measure
lazy from earmark.report.parts import Study
lazy from earmark.report.sections import TAG, tags

MAX_TAGS = 5000
MOST_LABELS_SPELT_OUT = 50
"""With more on offer, tags.csv has no row for a label that was only left unchosen."""
OUTCOMES = {
    "clip_f": Outcome("clip-level F"),
    "clip_precision": Outcome("clip-level precision"),
    "clip_recall": Outcome("clip-level recall"),
    "clip_accuracy": Outcome("clip-level accuracy"),
    "clip_false_share": Outcome("the share of absent labels that were given"),
    "log_set_seconds": Outcome("time for a complete set of labels", True, needs_truth=False),
}


class Tag(AnswerPart):
    label: str
    answer: Literal["yes", "no", "not sure"] = "yes"
    confidence: int | None = Field(None, ge=1, le=CONFIDENCE_POINTS)
    # The time spent on this question, where they come one at a time.
    seconds: float | None = Field(None, ge=0, le=30 * MAX_SECONDS)


class TagAnswer(Answer):
    # Only what the person said: a label that they did not choose is left out.
    tags: list[Tag] = Field(max_length=MAX_TAGS)
    # In place of the one label, with `exactly-one`.
    not_sure: bool = False


TagTrial = Trial[TagSettings]


class TagTask(ClipTask[TagSettings, TagAnswer]):
    settings = TagSettings
    answer = TagAnswer
    takes_weak_truth = True
    marks_regions = False

    def true_events(self, stimulus: Stimulus) -> list[Json]:
        """A label that is known only for the whole clip lasts as long as the clip."""
        whole = {"onset": 0, "offset": stimulus.duration}
        weak = read_labels(stimulus.columns.get(TRUE_LABELS) or "[]")
        return stimulus.events or [whole | {"label": label} for label in weak]

    def show(self, trial: TagTrial, urls: list[str]) -> Json:
        settings = trial.settings
        return super().show(trial, urls) | {
            "ask": settings.ask,
            "not_sure": settings.not_sure,
            "confidence": CONFIDENCE_POINTS if settings.confidence else None,
        }

    def feedback(self, trial: TagTrial, answer: Json, urls: list[str]) -> Json:
        known = self.is_scored(trial.study.about)
        return self.scene(trial, urls) | {
            "ask": trial.settings.ask,
            "truth": _true_labels(trial) if known else None,
            "tags": [{name: tag[name] for name in ("label", "answer")} for tag in answer["tags"]],
        }

    def accept(self, trial: TagTrial, answer: TagAnswer) -> Json:
        self.check_heard(trial, answer)
        for given in answer.tags:
            if fault := _fault_in(given, trial, answer.timed_out):
                raise EarmarkError(f"The label '{given.label[:60]}' {fault}.")
        _check_whole(answer, trial)
        return answer.model_dump(mode="json")

    def score(self, trial: TagTrial, answer: Json) -> float | None:
        return _score(trial, _answers(trial, answer), set(_true_labels(trial)))

    def score_by(
        self, trial: TagTrial, answer: Json, class_of: Callable[[str], str]
    ) -> float | None:
        answers = _answers(trial, answer)
        # Of a class's labels, the one whose answer comes first in FOR_A_GROUP is written last.
        ranked = sorted(answers, key=lambda label: -FOR_A_GROUP.index(answers[label]))
        merged = {class_of(label): answers[label] for label in ranked}
        return _score(trial, merged, set(map(class_of, _true_labels(trial))))

    def rows(self, trial: TagTrial, answer: Json) -> dict[str, list[Json]]:
        given, answers = {tag["label"]: tag for tag in answer["tags"]}, _answers(trial, answer)
        if len(answers) > MOST_LABELS_SPELT_OUT and not answer["not_sure"]:
            answers = {label: answers[label] for label in given}
        blank = {"confidence": None, "seconds": None}
        return {
            "tags": [
                {"label": label, "answer": said} | blank | given.get(label, {})
                for label, said in answers.items()
            ]
        }

    def describe(self, trial: TagTrial, answer: Json) -> str:
        def named(labels: list[str]) -> str:
            return few([trial.labels[label] for label in labels])

        answers = _answers(trial, answer)
        chosen = [
            trial.labels[tag["label"]]
            + (f" ({tag['confidence']} of {CONFIDENCE_POINTS})" if tag["confidence"] else "")
            for tag in answer["tags"]
            if tag["answer"] == YES
        ]
        lists = {
            "Not sure": [label for label, said in answers.items() if said == NOT_SURE],
            "No answer": [label for label, said in answers.items() if said == UNANSWERED],
        }
        if self.is_scored(trial.study.about):
            true = _true_labels(trial)
            lists["Missed"] = [label for label in true if answers[label] != YES]
            lists["Not in the clip"] = [
                label for label, said in answers.items() if said == YES and label not in true
            ]
        parts = [f"{heading}: {named(labels)}." for heading, labels in lists.items() if labels]
        return " ".join([f"Tagged: {', '.join(chosen) or 'nothing'}.", *parts])

    def outcomes(self) -> dict[str, Outcome]:
        return OUTCOMES | {"log_seconds": super().outcomes()["log_seconds"]}

    def outcome_table(self, data: Dataset, outcome: str) -> pd.DataFrame:
        if outcome not in OUTCOMES:
            return super().outcome_table(data, outcome)
        return Tags(data).scored if OUTCOMES[outcome].needs_truth else Tags(data).timed

    def methods(self, design: StudyFile) -> list[str]:
        return interface(design)

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return TAG

    def report_measures(self, study: Study) -> list[Measure]:
        return tags.measures(study)

    def expected_seconds(self, trial: TagTrial) -> float:
        labels = len(trial.labels)
        asking = (
            3 * labels if trial.settings.ask == "one-at-a-time" else min(labels, MOST_CONSIDERED)
        )
        return min(2, trial.settings.plays or 2) * trial.listening_seconds + asking

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        return tag(person, screen, truth)


def _score(trial: TagTrial, answers: dict[str, str], true: set[str]) -> float | None:
    if trial.settings.ask != "exactly-one":
        return clip_score(true, answers)
    # Any label that is in the clip is right, and where none is, no answer could be.
    return float(any(answers[label] == YES for label in true)) if true else None


def _true_labels(trial: TagTrial) -> list[str]:
    return list(dict.fromkeys(event["label"] for event in trial.truth))


def _answers(trial: TagTrial, answer: Json) -> dict[str, str]:
    """What the answer says of each label that was offered."""
    unchosen = UNANSWERED if answer["timed_out"] else NO
    if trial.settings.ask == "exactly-one" and (answer["tags"] or answer["not_sure"]):
        unchosen = NOT_SURE if answer["not_sure"] else NO
    given = {tag["label"]: tag["answer"] for tag in answer["tags"]}
    return {label: given.get(label, unchosen) for label in trial.labels}


def _fault_in(given: Tag, trial: TagTrial, timed_out: bool) -> str | None:
    settings = trial.settings
    in_turn = settings.ask == "one-at-a-time"
    if given.label not in trial.labels:
        return f"is not offered; use {few(list(trial.labels))}"
    if given.answer == NOT_SURE and (not settings.not_sure or settings.ask == "exactly-one"):
        return "has the answer 'not sure', which this task does not offer for a label"
    if not in_turn and (given.answer == NO or given.seconds is not None):
        return "has a 'no' or a time, which only a question on one label has"
    is_rated = settings.confidence and given.answer != NOT_SURE
    if is_rated and given.confidence is None and not timed_out:
        return "needs a confidence"
    if given.confidence is not None and not is_rated:
        return "has a confidence, which was not asked for"
    return None


def _check_whole(answer: TagAnswer, trial: TagTrial) -> None:
    ask, labels = trial.settings.ask, {tag.label for tag in answer.tags}
    if len(labels) < len(answer.tags):
        raise EarmarkError("A label is given twice.")
    if answer.not_sure and not (ask == "exactly-one" and trial.settings.not_sure):
        raise EarmarkError("This task does not offer 'not sure' in place of a label.")
    choices = len(labels) + answer.not_sure
    if ask == "exactly-one" and (choices > 1 or not (choices or answer.timed_out)):
        raise EarmarkError("Choose exactly one label.")
    left = [label for label in trial.labels if label not in labels]
    if ask == "one-at-a-time" and left and not answer.timed_out:
        raise EarmarkError(f"Answer every question: there is none for {few(left)}.")
