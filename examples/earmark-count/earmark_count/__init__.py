"""The `count` step: hear a scene a limited number of times, and count each kind of sound."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from earmark.base import EarmarkError
from earmark.tasks.base import Answer, Json, Reply, SimulatedPerson, Task, TaskType, Trial
lazy from earmark.analysis.stats import need
lazy from earmark.report.parts import Section, Study

MOST = 99


class CountSettings(Task):
    kind = "count"

    plays: int | None = Field(3, ge=1, le=20)  # every task has this setting; here is a new default


class CountAnswer(Answer):
    counts: dict[str, Annotated[int, Field(ge=0, le=MOST)]]


CountTrial = Trial[CountSettings]


class CountTask(TaskType[CountSettings, CountAnswer]):
    settings = CountSettings
    answer = CountAnswer
    module = Path(__file__).with_name("count.js")

    def show(self, trial: CountTrial, urls: list[str]) -> Json:
        return super().show(trial, urls) | {"most": MOST}

    def accept(self, trial: CountTrial, answer: CountAnswer) -> Json:
        if answer.counts.keys() != trial.labels.keys():
            raise EarmarkError(f"Give a count for each of {', '.join(trial.labels)}.")
        return super().accept(trial, answer)

    def score(self, trial: CountTrial, answer: Json) -> float | None:
        """An F-score: a sound too few is a miss, and one too many a false alarm."""
        true, given = _counted(trial.truth), Counter[str](answer["counts"])
        total = true.total() + given.total()
        return 2 * (true & given).total() / total if total else None

    def rows(self, trial: CountTrial, answer: Json) -> dict[str, list[Json]]:
        true, has_truth = _counted(trial.truth), trial.study.about["has_truth"]
        counts = [
            {"label": label, "count": count, "true_count": true[label] if has_truth else None}
            for label, count in sorted(answer["counts"].items())
        ]
        return {"counts": counts}

    def describe(self, trial: CountTrial, answer: Json) -> str:
        counts = ((text, answer["counts"][label]) for label, text in trial.labels.items())
        return ", ".join(f"{count} × {text}" for text, count in counts if count) or "No sounds"

    def report_sections(self) -> Sequence[Callable[..., Any]]:
        return [counts_by_label]

    def simulate(self, person: SimulatedPerson, screen: Json, truth: list[Json]) -> Reply:
        noticed = _counted([event for event in truth if person.notices(event)])
        counts = {label["value"]: min(MOST, noticed[label["value"]]) for label in screen["labels"]}
        seconds = screen["duration"] + person.pace * person.rng.uniform(3, 12)
        return Reply({"counts": counts, "heard": 1}, seconds)


def _counted(events: list[Json]) -> Counter[str]:
    return Counter(event["label"] for event in events)


def counts_by_label(study: Study) -> Section:
    section = Section("counts", "Counts")
    with section.part():
        trials = study.data.main_trials("count")[["participant", "position", "role"]]
        need(len(trials), "No completed participant has counted a scene.")
        counts = study.data.extra["counts"].merge(trials)
        columns = ["count", "true_count"] if study.data.info.has_truth else ["count"]
        means = counts.groupby("label")[columns].mean().reset_index()
        headings = {"count": "Counted", "true_count": "True"}
        section.table("counts", means, "Mean number of sounds in a scene.", headings)
    return section
