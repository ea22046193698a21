"""What cannot change about a built study, kept in memory so that a request need not read it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from earmark.base.task_types import load_task
from earmark.collect.models import Mode, Participant, Place, Stimulus, Study
from earmark.design import StudyFile
from earmark.design.counterbalancing import Hearings, Plan, block_of, count_hearings
from earmark.design.steps import Task
from earmark.design.study import read_resolved
from earmark.design.vocabulary import label_text
from earmark.tasks.base import Json, TaskType, Trial


@dataclass(frozen=True, eq=False)
class Frozen:
    id: int
    revision: str
    prefix: str
    design: StudyFile
    about: dict[str, Any]

    @cached_property
    def tasks(self) -> dict[str, TaskType[Any, Any]]:
        return {kind: load_task(kind) for kind in self.design.task_kinds}

    @cached_property
    def is_scored(self) -> bool:
        return any(task.is_scored(self.about) for task in self.tasks.values())

    @cached_property
    def labels(self) -> list[str]:
        """Those that the stimuli hold, and any more that the study file offers."""
        return list(dict.fromkeys([*self.design.labels, *self.about["labels"]]))

    def label_text(self, label: str) -> str:
        return self.design.labels.get(label) or label_text(label)

    @cached_property
    def sample_plan(self) -> Plan:
        """Stands in until a person has a place: the steps before that are the same for all."""
        plan: Plan = Place.objects.filter(study_id=self.id).values_list("plan", flat=True)[0]
        return plan

    @cached_property
    def hearings(self) -> Hearings:
        places = Place.objects.filter(study_id=self.id, mode=Mode.LIVE)
        stimuli = Stimulus.objects.filter(study_id=self.id, role=Stimulus.Role.MAIN)
        return count_hearings(places.values_list("plan", flat=True).iterator(), stimuli.count())

    def stimulus(self, key: str) -> Stimulus:
        return _stimulus(self, key)

    def trial(
        self, person: Participant, step: str, block: int | None, stimulus: Stimulus, turn: int
    ) -> Trial[Any]:
        """`step` is the name of its task or practice step."""
        plan = person.plan or self.sample_plan
        part = block_of(plan, block)
        levels = (*plan["cell"].items(), *part["levels"].items())
        settings, labels, has_played = _condition(self, step, levels)
        where = (stimulus, stimulus.role, part["stimuli"], self, person.pseudonym, turn)
        return Trial(settings, labels, *where, has_played and stimulus.role != "practice")

    def has_score(self, trial: Trial[Any]) -> bool:
        return trial.task.is_scored(self.about)

    def score(self, trial: Trial[Any], answer: Json) -> float | None:
        """The score that was stored with an answer. Older searches have none stored."""
        if "score" in answer or not self.has_score(trial):
            return answer.get("score")
        return trial.task.score(trial, answer)


@lru_cache(maxsize=4096)
def _condition(
    study: Frozen, step: str, levels: tuple[tuple[str, str], ...]
) -> tuple[Task, dict[str, str], bool]:
    settings = study.design.task_at(step, dict(levels))
    asked = study.design.asked_labels(settings, study.labels)
    labels = {label: study.label_text(label) for label in asked}
    return settings, labels, study.design.has_played(step, dict(levels))


@lru_cache(maxsize=4096)
def _stimulus(study: Frozen, key: str) -> Stimulus:
    return Stimulus.objects.get(study_id=study.id, key=key)


@lru_cache(maxsize=64)
def frozen_revision(revision: str) -> Frozen:
    study = Study.objects.get(revision=revision)
    return Frozen(study.id, revision, study.prefix, read_resolved(study.design), study.about)


def frozen_study(study_id: int) -> Frozen:
    return frozen_revision(Study.objects.values_list("revision", flat=True).get(id=study_id))
