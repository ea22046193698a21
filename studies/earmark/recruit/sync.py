"""Brings Earmark and a study's service into step, in both directions."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from earmark.base import EarmarkError, Progress
from earmark.collect import allocation
from earmark.collect.admission import identity_of
from earmark.collect.models import Study
from earmark.jobs import queue
from earmark.jobs.models import Job
from earmark.recruit import audit, listings, sending
from earmark.recruit.budget import OWED, ZERO, Budget
from earmark.recruit.models import (
    UNFINISHED,
    Campaign,
    Listing,
    Payment,
    Submission,
    change_campaign,
)
from earmark.recruit.services import market_of
from earmark.recruit.services.base import Market, Refused, RemoteSubmission, ServiceError, Status

Kind = Payment.Kind
LEFT = (Status.RETURNED, Status.TIMED_OUT, Status.REJECTED, Status.SCREENED_OUT)
BETWEEN_SYNCS = timedelta(seconds=55)
# For a study in which nothing is on offer, under way or on its way.
BETWEEN_QUIET_SYNCS = timedelta(hours=1)

logger = logging.getLogger(__name__)


def sync(study: Study, progress: Progress | None = None) -> None:
    """Safe to repeat, and to run in several processes at once."""
    market = market_of(study)
    change_campaign(study.id, asked_at=timezone.now())
    refusals: list[ServiceError] = []
    try:
        for step in (listings.update_service, _read):
            for listing in market.listings():
                # One listing that the service has deleted must not hold up the rest.
                try:
                    listing.refresh_from_db()
                    step(market, listing)
                except Refused as error:
                    refusals.append(error)
        sending.send(market, progress)
        if refusals:
            raise refusals[0]
    except ServiceError as error:
        change_campaign(study.id, problem=str(error))
        raise
    change_campaign(study.id, problem="", synced_at=timezone.now())


def _read(market: Market, listing: Listing) -> None:
    if listing.remote_id:
        seen = market.look(listing)
        # Its work is stored first, so that the budget never loses sight of an ended listing's.
        read_submissions(market, listing)
        unchanged = Listing.objects.filter(
            id=listing.id, state=listing.state, places=listing.places
        )
        unchanged.filter(pending=False).update(**seen._asdict())


def read_submissions(market: Market, listing: Listing) -> None:
    found = {work.reference: work for work in market.submissions(listing)}
    with transaction.atomic():
        allocation.lock(market.study.id)
        _store(market, listing, found)
        _free_places(market, listing)
        _record_reviews(market, listing)
    if market.places_a_listing:
        for submission in listing.submissions.filter(barred=False):
            # Earmark refuses a second go itself, so a worker who cannot be barred does no harm.
            with suppress(Refused, KeyError):
                market.bar(found[submission.reference])
            listing.submissions.filter(id=submission.id).update(barred=True)


def _store(market: Market, listing: Listing, found: dict[str, RemoteSubmission]) -> None:
    stored = {submission.reference: submission for submission in listing.submissions.all()}
    unmatched = [r for r in found if r not in stored or not stored[r].participant_id]
    arrived = market.people().values_list("identity", "reference", "id") if unmatched else []
    # A reference can pass to another worker, so a person is known by both.
    people = {(identity, reference): number for identity, reference, number in arrived}
    new, changed = [], []
    for reference, work in found.items():
        row = stored.get(reference) or Submission(
            study_id=listing.study_id, listing=listing, reference=reference
        )
        was = (row.status, row.participant_id)
        if not row.participant_id:
            identity = identity_of(market.study, market.terms.service, work.worker_id)
            row.participant_id = people.get((identity, reference))
        # An approval is final, whatever a list that was read before it says.
        if row.status != Status.APPROVED:
            row.status = work.status
        if not row.pk:
            new.append(row)
        elif was != (row.status, row.participant_id):
            changed.append(row)
    Submission.objects.bulk_create(new, batch_size=500)
    Submission.objects.bulk_update(changed, ["status", "participant"], batch_size=200)


def _free_places(market: Market, listing: Listing) -> None:
    """Those who finished keep their place and their answers, whatever the service says."""
    for status in LEFT:
        gone = listing.submissions.filter(status=status).values("participant")
        allocation.lapse(market.people().filter(id__in=gone), status.replace("_", " "))


def _record_reviews(market: Market, listing: Listing) -> None:
    """What the service paid by itself, or was decided on its site, belongs in the ledger too."""
    budget, terms = Budget(market), market.terms
    outcomes = [
        (Status.APPROVED, Kind.REWARD, market.reward(listing)),
        (Status.REJECTED, Kind.REJECTION, ZERO),
    ]
    if terms.prolific.screen_out_reward:
        outcomes.append((Status.SCREENED_OUT, Kind.REWARD, terms.prolific.screen_out_reward))
    payments = Payment.objects.filter(study_id=listing.study_id).exclude(state=Payment.State.FAILED)
    for status, kind, amount in outcomes:
        known = payments.filter(kind=kind).values("payee")
        made = Payment.objects.bulk_create(
            Payment(
                study_id=listing.study_id,
                participant_id=submission.participant_id,
                submission=submission,
                payee=submission.reference,
                kind=kind,
                state=Payment.State.DONE,
                amount=amount,
                fee=budget.fee(amount),
                note=f"Decided on {market.title}.",
            )
            for submission in listing.submissions.filter(status=status).exclude(reference__in=known)
        )
        audit.note_each(market.study, market.title, "done on the service", map(str, made))


def take_turn(study_id: int, gap: timedelta, clock: str = "asked_at") -> bool:
    """Of all the processes that ask within `gap`, one is told to call the service."""
    Campaign.objects.get_or_create(study_id=study_id)
    now = timezone.now()
    overdue = Q((clock, None)) | Q((f"{clock}__lte", now - gap))
    return bool(Campaign.objects.filter(overdue, study_id=study_id).update(**{clock: now}))


def _job_key(study: Study) -> str:
    return f"recruit-sync:{study.id}"


def in_background(study: Study) -> Job:
    market_of(study)
    return queue.enqueue("sync-recruiter", _job_key(study), study_id=study.id)


def send_later(study: Study) -> None:
    if study.payments.filter(state=Payment.State.RECORDED).exists():
        in_background(study)


def latest_job(study: Study) -> Job | None:
    return queue.latest(_job_key(study))


def job(progress: Progress, study_id: int) -> None:
    sync(Study.objects.get(id=study_id), progress)


def sync_everywhere() -> None:
    """The worker's periodic call. It also finishes whatever a crash has left undone."""
    live = Q(pending=True) | Q(state__in=[Listing.State.ACTIVE, Listing.State.PAUSED])
    busy = {
        *Listing.objects.filter(live).values_list("study", flat=True),
        *Payment.objects.filter(state__in=UNFINISHED).values_list("study", flat=True).distinct(),
    }
    watched = Q(study__state=Study.State.OPEN) | Q(submissions__status__in=OWED) | Q(remote_id="")
    quiet = set(Listing.objects.filter(watched).values_list("study", flat=True).distinct())
    for study in Study.objects.filter(id__in=busy | quiet):
        try:
            market_of(study)
        except EarmarkError:
            continue
        if take_turn(study.id, BETWEEN_SYNCS if study.id in busy else BETWEEN_QUIET_SYNCS):
            try:
                sync(study)
            except ServiceError as error:
                logger.warning("%s could not be synced: %s", study.name, error)
