"""The analysis that a study file sets out before there is any data. Nothing heavy is imported."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple


class Outcome(NamedTuple):
    """A measure of each trial that a plan may name."""

    text: str
    is_time: bool = False
    """A time is modelled as its logarithm, so its contrasts are ratios."""
    needs_truth: bool = True
    has_own_unit: bool = False
    """If not, its smallest effect is a share: of a score, or of a time."""
    needs_setting: str | None = None
    """A switch of the task that must be on for a trial to have this outcome."""


@dataclass
class Contrast:
    """For each factor in `compare`, the mean of its first levels less the mean of its second."""

    compare: dict[str, list[list[str]]]
    at: dict[str, list[str]] = field(default_factory=dict)
    name: str | None = None


@dataclass
class Covariate:
    """A question's id, or a column of the stimuli."""

    question: str | None = None
    column: str | None = None
    categories: bool = False

    @property
    def name(self) -> str:
        return self.question or self.column or ""


@dataclass
class Rule:
    """Excludes a person. It has a flag, one limit on score or time, or a question and one test."""

    flag: str | None = None
    score_below: float | None = None
    seconds_below: float | None = None
    seconds_above: float | None = None
    question: str | None = None
    answer: list[str] | None = None
    unless: list[str] | None = None
    below: float | None = None
    above: float | None = None


@dataclass
class AnalysisPlan:
    task: str
    outcome: str
    outcome_text: str
    contrasts: list[Contrast]
    is_time: bool = False
    hypothesis: str | None = None
    covariates: list[Covariate] = field(default_factory=list)
    exclude: list[Rule] = field(default_factory=list)
    smallest_effect: float | None = None

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> AnalysisPlan:
        parts = {"contrasts": Contrast, "covariates": Covariate, "exclude": Rule}
        for key, part in parts.items():
            given = given | {key: [part(**item) for item in given.get(key, ())]}
        return cls(**given)

    @property
    def margin(self) -> float | None:
        """The smallest effect, on the model's scale."""
        effect = self.smallest_effect
        return math.log1p(effect) if effect and self.is_time else effect

    @property
    def fingerprint(self) -> str:
        """Ties a report to its preregistration. Unused settings and our wording do not count."""
        chosen = asdict(self, dict_factory=lambda items: {k: v for k, v in items if v or v == 0})
        text = json.dumps(chosen | {"outcome_text": ""}, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12]
