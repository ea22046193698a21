"""What cannot change about a built study, kept in memory so that a request need not read it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from earmark.collect.models import Slot, Stimulus, Study
from earmark.design import StudyFile, parse_study
from earmark.design.slots import Plan
from earmark.design.study import label_text


@dataclass(frozen=True, eq=False)
class Frozen:
    id: int
    revision: str
    prefix: str
    design: StudyFile
    about: dict[str, Any]

    @cached_property
    def labels(self) -> list[str]:
        """Those that the stimuli hold, and any more that the study file offers."""
        return list({**self.design.labels, **dict.fromkeys(self.about["labels"])})

    def label_text(self, label: str) -> str:
        return self.design.labels.get(label) or label_text(label)

    @cached_property
    def sample_plan(self) -> Plan:
        """Stands in until a person has a slot: the steps before that are the same for all."""
        plan: Plan = Slot.objects.filter(study_id=self.id).values_list("plan", flat=True)[0]
        return plan

    def stimulus(self, key: str) -> Stimulus:
        return _stimulus(self, key)


@lru_cache(maxsize=4096)
def _stimulus(study: Frozen, key: str) -> Stimulus:
    return Stimulus.objects.get(study_id=study.id, key=key)


@lru_cache(maxsize=64)
def frozen_revision(revision: str) -> Frozen:
    study = Study.objects.get(revision=revision)
    return Frozen(study.id, revision, study.prefix, parse_study(study.texts), study.about)


def frozen_study(study_id: int) -> Frozen:
    return frozen_revision(Study.objects.values_list("revision", flat=True).get(id=study_id))
