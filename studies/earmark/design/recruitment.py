"""Where participants come from, and what they are paid."""

import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from earmark.design.section import Keyword, Section, Text, fault

CENT = Decimal("0.01")
ID_PLACEHOLDER = "{id}"
WITH_SETTINGS = {"prolific", "mturk", "panel"}
CURRENCIES = {"prolific": ("GBP", "USD"), "mturk": ("USD",)}


def to_cent(amount: Decimal) -> Decimal:
    """The one rounding rule for money."""
    return amount.quantize(CENT, ROUND_HALF_UP)


def money(amount: Decimal, currency: str) -> str:
    return f"{amount:,.2f} {currency}"


def read_amount(value: object) -> Decimal:
    """Money as people type it: `2.5` or `2,50`. `2,500` could mean two things, so it is refused."""
    text = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,8}([.,][0-9]{1,2})?|\.[0-9]{1,2}", text):
        raise ValueError(
            f"'{text[:30]}' is not an amount. Write it like 2.50, with at most two decimals "
            "and no currency sign or thousands separator."
        )
    return to_cent(Decimal(text.replace(",", ".")))


def _web_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", address):
        raise ValueError("give a whole address that begins with https:// and has no spaces.")
    if re.search(r"=XXXX\b|%SURVEY_CODE%", address) or set("{}") & set(parts.netloc):
        raise ValueError(f"put {ID_PLACEHOLDER} in the path or query, where the person's id goes.")
    if set("{}") & set(address.replace(ID_PLACEHOLDER, "")):
        raise ValueError(f"the only placeholder is {ID_PLACEHOLDER}.")
    return address


Amount = Annotated[Decimal, BeforeValidator(read_amount)]
Upper = BeforeValidator(lambda value: str(value).strip().upper())
Address = Annotated[Text, Field(max_length=2000), AfterValidator(_web_address)]
RemoteId = Annotated[Text, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class Bonus(Section):
    """Nothing up to `min_score`, `max` from `full_score`, and a straight line between them."""

    max: Amount = Field(gt=0)
    min_score: Decimal = Field(Decimal(0), ge=0, le=1)
    full_score: Decimal = Field(Decimal(1), gt=0, le=1)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"max": value}

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.min_score > self.full_score:
            raise fault("this cannot be above `full_score`.", "min_score")
        return self

    def for_score(self, score: float) -> Decimal:
        # A mean of floats can fall a hair short of a threshold that it meets.
        exact = Decimal(f"{score:.9f}")
        if exact >= self.full_score:
            return self.max
        if exact <= self.min_score:
            return to_cent(Decimal(0))
        return to_cent(self.max * (exact - self.min_score) / (self.full_score - self.min_score))


class ProlificSettings(Section):
    project: RemoteId | None = None
    exclude_studies: list[RemoteId] = Field([], max_length=200)
    filters: list[dict[str, JsonValue]] = Field([], max_length=50)
    screen_out_reward: Amount | None = Field(None, gt=0)
    screen_out_places: int | None = Field(None, ge=1, le=100_000)

    @model_validator(mode="after")
    def _screens_out(self) -> Self:
        if (self.screen_out_reward is None) != (self.screen_out_places is None):
            raise fault("give both `screen_out_reward` and `screen_out_places`, or neither.")
        return self


class MTurkSettings(Section):
    keywords: Text = Field("audio, listening, annotation", max_length=1000)
    approval_rate: int | None = Field(None, ge=0, le=100)
    approved_hits: int | None = Field(None, ge=0, le=10**6)
    countries: list[Annotated[str, Upper, Field(pattern="^[A-Z]{2}$")]] = Field([], max_length=30)
    exclude_qualifications: list[RemoteId] = Field([], max_length=6)
    lifetime_days: int = Field(7, ge=1, le=100)


class PanelSettings(Section):
    id_parameter: RemoteId = "id"
    completed: Address | None = None
    screened_out: Address | None = None
    declined: Address | None = None
    code: Text | None = Field(None, min_length=1, max_length=100)

    @model_validator(mode="after")
    def _has_its_own_parameter(self) -> Self:
        if self.id_parameter.lower() == "pass":
            raise fault("rehearsals use this name; choose another.", "id_parameter")
        return self


class Recruitment(Section):
    service: Annotated[Literal["link", "lab", "prolific", "mturk", "panel"], Keyword] = "link"
    reward: Amount | None = None
    currency: Annotated[str, Upper] = Field("USD", pattern=r"^[A-Z]{3}$")
    minutes: int | None = Field(None, ge=1, le=600)
    description: Text | None = Field(None, max_length=2000)
    bonus: Bonus | None = None
    budget: Amount | None = None
    fee_percent: Amount | None = Field(None, le=100)
    prolific: ProlificSettings = Field(default_factory=ProlificSettings)
    mturk: MTurkSettings = Field(default_factory=MTurkSettings)
    panel: PanelSettings = Field(default_factory=PanelSettings)

    @classmethod
    def from_shorthand(cls, value: object) -> object:
        return {"service": value}

    @model_serializer(mode="wrap")
    def _own_service_only(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        others = WITH_SETTINGS - {self.service}
        return {name: value for name, value in dump(self).items() if name not in others}

    @model_validator(mode="after")
    def _suits_its_service(self) -> Self:
        for other in sorted(self.model_fields_set & WITH_SETTINGS):
            if other != self.service:
                raise fault(f"these settings need `service: {other}`.", other)
        if self.service not in CURRENCIES:
            return self
        if not (self.reward and self.minutes):
            raise fault(f"{self.service} needs a `reward` above 0 and the expected `minutes`.")
        # Prolific pays in the account's currency whatever we say, so it is never assumed.
        if self.service == "prolific" and "currency" not in self.model_fields_set:
            raise fault("give the `currency` of your Prolific workspace: GBP or USD.")
        if self.currency not in CURRENCIES[self.service]:
            allowed = " or ".join(CURRENCIES[self.service])
            raise fault(f"{self.service} pays in {allowed}.", "currency")
        if (self.prolific.screen_out_reward or 0) >= self.reward:
            raise fault("this must be below the `reward`.", "prolific", "screen_out_reward")
        return self
