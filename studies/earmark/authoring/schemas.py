"""A study, its draft and its stimuli, as pages, the API and commands describe them."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from pydantic import BaseModel, Field

from earmark.authoring import drafts, members, study_jobs
from earmark.collect import studies
from earmark.collect.models import Stimulus, Study
from earmark.collect.studies import ARRIVING
from earmark.design.reading import Problem
from earmark.recruit.services import recruiter_of


class StudyLine(BaseModel):
    name: str
    title: str
    state: str
    role: str
    places: int
    completed: int
    created_at: datetime


class StudyDetail(BaseModel):
    name: str
    title: str
    state: str
    link: str = Field(description="Empty for a draft, and for a lab study's personal links.")
    places: int
    cells: list[dict[str, str]]
    synthetic: bool
    advice: str
    created_at: datetime
    opened_at: datetime | None


class Design(BaseModel):
    texts: dict[str, str]
    digest: str
    problems: list[Problem]
    frozen: bool
    unbuilt: bool = Field(description="Whether it has changed since the stimuli were made.")
    build: study_jobs.JobStatus | None


class StimulusDetail(BaseModel):
    key: str
    role: str
    duration: float
    sha256: str
    columns: dict[str, Any]
    events: list[dict[str, Any]]


def studies_of(user: User | None) -> list[StudyLine]:
    """Without a user, every study."""
    found = studies.with_counts().exclude(name__startswith=ARRIVING)
    roles = {}
    if user and not user.is_superuser:
        found = members.visible_to(user, found)
        roles = dict(user.memberships.values_list("study", "role"))
    for study in found:
        study.role = roles.get(study.id, members.OWNER)
    return [StudyLine.model_validate(study, from_attributes=True) for study in found]


def detail_of(study: Study) -> StudyDetail:
    recruiter = None if study.state == Study.State.DRAFT else recruiter_of(study)
    kept = ("name", "title", "state", "places", "advice", "created_at", "opened_at")
    return StudyDetail(
        **{name: getattr(study, name) for name in kept},
        link=recruiter.link if recruiter else "",
        cells=recruiter.study.design.cells() if recruiter else [],
        synthetic=study.about.get("synthetic", False),
    )


def design_of(current: drafts.StudyTexts) -> Design:
    frozen = current.study.opened_at is not None
    return Design(
        texts={name: current.texts[name] for name in current.names},
        digest=current.digest,
        problems=[] if frozen else current.problems,
        frozen=frozen,
        unbuilt=current.unbuilt,
        build=study_jobs.latest(current.study, "build"),
    )


def stimulus_detail(stimulus: Stimulus) -> StimulusDetail:
    return StimulusDetail.model_validate(stimulus, from_attributes=True)
