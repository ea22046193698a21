"""What the check before launch says about recruiting and pay. It calls no service."""

from dataclasses import dataclass
from decimal import Decimal
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from django.conf import settings

from earmark.collect.models import Study
from earmark.recruit.budget import Budget
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.base import Market, Recruiter

# Prolific's least and recommended pay for an hour, which serve as a guide elsewhere too.
HOURLY = {"GBP": (6, 9), "USD": (8, 12)}


@dataclass(frozen=True)
class Check:
    title: str
    value: str
    note: str = ""
    level: Literal["fine", "warning", "problem"] = "fine"


def checks(study: Study, seconds: float | None = None) -> list[Check]:
    """`seconds` is the time that one person is expected to take, if it is known."""
    recruiter = recruiter_of(study)
    found = [*_service(recruiter), *_cost(recruiter), *_hourly(recruiter, seconds)]
    return found + _bonus(recruiter)


def flaw(study: Study) -> str:
    """A fault in the study file that could not be put right once the study is frozen."""
    recruiter = recruiter_of(study)
    found = [*_hourly(recruiter, None), *_bonus(recruiter)]
    return " ".join(check.note for check in found if check.level == "problem")


def _is_private(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local"))


def has_public_address() -> bool:
    return settings.PUBLIC_URL.startswith("https://") and not _is_private(settings.PUBLIC_URL)


def address_fault(market: Market) -> str:
    """A stand-in for the service on a private network may be given a private address."""
    has_stand_in = market.endpoint() and _is_private(market.endpoint())
    if has_public_address() or (settings.PUBLIC_URL and has_stand_in):
        return ""
    return f"{market.title} needs a public HTTPS address for this site. Set EARMARK_URL to it."


def _service(recruiter: Recruiter) -> list[Check]:
    if not isinstance(recruiter, Market):
        return [Check("Recruiter", recruiter.title)]
    note = recruiter.warning
    found = [Check("Recruiter", recruiter.title, note, "warning" if note else "fine")]
    if missing := recruiter.missing():
        note = f"{missing} Until then Earmark cannot check arrivals, publish, sync or pay."
        found.append(Check("Service token", "Not set", note, "warning"))
    else:
        found.append(Check("Service token", "Set"))
    if fault := address_fault(recruiter):
        found.append(
            Check("Address for the service", settings.PUBLIC_URL or "None", fault, "warning")
        )
    return found


def _cost(recruiter: Recruiter) -> list[Check]:
    budget, terms, money = Budget(recruiter), recruiter.terms, recruiter.money
    if not (cost := budget.planned()):
        return [Check("Cost", "Unpaid", "The study file sets no `reward` under `recruitment`.")]
    parts = [f"{recruiter.study.design.places} places at {money(terms.reward or Decimal(0))}"]
    if terms.bonus:
        parts.append(f"bonuses of up to {money(terms.bonus.max)}")
    if terms.prolific.screen_out_places:
        parts.append(f"{terms.prolific.screen_out_places} paid screen-outs")
    if budget.fee_percent:
        parts.append(f"an assumed fee of {budget.fee_percent.normalize():f}%")
    found = [Check("Cost with fees", f"Up to {money(cost)}", f"{', '.join(parts)}.")]
    if budget.cap is not None and budget.cap < cost:
        note = f"This is {money(cost - budget.cap)} short of filling every place."
        return [*found, Check("Budget", money(budget.cap), note, "warning")]
    return [*found, Check("Budget", money(budget.cap or cost), "No order can pass this cap.")]


def _hourly(recruiter: Recruiter, seconds: float | None) -> list[Check]:
    terms = recruiter.terms
    minutes = max(Decimal(terms.minutes or 0), Decimal(seconds or 0) / 60)
    if not (terms.reward and minutes):
        return []
    rate = terms.reward * 60 / minutes
    value, note = recruiter.money(rate), f"For {minutes:.0f} minutes, before any bonus."
    least, advised = HOURLY.get(terms.currency, (0, 0))
    if terms.service == "prolific" and terms.minutes and terms.reward * 60 < least * terms.minutes:
        note = f"Prolific requires {least} {terms.currency} an hour. Raise the `reward`."
        return [Check("Hourly pay", value, note, "problem")]
    if rate < advised:
        note += f" Prolific requires {least} and recommends {advised} {terms.currency} an hour."
    return [Check("Hourly pay", value, note, "warning" if rate < advised else "fine")]


def _bonus(recruiter: Recruiter) -> list[Check]:
    if not recruiter.terms.bonus or recruiter.study.is_scored:
        return []
    note = "A `bonus` needs scores, and so a task that is scored against a truth."
    return [Check("Bonus", "No scores", note, "problem")]
