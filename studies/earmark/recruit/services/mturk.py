"""Mechanical Turk, or a service that has its API."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any
from xml.sax.saxutils import escape

from django.conf import settings
from django.utils import timezone
lazy import boto3
lazy from botocore.config import Config
lazy from botocore.exceptions import BotoCoreError, ClientError

from earmark.collect import allocation
from earmark.collect.admission import Arrival, identity_of
from earmark.http.api import Refusal
from earmark.recruit.models import Listing, Payment, Submission, campaign_of, change_campaign
from earmark.recruit.services.base import (
    Busy,
    Market,
    Params,
    Refused,
    RemoteListing,
    RemoteSubmission,
    ServiceError,
    Status,
    Unavailable,
    bad_link,
    parameter,
    patiently,
)

SCHEMA = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd"
)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
APPROVAL_RATE = "000000000000000000L0"
APPROVED_HITS = "00000000000000000040"
LOCALE = "00000000000000000071"
STATUSES = {"Submitted": Status.SUBMITTED, "Approved": Status.APPROVED, "Rejected": Status.REJECTED}
# MTurk forgets a request's token after 24 hours.
TOKEN_LIFE = timedelta(hours=23)
# Threads may share a boto3 client, but not a session.
CREATING = threading.Lock()


@cache
def _session(key_id: str, secret_key: str) -> Any:
    # The keys are given, so boto3 never looks for this machine's own.
    return boto3.Session(key_id, secret_key)


@cache
def _client(endpoint: str, key_id: str, secret_key: str, timeout: float) -> Any:
    config = Config(
        defaults_mode="standard",
        connect_timeout=timeout,
        read_timeout=timeout,
        # Left to itself, boto3 reports the last try's refusal although an earlier try worked.
        retries={"total_max_attempts": 1},
    )
    with CREATING:
        session = _session(key_id, secret_key)
        return session.client("mturk", "us-east-1", endpoint_url=endpoint, config=config)


class MTurk(Market):
    title = "Mechanical Turk"
    usual_fee_percent = Decimal(20)
    least_fee = Decimal("0.01")
    warning = (
        "AWS gives 30 September 2026 as the day on which Mechanical Turk closed. "
        "This study can recruit only through a compatible service."
    )
    fills_place = (Status.SUBMITTED, Status.APPROVED, Status.REJECTED)
    places_a_listing = 9  # ten or more double the fee
    repeats_bonuses_safely = True
    rejection_length = range(1, 1025)

    def endpoint(self) -> str:
        return settings.MTURK_ENDPOINT

    def missing(self) -> str:
        names = ("MTURK_ENDPOINT", "MTURK_KEY_ID", "MTURK_SECRET_KEY")
        if unset := [f"EARMARK_{name}" for name in names if not getattr(settings, name)]:
            return f"Set {', '.join(unset)} to call Mechanical Turk."
        return "" if find_spec("boto3") else "Install earmark[mturk] to call Mechanical Turk."

    def arrive(self, params: Params) -> Arrival:
        reference = parameter(params, "assignmentId")
        if reference == PREVIEW:
            raise Refusal("preview", "Accept the task to begin.")
        worker_id, hit_id = parameter(params, "workerId"), parameter(params, "hitId")
        origin = parameter(params, "turkSubmitTo", r"\S{1,200}").removesuffix("/")
        if origin not in settings.MTURK_SUBMIT_ORIGINS:
            raise bad_link("This link would hand the work in to an unknown site.")
        # A HIT whose id has yet to be recorded could be any HIT.
        listed = self.listings().exclude(remote_id="", pending=False)
        ours = set(listed.values_list("remote_id", flat=True))
        if ours and not ours & {hit_id, ""}:
            raise bad_link("This task is for another study.")
        # An abandoned assignment passes to another worker, who needs the first one's place.
        earlier = self.people().filter(reference=reference, progress="active")
        for person in earlier.exclude(identity=identity_of(self.study, "mturk", worker_id)):
            allocation.give_up(person, "returned")
        fields = {"assignmentId": reference, "outcome": "completed"}
        post = {"action": f"{origin}/mturk/externalSubmit", "fields": fields}
        return Arrival("mturk", worker_id, reference, {"completed": {"post": post, "code": None}})

    def _call(self, operation: str, **arguments: object) -> Any:
        return patiently(lambda: self._call_once(operation, arguments))

    def _call_once(self, operation: str, arguments: dict[str, object]) -> Any:
        keys = (settings.MTURK_KEY_ID, settings.MTURK_SECRET_KEY)
        try:
            client = _client(settings.MTURK_ENDPOINT, *keys, settings.SERVICE_TIMEOUT_SECONDS)
            return getattr(client, operation)(**arguments)
        except ClientError as error:
            code, answer = error.response["Error"].get("Code", ""), error.response
            said = f"{answer['Error'].get('Message', '')} ({answer.get('TurkErrorCode', code)})"
            for secret in keys:
                said = said.replace(secret, "…")
            status = answer["ResponseMetadata"]["HTTPStatusCode"]
            kind = Unavailable if 400 <= status < 500 else ServiceError
            if code == "RequestError":
                kind = Refused
            elif "Throttl" in code or (status >= 500 and operation.startswith(("get_", "list_"))):
                kind = Busy
            raise kind(f"Mechanical Turk answered: {said[:500]}") from None
        except (BotoCoreError, ValueError) as error:
            raise ServiceError(
                f"Mechanical Turk gave no answer ({type(error).__name__})."
            ) from None

    def _all(self, operation: str, key: str, **arguments: object) -> Iterator[Any]:
        while True:
            page = self._call(operation, MaxResults=100, **arguments)
            yield from page.get(key, ())
            if not (page.get("NextToken") and page.get(key)):
                return
            arguments["NextToken"] = page["NextToken"]

    @cached_property
    def _qualification(self) -> str:
        """Granted to those who took part. Its name is unique, so a lost answer is found again."""
        if known := campaign_of(self.study.id).qualification:
            return known
        mark = self.secret("qualification").hex()[:8]
        name = f"Took part in {self.study.design.name} {mark}"
        own = {"Query": mark, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        types = self._all("list_qualification_types", "QualificationTypes", **own)
        found = next((kind for kind in types if kind["Name"] == name), None)
        if not found:
            about = {"Name": name, "Description": name, "QualificationTypeStatus": "Active"}
            found = self._call("create_qualification_type", **about)["QualificationType"]
        change_campaign(self.study.id, qualification=found["QualificationTypeId"])
        return str(found["QualificationTypeId"])

    def _requirements(self) -> list[dict[str, Any]]:
        options = self.terms.mturk
        rules: dict[str, dict[str, Any]] = {
            excluded: {"Comparator": "DoesNotExist"}
            for excluded in (self._qualification, *options.exclude_qualifications)
        }
        least = {APPROVAL_RATE: options.approval_rate, APPROVED_HITS: options.approved_hits}
        for kind, value in least.items():
            if value is not None:
                rules[kind] = {"Comparator": "GreaterThanOrEqualTo", "IntegerValues": [value]}
        if options.countries:
            places = [{"Country": country} for country in options.countries]
            rules[LOCALE] = {"Comparator": "In", "LocaleValues": places}
        return [{"QualificationTypeId": kind, **rule} for kind, rule in rules.items()]

    def create(self, listing: Listing) -> str:
        forgotten = listing.tried_at and timezone.now() - listing.tried_at > TOKEN_LIFE
        if forgotten and (found := self.find(listing)):
            return found
        design = self.study.design
        question = (
            f'<ExternalQuestion xmlns="{SCHEMA}"><ExternalURL>{escape(self.link)}</ExternalURL>'
            "<FrameHeight>0</FrameHeight></ExternalQuestion>"
        )
        try:
            made = self._call(
                "create_hit",
                Title=(design.title or design.name)[:128],
                Description=self.description,
                Keywords=self.terms.mturk.keywords,
                Question=question,
                Reward=f"{self.terms.reward:.2f}",
                MaxAssignments=listing.places,
                LifetimeInSeconds=self.terms.mturk.lifetime_days * 86_400,
                AssignmentDurationInSeconds=self.minutes_allowed * 60,
                QualificationRequirements=self._requirements(),
                RequesterAnnotation=listing.token,
                UniqueRequestToken=listing.token,
            )
        except Refused as error:
            if "HitAlreadyExists" not in str(error):
                raise
            named = re.search(r"\b[A-Z0-9]{30}\b", str(error))
            if found := named[0] if named else self.find(listing):
                return found
            raise ServiceError(str(error)) from None
        return str(made["HIT"]["HITId"])

    def find(self, listing: Listing) -> str:
        hits = self._all("list_hits", "HITs")
        return next((h["HITId"] for h in hits if h.get("RequesterAnnotation") == listing.token), "")

    def look(self, listing: Listing) -> RemoteListing:
        hit = self._call("get_hit", HITId=listing.remote_id)["HIT"]
        has_room = hit["NumberOfAssignmentsAvailable"] or hit["NumberOfAssignmentsPending"]
        state = Listing.State.ENDED
        if has_room and hit["Expiration"] > timezone.now():
            state = Listing.State.ACTIVE
        # MTurk has no pause, so only we know whether an expired HIT is to come back.
        elif has_room and listing.state == Listing.State.PAUSED:
            state = Listing.State.PAUSED
        return RemoteListing(state, hit["MaxAssignments"], Decimal(hit["Reward"]))

    def offer(self, listing: Listing) -> None:
        end = timezone.now() + timedelta(days=self.terms.mturk.lifetime_days)
        self._call("update_expiration_for_hit", HITId=listing.remote_id, ExpireAt=end)

    def hold(self, listing: Listing, for_good: bool) -> None:
        past = datetime(2015, 1, 1, tzinfo=UTC)
        self._call("update_expiration_for_hit", HITId=listing.remote_id, ExpireAt=past)

    def submissions(self, listing: Listing) -> Iterator[RemoteSubmission]:
        for row in self._all("list_assignments_for_hit", "Assignments", HITId=listing.remote_id):
            status = STATUSES.get(row["AssignmentStatus"], Status.UNKNOWN)
            yield RemoteSubmission(row["AssignmentId"], row["WorkerId"], status)

    def bar(self, work: RemoteSubmission) -> None:
        self._call(
            "associate_qualification_with_worker",
            QualificationTypeId=self._qualification,
            WorkerId=work.worker_id,
            IntegerValue=1,
            SendNotification=False,
        )

    def _assignment(self, reference: str) -> Any:
        return self._call("get_assignment", AssignmentId=reference)["Assignment"]

    def status(self, submission: Submission) -> str:
        return STATUSES.get(self._assignment(submission.reference)["AssignmentStatus"], "unknown")

    def approve(self, submission: Submission, was_rejected: bool) -> None:
        reference = submission.reference
        self._call("approve_assignment", AssignmentId=reference, OverrideRejection=was_rejected)

    def reject(self, submission: Submission, message: str, category: str) -> None:
        reference = submission.reference
        self._call("reject_assignment", AssignmentId=reference, RequesterFeedback=message)

    def bonuses(self, submission: Submission) -> list[Decimal]:
        paid = self._all("list_bonus_payments", "BonusPayments", AssignmentId=submission.reference)
        return [Decimal(bonus["BonusAmount"]) for bonus in paid]

    def prepare_bonuses(
        self, listing: Listing, payments: Sequence[Payment]
    ) -> Callable[[], Payment.State]:
        (payment,) = payments
        worker_id = self._assignment(payment.payee)["WorkerId"]
        # The same for every order of this bonus, even one made from a restored backup.
        token = self.secret(f"{payment.kind} {payment.payee}").hex()

        def pay() -> Payment.State:
            try:
                self._call(
                    "send_bonus",
                    WorkerId=worker_id,
                    AssignmentId=payment.payee,
                    BonusAmount=f"{payment.amount:.2f}",
                    Reason=payment.message,
                    UniqueRequestToken=token,
                )
            except Refused as error:
                if re.search("token|duplicate", str(error), re.IGNORECASE):
                    return Payment.State.ACCEPTED
                raise
            return Payment.State.DONE

        return pay
