"""Opens, pauses and closes a study, here and at its service."""

from django.db import transaction

from earmark.base import EarmarkError
from earmark.collect import allocation, studies
from earmark.collect.models import Study
from earmark.recruit import audit, launch, sync
from earmark.recruit.models import Listing
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.base import Market, ServiceError

VERBS = {"open": "resume", "paused": "pause", "closed": "stop"}


def move(study: Study, state: str, actor: str, *, wait: bool = False) -> str:
    """Give a sentence about the service, if any. Without `wait`, a job calls the service.

    This never spends money: reopening resumes paused places, which the budget still counts.
    """
    with transaction.atomic():
        was = allocation.lock(study.id)
        if (was, state) == (Study.State.READY, Study.State.OPEN) and (flaw := launch.flaw(study)):
            raise EarmarkError(f"{study.name} stays unopened, so that it can be changed. {flaw}")
        studies.move(study, state)
        if was != state:
            audit.note(study, actor, f"study {'opened' if state == 'open' else state}")
        if state == Study.State.OPEN and was == Study.State.PAUSED:
            study.listings.filter(state=Listing.State.PAUSED).update(pending=True)
        if state == Study.State.CLOSED:
            study.listings.filter(remote_id="").update(places=0)
            study.listings.update(pending=False)
    market = recruiter_of(study)
    if not isinstance(market, Market):
        return ""
    warning = market.warning if state == Study.State.OPEN else ""
    return " ".join(filter(None, [_tell(market, study, wait), warning]))


def _tell(market: Market, study: Study, wait: bool) -> str:
    verb, is_open = VERBS[study.state], study.state == Study.State.OPEN
    if missing := market.missing():
        by_hand = "publish" if is_open else verb
        return f"{market.title} has not been told, so {by_hand} the study there. {missing}"
    listings = list(market.listings())
    if is_open and not any(listing.live for listing in listings):
        return f"No places are on offer on {market.title} until you publish them."
    if not listings:
        return ""
    if not wait:
        sync.in_background(study)
        return f"Earmark is asking {market.title} to {verb} it too."
    try:
        sync.sync(study)
    except ServiceError as error:
        return f"{market.title} may not know yet. {error} Try `earmark recruit sync {study.name}`."
    return f"It is {study.state} on {market.title} too."
