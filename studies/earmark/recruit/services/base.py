"""All that the rest of Earmark knows about a recruiter."""

import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import ClassVar, NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from earmark.base import EarmarkError
from earmark.collect.admission import Arrival, identity_of
from earmark.collect.frozen import Frozen
from earmark.collect.models import Mode, Participant
from earmark.design.recruitment import money
from earmark.http.api import Refusal
from earmark.recruit.models import Listing, Payment, Submission

Params = Mapping[str, str]
Status = Submission.Status
RETRIES = 4


class ServiceError(EarmarkError):
    """A call failed. Unless it is `Refused` or `Unavailable`, it may have taken effect."""


class Refused(ServiceError):
    """The service did nothing, and would refuse again."""


class Unavailable(ServiceError):
    """The service did nothing, and may do it later."""


class Busy(Unavailable):
    """The service asks for fewer calls."""


def patiently[Result](action: Callable[[], Result]) -> Result:
    """Repeat an action while the service is busy, a few times, and ever more slowly."""
    for attempt in range(RETRIES):
        with suppress(Busy):
            return action()
        time.sleep(settings.SERVICE_BACKOFF_SECONDS * 2**attempt)
    return action()


class RemoteSubmission(NamedTuple):
    reference: str
    worker_id: str
    status: str


class RemoteListing(NamedTuple):
    """A listing as its service describes it. `places` counts those that were published."""

    state: str
    places: int
    reward: Decimal


def bad_link(detail: str) -> Refusal:
    return Refusal("bad_link", detail)


def parameter(params: Params, name: str, pattern: str = r"[A-Za-z0-9_-]{1,64}") -> str:
    """The value of a link's parameter, whatever the case of its name."""
    value = next((v.strip() for key, v in params.items() if key.lower() == name.lower()), "")
    if not re.fullmatch(pattern, value):
        raise bad_link(f"This link has no usable {name}.")
    return value


class Recruiter(ABC):
    """Says who an arrival is, and how they get back. People are paid by hand."""

    title: ClassVar[str]
    usual_fee_percent: ClassVar[Decimal] = Decimal(0)
    least_fee: ClassVar[Decimal] = Decimal(0)
    warning: ClassVar[str] = ""

    def __init__(self, study: Frozen) -> None:
        self.study, self.terms = study, study.design.recruitment
        self.path = f"/s/{study.design.name}/"

    @property
    def link(self) -> str:
        """What to hand out or give to the service. Without EARMARK_URL, it is only a path."""
        return f"{settings.PUBLIC_URL}{self.path}"

    @abstractmethod
    def arrive(self, params: Params) -> Arrival:
        """Who follows a link with these parameters, or a Refusal."""

    def people(self) -> QuerySet[Participant]:
        """Those who count for recruiting and pay: nobody from a rehearsal or a preview."""
        return Participant.objects.filter(study_id=self.study.id, mode=Mode.LIVE, simulated=False)

    def known(self, service: str, worker_id: str) -> Participant | None:
        return self.people().filter(identity=identity_of(self.study, service, worker_id)).first()

    def secret(self, purpose: str) -> bytes:
        """Drawn from the study's own, so that it holds wherever the study moves."""
        return salted_hmac(
            "recruit", purpose, self.study.about["salt"], algorithm="sha256"
        ).digest()

    def reward(self, listing: Listing | None = None) -> Decimal:
        return (listing.reward if listing else None) or self.terms.reward or Decimal("0.00")

    def money(self, amount: Decimal) -> str:
        return money(amount, self.terms.currency)


class Market(Recruiter):
    """A recruiter with an API, which lists places and pays.

    Every call is safe to repeat, except the one that `prepare_bonuses` gives.
    """

    # Submissions that use up one of a listing's places.
    fills_place: ClassVar[tuple[str, ...]]
    places_a_listing: ClassVar[int | None] = None
    bonuses_a_call: ClassVar[int] = 1
    # Whether a bonus that the service does not list can be sent again with no risk.
    repeats_bonuses_safely: ClassVar[bool] = False
    rejection_length: ClassVar[range]

    @property
    def description(self) -> str:
        usual = "Listen to sounds and mark what you hear. You need headphones and a computer."
        return self.terms.description or usual

    @property
    def minutes_allowed(self) -> int:
        """Three times the estimate, or Prolific's least time limit if that is more."""
        minutes = self.terms.minutes or 1
        return max(3 * minutes, math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes)))

    def listings(self) -> QuerySet[Listing]:
        return Listing.objects.filter(study_id=self.study.id).order_by("id")

    @abstractmethod
    def endpoint(self) -> str: ...

    @abstractmethod
    def missing(self) -> str:
        """What the operator must set before the service can be called, or nothing."""

    @abstractmethod
    def create(self, listing: Listing) -> str:
        """Make the listing, as a draft where the service has drafts, and give its id."""

    def find(self, listing: Listing) -> str:
        """The id of a listing that may be taking work although its creation had no answer."""
        return ""

    @abstractmethod
    def look(self, listing: Listing) -> RemoteListing: ...

    @abstractmethod
    def offer(self, listing: Listing) -> None:
        """Have the listing take people, up to `listing.places`."""

    @abstractmethod
    def hold(self, listing: Listing, for_good: bool) -> None:
        """Have the listing take nobody more."""

    @abstractmethod
    def submissions(self, listing: Listing) -> Iterator[RemoteSubmission]: ...

    def bar(self, work: RemoteSubmission) -> None:
        """Keep this worker from the study's other listings, where it has several."""

    @abstractmethod
    def status(self, submission: Submission) -> str: ...

    @abstractmethod
    def approve(self, submission: Submission, was_rejected: bool) -> None: ...

    @abstractmethod
    def reject(self, submission: Submission, message: str, category: str) -> None: ...

    @abstractmethod
    def bonuses(self, submission: Submission) -> list[Decimal]:
        """Every bonus that the service has paid for this work."""

    @abstractmethod
    def prepare_bonuses(
        self, listing: Listing, payments: Sequence[Payment]
    ) -> Callable[[], Payment.State]:
        """Pay nothing yet. The call that is given back pays, and says how far the money got."""
