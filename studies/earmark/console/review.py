"""Finding people, reading one person's work, and excluding them."""

from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from pydantic import BaseModel, Field

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.frozen import Frozen
from earmark.collect.models import Mode, Participant, Study
from earmark.console import summaries
from earmark.console.roster import Line, Roster, built, mode_of
from earmark.design.steps import Questionnaire
from earmark.recruit import audit
from earmark.web.api import Refusal

Status = Literal[
    "completed",
    "active",
    "lapsed",
    "declined",
    "screened_out",
    "withdrawn",
    "excluded",
    "surplus",
    "turned_away",
]


class Filter(BaseModel):
    status: Status | None = None
    flag: Literal["any", "speeding", "not_listening", "failed_check"] | None = None
    cell: int | None = Field(None, ge=0, description="A cell's place in the design, from 0.")
    search: str = Field("", max_length=200, description="Part of a pseudonym, or a whole code.")
    sort: Literal["newest", "seconds", "score"] = "newest"


class Person(BaseModel):
    participant: str
    status: Status
    reason: str
    finished: bool
    cell: dict[str, str] | None
    step: str
    simulated: bool
    trials: int
    seconds: float | None
    score: float | None
    flags: list[str]
    worker_id: str | None = Field(None, description="Only for an owner who asks.")


class Region(BaseModel):
    onset: float
    offset: float
    label: str
    proximity: str | None = None


class Trial(BaseModel):
    role: str
    position: int
    stimulus: str
    duration: float
    levels: dict[str, str]
    seconds: float
    heard: float | None
    timed_out: bool
    score: float | None
    flags: list[str]
    truth: list[Region]
    regions: list[Region]


class Answer(BaseModel):
    question: str
    text: str
    block: int | None
    value: Any

    @property
    def shown(self) -> str:
        if isinstance(self.value, float):
            return f"{self.value:.10g}"
        return ", ".join(self.value) if isinstance(self.value, list) else str(self.value)


class Screening(BaseModel):
    test: str
    attempt: int
    correct: int
    total: int
    passed: bool


class Work(BaseModel):
    person: Person
    rehearsal: bool
    service: str
    arrived_at: datetime
    trials: list[Trial]
    answers: list[Answer]
    screenings: list[Screening]


def select(study: Study, roster: Roster, wanted: Filter, as_owner: bool) -> list[Line]:
    """Newest first, or with the shortest time or the lowest score first."""
    lines = roster.lines
    if wanted.status:
        lines = [line for line in lines if line.status == wanted.status]
    if wanted.flag:
        lines = [x for x in lines if wanted.flag in x.flags or (wanted.flag == "any" and x.flags)]
    if wanted.cell is not None:
        lines = [line for line in lines if line.cell == wanted.cell]
    if text := wanted.search.strip():
        known = study.participants.filter(code__iexact=text)
        known |= study.participants.filter(worker_id__iexact=text)
        named = set(known.values_list("pseudonym", flat=True)) if as_owner else set()
        lines = [x for x in lines if text.lower() in x.pseudonym or x.pseudonym in named]
    if wanted.sort != "newest":
        values = [getattr(line, wanted.sort) for line in lines]
        order = sorted(range(len(lines)), key=lambda at: (values[at] is None, values[at]))
        lines = [lines[at] for at in order]
    return lines


def people_of(study: Study, lines: list[Line], asker: str | None = None) -> list[Person]:
    """With `asker`, worker ids are given, and the audit log says to whom."""
    cells, ids = built(study).design.cells(), {}
    if asker:
        audit.note(study, asker, "worker ids shown", f"of {len(lines)} people")
        ids = dict(study.participants.values_list("pseudonym", "worker_id"))
    return [
        Person(
            **line._asdict() | {"cell": None if line.cell is None else cells[line.cell]},
            participant=line.pseudonym,
            worker_id=ids.get(line.pseudonym),
        )
        for line in lines
    ]


def find_person(study: Study, pseudonym: str) -> Participant:
    people = study.participants.exclude(mode=Mode.PREVIEW)
    if person := people.filter(pseudonym=pseudonym.strip().lower()).first():
        return person
    raise Refusal("not_found", f"{study} has no participant {pseudonym}.", 404)


def work_of(study: Study, pseudonym: str, asker: str | None = None) -> Work:
    person, frozen = find_person(study, pseudonym), built(study)
    rehearsal = person.mode == mode_of(True)
    summaries.refresh(frozen, study.participants.filter(id=person.id))
    line = [x for x in Roster(study, rehearsal).lines if x.pseudonym == person.pseudonym]
    columns = ("kind", "role", "position", "stimulus", "block", "attempt", "seconds", "answer")
    responses = list(person.responses.order_by("turn").values(*columns))
    questions = {
        question.id: question.text
        for _, step in frozen.design.placed_steps()
        if isinstance(step, Questionnaire)
        for question in step.questions
    }
    return Work(
        person=people_of(study, line, asker)[0],
        rehearsal=rehearsal,
        service=person.service,
        arrived_at=person.arrived_at,
        trials=[_trial(frozen, person, r) for r in responses if r["kind"] in summaries.TRIAL_KINDS],
        answers=[
            Answer(
                question=name, text=text, block=row["block"], value=row["answer"]["answers"][name]
            )
            for row in responses
            if row["kind"] == "questionnaire"
            for name, text in questions.items()
            if name in row["answer"]["answers"]
        ],
        screenings=[
            Screening(**row["answer"] | {"attempt": row["attempt"]})
            for row in responses
            if row["kind"] == "screening"
        ],
    )


def _trial(study: Frozen, person: Participant, row: summaries.Row) -> Trial:
    answer, plan = row["answer"], person.plan or study.sample_plan
    block = plan["blocks"][(row["block"] or 1) - 1]
    levels = plan["cell"] | block["levels"]
    task = study.design.factors["task"][levels["task"]] if "task" in levels else None
    asked = task and task.labels
    return Trial(
        **{name: row[name] for name in ("role", "position", "stimulus", "seconds")},
        duration=study.stimulus(row["stimulus"]).duration,
        levels=block["levels"],
        heard=answer.get("heard"),
        timed_out=answer["timed_out"],
        score=summaries.score_of(study, row),
        flags=summaries.FLAG_NAMES[summaries.flags_of(study, row)],
        truth=[
            Region(**e) for e in summaries.truth_of(study, row) if not asked or e["label"] in asked
        ],
        regions=answer["regions"],
    )


@transaction.atomic
def exclude(study: Study, pseudonym: str, reason: str, actor: str) -> None:
    """The answers are kept and left out of the analysis, and the person's place reopens."""
    if "\0" in reason:
        raise EarmarkError("A reason is plain text.")
    person = find_person(study, pseudonym)
    allocation.exclude(person, reason)
    _note(study, person, actor, "participant excluded", f"{person}: {person.reason}")


@transaction.atomic
def reinstate(study: Study, pseudonym: str, actor: str) -> str:
    """Gives the new status, which is `surplus` if someone else has taken the place."""
    person = find_person(study, pseudonym)
    if person.standing != Participant.Standing.EXCLUDED:
        raise EarmarkError(f"{person} is not excluded.")
    allocation.reinstate(person)
    _note(study, person, actor, "participant reinstated", person.pseudonym)
    return person.status


def _note(study: Study, person: Participant, actor: str, action: str, detail: str) -> None:
    if person.mode == Mode.LIVE:
        audit.note(study, actor, action, detail)
