"""Admits whoever follows a study's link."""

import logging
from contextlib import suppress
from datetime import timedelta

from earmark.collect import admission
from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen
from earmark.http.api import Refusal
from earmark.recruit import sync
from earmark.recruit.models import change_campaign
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.base import Market, Params, Recruiter, ServiceError, Status

BETWEEN_LOOKS = timedelta(seconds=5)

logger = logging.getLogger(__name__)


def admit(study: Frozen, key: str, params: Params) -> Visit:
    if signed := params.get(admission.PASS):
        return admission.admit(study, key, admission.read_pass(study, signed))
    recruiter = recruiter_of(study)
    try:
        arrival = recruiter.arrive(params)
    except ServiceError as error:
        logger.warning("An arrival at %s could not be checked: %s", study.design.name, error)
        change_campaign(study.id, problem=f"An arrival could not be checked. {error}")
        raise Refusal("unavailable", "Your link cannot be checked just now.", 503) from None
    try:
        return admission.admit(study, key, arrival)
    except Refusal as refusal:
        if refusal.code != "full":
            raise
    _look_for_leavers(recruiter)
    return admission.admit(study, key, arrival)


def _look_for_leavers(recruiter: Recruiter) -> None:
    """Prolific refills a returned place at once, so its newcomer may be here before the sync."""
    if not isinstance(recruiter, Market) or Status.ACTIVE not in recruiter.fills_place:
        return
    if recruiter.missing() or not recruiter.people().filter(progress="active").exists():
        return
    if not sync.take_turn(recruiter.study.id, BETWEEN_LOOKS, "searched_at"):
        raise Refusal("busy", "A place may be about to open. Try again.", 429)
    with suppress(ServiceError):
        for listing in recruiter.listings().exclude(remote_id=""):
            sync.read_submissions(recruiter, listing)
