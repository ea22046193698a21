"""Prolific."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction

from earmark.collect import allocation
from earmark.collect.admission import Arrival
from earmark.collect.models import CODE_LETTERS
from earmark.design.recruitment import CENT, to_cent
from earmark.recruit import audit
from earmark.recruit.models import Listing, Payment, Submission
from earmark.recruit.services.base import (
    Market,
    Params,
    Refused,
    RemoteListing,
    RemoteSubmission,
    Status,
    bad_link,
    parameter,
)
from earmark.recruit.services.prolific_api import call, understood

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
STATUSES = {
    "RESERVED": Status.ACTIVE,
    "ACTIVE": Status.ACTIVE,
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
    "SCREENED OUT": Status.SCREENED_OUT,
}
STATES = {
    "UNPUBLISHED": Listing.State.DRAFT,
    "PAUSED": Listing.State.PAUSED,
    "AWAITING REVIEW": Listing.State.ENDED,
    "COMPLETED": Listing.State.ENDED,
}
# How someone's part ends here -> the completion code that they take back.
CODE_TYPES = {
    "completed": "COMPLETED",
    "screened_out": "SCREENED_OUT",
    "removed": "SCREENED_OUT",
    "declined": "NO_CONSENT",
    "withdrawn": "NO_CONSENT",
}
PAGE_SIZE = 200


def _cents(amount: Decimal | None) -> int:
    return int((amount or 0) * 100)


def _amount(cents: object) -> Decimal:
    return to_cent(Decimal(str(cents)) * CENT)


def _status(row: dict[str, Any]) -> str:
    return STATUSES.get(row["status"], Status.UNKNOWN)


def _listing_of(remote: dict[str, Any]) -> RemoteListing:
    state = STATES.get(remote["status"], Listing.State.ACTIVE)
    places = 0 if state == Listing.State.DRAFT else int(remote["total_available_places"])
    return RemoteListing(state, places, _amount(remote["reward"]))


class Prolific(Market):
    title = "Prolific"
    usual_fee_percent = Decimal("42.8")
    fills_place = (Status.ACTIVE, Status.SUBMITTED, Status.APPROVED)
    bonuses_a_call = 200
    rejection_length = range(100, 2001)

    @property
    def link(self) -> str:
        return super().link + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def endpoint(self) -> str:
        return settings.PROLIFIC_API_URL

    def missing(self) -> str:
        return "" if settings.PROLIFIC_TOKEN else "Set EARMARK_PROLIFIC_TOKEN to call Prolific."

    def codes(self) -> dict[str, str]:
        return {
            kind: "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in self.secret(kind)[:8])
            for kind in CODE_TYPES.values()
        }

    def arrive(self, params: Params) -> Arrival:
        worker_id, study_id, reference = (parameter(params, name) for name in PARAMETERS)
        if not self.missing() and not self.known("prolific", worker_id):
            self._verify(worker_id, study_id, reference)
        codes, address = self.codes(), f"{settings.PROLIFIC_APP_URL}/submissions/complete?cc="
        exits = {
            ending: {"code": codes[kind], "redirect": address + codes[kind]}
            for ending, kind in CODE_TYPES.items()
        }
        return Arrival("prolific", worker_id, reference, exits)

    def _verify(self, worker_id: str, study_id: str, reference: str) -> None:
        # The browser tries again by itself, so a web worker need not wait to.
        try:
            found = call("GET", f"/submissions/{reference}/", repeat=False)
            with understood():
                if (found["participant"], found["study_id"]) != (worker_id, study_id):
                    raise bad_link("Prolific has this submission under another person or study.")
                if _status(found) != Status.ACTIVE:
                    raise bad_link("This submission is no longer active on Prolific.")
                if not self.listings().filter(remote_id=study_id).exists():
                    self._adopt(study_id)
        except Refused:
            raise bad_link("Prolific does not know this submission.") from None

    def _adopt(self, study_id: str) -> None:
        """A study that was set up on Prolific's own site is ours if it leads here."""
        remote = call("GET", f"/studies/{study_id}/", repeat=False)
        theirs, ours = urlsplit(remote["external_study_url"]), urlsplit(self.link)
        if theirs.path.rstrip("/") != ours.path.rstrip("/") or ours.netloc not in (
            "",
            theirs.netloc,
        ):
            raise bad_link("This submission is for another study.")
        with transaction.atomic():
            allocation.lock(self.study.id)
            _, is_new = Listing.objects.get_or_create(
                study_id=self.study.id, remote_id=study_id, defaults=_listing_of(remote)._asdict()
            )
            if is_new:
                audit.note(self.study, audit.EARMARK, "listing found", study_id)

    def _completion_codes(self) -> list[dict[str, Any]]:
        options = self.terms.prolific
        actions: dict[str, dict[str, Any]] = {
            "COMPLETED": {"action": "MANUALLY_REVIEW"},
            "NO_CONSENT": {"action": "REQUEST_RETURN", "return_reason": "Did not give consent"},
            "SCREENED_OUT": {"action": "REQUEST_RETURN", "return_reason": "Did not pass a check"},
        }
        if options.screen_out_reward:
            actions["SCREENED_OUT"] = {
                "action": "FIXED_SCREEN_OUT_PAYMENT",
                "fixed_screen_out_reward": _cents(options.screen_out_reward),
                "slots": options.screen_out_places,
            }
        return [
            {"code": code, "code_type": kind, "actions": [actions[kind]]}
            for kind, code in self.codes().items()
        ]

    def create(self, listing: Listing) -> str:
        """If the answer is lost, a spare draft stays on Prolific. It is never published."""
        design, options = self.study.design, self.terms.prolific
        blocked = {
            "filter_id": "previous_studies_blocklist",
            "selected_values": options.exclude_studies,
        }
        body = {
            "name": design.title or design.name,
            "description": self.description,
            "external_study_url": self.link,
            "prolific_id_option": "url_parameters",
            "total_available_places": listing.places or design.places,
            "estimated_completion_time": self.terms.minutes,
            "maximum_allowed_time": self.minutes_allowed,
            "reward": _cents(self.terms.reward),
            "completion_codes": self._completion_codes(),
            "peripheral_requirements": ["audio"],
            "filters": [*options.filters, *([blocked] if options.exclude_studies else [])],
            **({"project": options.project} if options.project else {}),
        }
        with understood():
            return str(call("POST", "/studies/", body, repeat=False)["id"])

    def look(self, listing: Listing) -> RemoteListing:
        with understood():
            return _listing_of(call("GET", f"/studies/{listing.remote_id}/"))

    def offer(self, listing: Listing) -> None:
        path = f"/studies/{listing.remote_id}/"
        with understood():
            remote = call("GET", path)
            if (reward := _amount(remote["reward"])) != self.reward(listing):
                raise Refused(
                    f"The reward on Prolific is {self.money(reward)}, and the total was "
                    f"worked out for {self.money(self.reward(listing))}. Publish again."
                )
            if remote["total_available_places"] != listing.places:
                call("PATCH", path, {"total_available_places": listing.places})
                remote = call("GET", path)
            actions = {"UNPUBLISHED": "PUBLISH", "PAUSED": "START", "AWAITING REVIEW": "START"}
            if action := actions.get(remote["status"]):
                self._transition(listing, action)

    def hold(self, listing: Listing, for_good: bool) -> None:
        self._transition(listing, "STOP" if for_good else "PAUSE")

    def _transition(self, listing: Listing, action: str) -> None:
        call("POST", f"/studies/{listing.remote_id}/transition/", {"action": action}, repeat=False)

    def submissions(self, listing: Listing) -> Iterator[RemoteSubmission]:
        # Pages are counted here: the token goes to no address that an answer names.
        for page in itertools.count(1):
            query = f"study={listing.remote_id}&page={page}&page_size={PAGE_SIZE}"
            answer = call("GET", f"/submissions/?{query}")
            with understood():
                rows = [
                    RemoteSubmission(r["id"], r["participant_id"], _status(r))
                    for r in answer["results"]
                ]
                is_last = not (rows and answer["_links"]["next"]["href"])
            yield from rows
            if is_last:
                return

    def status(self, submission: Submission) -> str:
        with understood():
            return _status(call("GET", f"/submissions/{submission.reference}/"))

    def approve(self, submission: Submission, was_rejected: bool) -> None:
        call("POST", f"/submissions/{submission.reference}/transition/", {"action": "APPROVE"})

    def reject(self, submission: Submission, message: str, category: str) -> None:
        body = {"action": "REJECT", "message": message, "rejection_category": category}
        call("POST", f"/submissions/{submission.reference}/transition/", body)

    def bonuses(self, submission: Submission) -> list[Decimal]:
        with understood():
            paid = call("GET", f"/submissions/{submission.reference}/")["bonus_payments"]
            return [_amount(cents) for cents in paid or ()]

    def prepare_bonuses(
        self, listing: Listing, payments: Sequence[Payment]
    ) -> Callable[[], Payment.State]:
        lines = "\n".join(f"{payment.payee},{payment.amount:.2f}" for payment in payments)
        body = {"study_id": listing.remote_id, "csv_bonuses": lines}
        with understood():
            prepared = call("POST", "/submissions/bonus-payments/", body)
            path = f"/bulk-bonus-payments/{prepared['id']}/pay/"
            cost = _amount(prepared["total_amount"])
        confirmed = sum((payment.amount + payment.fee for payment in payments), Decimal(0))
        # Prolific may round each fee the other way.
        if cost > confirmed + CENT * len(payments):
            raise Refused(
                f"Prolific would charge {self.money(cost)}, and {self.money(confirmed)} was "
                "confirmed. Set the fee to your workspace's, and order the bonuses again."
            )

        def pay() -> Payment.State:
            call("POST", path, repeat=False)
            return Payment.State.ACCEPTED

        return pay
