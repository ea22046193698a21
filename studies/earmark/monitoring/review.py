"""Finding people, reading one person's work, and excluding them."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from statistics import fmean
from typing import Any, Literal

from django.db import transaction
from django.db.models import F, Q
from pydantic import BaseModel, Field

from earmark.analysis.flags import FLAG_NAMES, Flag
from earmark.base import EarmarkError, Json
from earmark.base.label_groups import class_at, group_levels
from earmark.collect import allocation
from earmark.collect.frozen import Frozen
from earmark.collect.models import Mode, Participant, Study
from earmark.design.counterbalancing import block_of
from earmark.design.steps import Questionnaire
from earmark.http.api import Refusal
from earmark.monitoring import summaries
from earmark.monitoring.roster import Person, Roster, Status, built, has_status
from earmark.recruit import audit
from earmark.tasks.base import Trial

EXCLUDED, REINSTATED = "participant excluded", "participant reinstated"


class Filter(BaseModel):
    status: Status | None = None
    flag: Literal["any", "speeding", "not_listening", "failed_check"] | None = None
    cell: int | None = Field(None, ge=0, description="A cell's place in the design, from 0.")
    search: str = Field(
        "",
        max_length=200,
        pattern=r"^[^\x00]*$",
        description="Part of a pseudonym, or a whole code.",
    )
    sort: Literal["newest", "seconds", "score"] = "newest"


class ShownRegion(BaseModel):
    onset: float
    offset: float
    label: str
    proximity: str | None = None
    low_hz: float | None = None
    high_hz: float | None = None
    provenance: str | None = Field(None, description="`kept`, `changed` or `new`, by pre-labels.")


class StartingRegion(ShownRegion):
    fate: str = Field("", description="`kept`, `changed` or `deleted`.")
    error: str = Field("", description="`false_alarm` or `shift`, if it is known to be one.")


class AnsweredTrial(BaseModel):
    role: str
    position: int
    stimulus: str
    duration: float
    levels: dict[str, str]
    seconds: float
    heard: float | None
    timed_out: bool
    score: float | None
    group_scores: list[float] = Field(
        description="The score at each level of the labels' groups, the outermost first."
    )
    flags: list[str]
    picture: str | None = Field(description="Names the picture that was shown, if one was.")
    truth: list[ShownRegion]
    regions: list[ShownRegion]
    prelabels: list[StartingRegion] = Field(description="The regions that the trial began with.")
    description: str = Field(description="The answer in words, apart from its regions.")


class QuestionAnswer(BaseModel):
    question: str
    text: str
    block: int | None
    value: Any

    @property
    def shown(self) -> str:
        if isinstance(self.value, float):
            return f"{self.value:.10g}"
        return ", ".join(self.value) if isinstance(self.value, list) else str(self.value)


class ScreeningResult(BaseModel):
    test: str
    attempt: int
    correct: int
    total: int
    passed: bool


class Decision(BaseModel):
    at: datetime
    actor: str
    action: Literal["excluded", "reinstated"]
    reason: str


class PersonRecord(BaseModel):
    person: Person
    rehearsal: bool
    service: str
    arrived_at: datetime
    trials: list[AnsweredTrial]
    answers: list[QuestionAnswer]
    screenings: list[ScreeningResult]
    decisions: list[Decision]

    @property
    def has_prelabels(self) -> bool:
        return any(trial.prelabels for trial in self.trials)

    @property
    def group_scores(self) -> list[float]:
        """The mean of the main trials' at each level."""
        scored = (t.group_scores for t in self.trials if t.role == "main" and t.group_scores)
        return [fmean(level) for level in zip(*scored, strict=True)]

    @property
    def has_regions(self) -> bool:
        return any(trial.regions for trial in self.trials)


def select(roster: Roster, wanted: Filter, as_owner: bool) -> list[int]:
    """People's ids: newest first, or with the shortest time or the lowest score first."""
    people = roster.people
    if wanted.status:
        people = people.filter(has_status(wanted.status))
    if wanted.flag:
        flags = ~Flag(0) if wanted.flag == "any" else Flag[wanted.flag.upper()]
        people = people.filter(roster.has_flag(flags))
    if wanted.cell is not None:
        people = people.filter(roster.in_cell(wanted.cell))
    if text := wanted.search.strip():
        known = Q(code__iexact=text) | Q(worker_id__iexact=text) if as_owner else Q()
        people = people.filter(Q(pseudonym__contains=text.lower()) | known)
    if wanted.sort == "newest":
        return sorted(people.values_list("id", flat=True), reverse=True)
    order = F(f"current__{wanted.sort}").asc(nulls_last=True)
    return list(people.order_by(order, "-id").values_list("id", flat=True))


def people_of(roster: Roster, numbers: Sequence[int], asker: str | None = None) -> list[Person]:
    """With `asker`, worker ids are given, and the audit log says to whom."""
    people = roster.describe(numbers, with_worker_ids=bool(asker))
    if asker:
        audit.note(roster.study, asker, "worker ids shown", f"of {len(people)} people")
    return people


def find_person(study: Study, pseudonym: str) -> Participant:
    people = study.participants.exclude(mode=Mode.PREVIEW)
    if person := people.filter(pseudonym=pseudonym.strip().lower()).first():
        return person
    raise Refusal("not_found", f"{study} has no participant {pseudonym}.", 404)


def work_of(study: Study, pseudonym: str, asker: str | None = None) -> PersonRecord:
    person, frozen = find_person(study, pseudonym), built(study)
    rehearsal = person.mode == Mode.REHEARSAL
    summaries.refresh(frozen, study.participants.filter(id=person.id))
    columns = (*summaries.OF_RESPONSE, "position", "attempt")
    responses = list(person.responses.order_by("turn").values(*columns))
    questions = {
        question.id: question.text
        for _, step in frozen.design.placed_steps()
        if isinstance(step, Questionnaire)
        for question in step.questions
    }
    return PersonRecord(
        person=people_of(Roster(study, rehearsal), [person.id], asker)[0],
        rehearsal=rehearsal,
        service=person.service,
        arrived_at=person.arrived_at,
        trials=[_trial(frozen, person, r) for r in responses if r["kind"] in frozen.tasks],
        answers=[
            QuestionAnswer(
                question=name, text=text, block=row["block"], value=row["answer"]["answers"][name]
            )
            for row in responses
            if row["kind"] == "questionnaire"
            for name, text in questions.items()
            if name in row["answer"]["answers"]
        ],
        screenings=[
            ScreeningResult(**row["answer"] | {"attempt": row["attempt"]})
            for row in responses
            if row["kind"] == "screening"
        ],
        decisions=_decisions(study, person),
    )


def _trial(study: Frozen, person: Participant, row: summaries.Row) -> AnsweredTrial:
    answer, trial = row["answer"], summaries.trial_of(study, person, row)
    plan, drawing = person.plan or study.sample_plan, trial.task.drawing(trial)
    return AnsweredTrial(
        **{name: row[name] for name in ("role", "position", "stimulus", "seconds")},
        duration=trial.stimulus.duration,
        levels=block_of(plan, row["block"])["levels"],
        heard=answer.get("heard"),
        timed_out=answer["timed_out"],
        score=study.score(trial, answer),
        group_scores=_group_scores(study, trial, answer),
        flags=FLAG_NAMES[trial.task.flags(trial, answer, row["seconds"])],
        picture=drawing.name if drawing else None,
        truth=trial.truth,
        regions=trial.task.regions(answer),
        prelabels=trial.task.starting_regions(trial, answer),
        description=trial.task.describe(trial, answer),
    )


def _group_scores(study: Frozen, trial: Trial[Any], answer: Json) -> list[float]:
    hierarchy = study.design.labels.hierarchy if study.has_score(trial) else {}
    scores = [
        trial.task.score_by(trial, answer, partial(class_at, hierarchy, level))
        for level in group_levels(hierarchy)
    ]
    return [score for score in scores if score is not None]


def _decisions(study: Study, person: Participant) -> list[Decision]:
    entries = study.audit_entries.filter(
        action__in=[EXCLUDED, REINSTATED], detail__startswith=person.pseudonym
    )
    return [
        Decision(
            at=entry.at,
            actor=entry.actor,
            action=entry.action.removeprefix("participant "),
            reason=entry.detail.partition(": ")[2],
        )
        for entry in entries.order_by("id")
    ]


@transaction.atomic
def exclude(study: Study, pseudonym: str, reason: str, actor: str) -> None:
    """The answers are kept and left out of the analysis, and the person's place reopens."""
    if "\0" in reason:
        raise EarmarkError("A reason is plain text.")
    person = find_person(study, pseudonym)
    allocation.exclude(person, reason)
    audit.note(study, actor, EXCLUDED, f"{_named(person)}: {person.reason}")


@transaction.atomic
def reinstate(study: Study, pseudonym: str, actor: str) -> str:
    """Gives the new status, which is `surplus` if someone else has taken the place."""
    person = find_person(study, pseudonym)
    if person.standing != Participant.Standing.EXCLUDED:
        raise EarmarkError(f"{person} is not excluded.")
    allocation.reinstate(person)
    audit.note(study, actor, REINSTATED, _named(person))
    return person.status


def _named(person: Participant) -> str:
    return person.pseudonym if person.mode == Mode.LIVE else f"{person} (rehearsal)"
