"""What is known about a study beside its tables."""

from dataclasses import dataclass, field
from typing import Any

from earmark.analysis.plan import AnalysisPlan


@dataclass
class StudyInfo:
    """The design and provenance of a dataset. Factors map a name to its levels, in order."""

    name: str
    title: str = ""
    between: dict[str, list[str]] = field(default_factory=dict)
    within: dict[str, list[str]] = field(default_factory=dict)
    stimulus_factors: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    participants_per_cell: int | None = None
    seed: int | None = None
    versions: dict[str, str] = field(default_factory=dict)
    simulated: bool = False
    synthetic: bool = False
    credits: list[dict[str, str]] = field(default_factory=list)
    reward: float | None = None
    currency: str = ""
    order: str = ""
    questions: list[dict[str, Any]] = field(default_factory=list)
    task_questions: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """By the kind of task, those that it asks in its trials."""
    has_truth: bool | None = None
    """Whether a stimulus with no events is known to be empty. None: true if there is any event."""
    eslr_f_estimated: bool = False
    notes: list[str] = field(default_factory=list)
    """What an importer assumed or changed; shown in the report's methods."""
    plan: AnalysisPlan | None = None
    methods: dict[str, list[str]] = field(default_factory=dict)
    """Sentences on the design, under Participants, Stimuli, Procedure and Interface."""
    label_groups: dict[str, list[str]] = field(default_factory=dict)
    """The groups of each label that is in any, the outermost first."""

    def __post_init__(self) -> None:
        self.title = self.title or self.name
        self.between, self.within = (
            {name: [str(level).strip() for level in levels] for name, levels in factors.items()}
            for factors in (self.between, self.within)
        )
        self.labels = [str(label).strip() for label in self.labels]
        self.label_groups = {label.strip(): list(own) for label, own in self.label_groups.items()}
        self.reward = None if self.reward is None else float(self.reward)
        if isinstance(self.plan, dict):
            self.plan = AnalysisPlan.from_json(self.plan)

    @property
    def factors(self) -> dict[str, list[str]]:
        return self.between | self.within
