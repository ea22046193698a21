"""One adapter a recruiter."""

from earmark.base import EarmarkError
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Study
from earmark.recruit.services.base import Market, Recruiter
from earmark.recruit.services.lab import Lab, OpenLink
from earmark.recruit.services.mturk import MTurk
from earmark.recruit.services.panel import Panel
from earmark.recruit.services.prolific import Prolific

RECRUITERS: dict[str, type[Recruiter]] = {
    "link": OpenLink,
    "lab": Lab,
    "panel": Panel,
    "prolific": Prolific,
    "mturk": MTurk,
}


def recruiter_of(study: Study | Frozen) -> Recruiter:
    if isinstance(study, Study):
        if study.state == Study.State.DRAFT:
            raise EarmarkError(f"{study.name} has no stimuli yet, so it cannot recruit or pay.")
        study = frozen_revision(study.revision)
    return RECRUITERS[study.design.recruitment.service](study)


def market_of(study: Study | Frozen) -> Market:
    """The study's service, ready to be called."""
    recruiter = recruiter_of(study)
    if not isinstance(recruiter, Market):
        raise EarmarkError(
            f"{recruiter.study.design.name} recruits by {recruiter.title.lower()}, "
            "which has no service to call."
        )
    if missing := recruiter.missing():
        raise EarmarkError(missing)
    return recruiter
