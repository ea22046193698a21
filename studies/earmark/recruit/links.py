"""Personal links and stations' links, and the sheet that they are printed on."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest
from django.template.loader import render_to_string
from pydantic import BaseModel, Field
lazy import segno

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study, status_of
from earmark.recruit import audit
from earmark.recruit.models import Link
from earmark.recruit.services import recruiter_of
from earmark.recruit.services.lab import Lab

MAX_AT_ONCE = 1000
MAX_LINKS = 20_000
UNUSED, IN_USE, REVOKED = "unused", "ready", "revoked"


class Cards(BaseModel):
    page: int = Field(1, ge=1)
    size: int = Field(MAX_AT_ONCE, ge=1, le=MAX_AT_ONCE, description="Cards a page.")


@dataclass(frozen=True)
class LinkRow:
    name: str
    station: bool
    address: str
    status: str

    @property
    def qr_code(self) -> str:
        """A picture, as a data address."""
        # A fixed mask saves scoring all eight, which is most of the time that a sheet takes.
        code = segno.make_qr(self.address, error="m", mask=2)
        return str(code.svg_data_uri(omitsize=True, light="white"))


def _lab(study: Study) -> Lab:
    recruiter = recruiter_of(study)
    if not isinstance(recruiter, Lab):
        raise EarmarkError(
            f"{study.name} recruits through `service: {recruiter.terms.service}`. "
            "Personal links and stations need `lab` or `link`."
        )
    return recruiter


@transaction.atomic
def make(study: Study, count: int, actor: str, *, station: bool = False) -> list[str]:
    """Give the new links' names."""
    _lab(study)
    if not 1 <= count <= MAX_AT_ONCE:
        raise EarmarkError(f"Make 1 to {MAX_AT_ONCE} links at a time, not {count}.")
    allocation.lock(study.id)
    last = study.links.filter(station=station).aggregate(last=Max("number"))["last"] or 0
    if last + count > MAX_LINKS:
        raise EarmarkError(f"A study can have up to {MAX_LINKS} links, and this one has {last}.")
    made = Link.objects.bulk_create(
        Link(study=study, station=station, number=last + 1 + index) for index in range(count)
    )
    names = [str(link) for link in made]
    audit.note(study, actor, "links made", " to ".join(dict.fromkeys([names[0], names[-1]])))
    return names


@transaction.atomic
def revoke(study: Study, name: str, actor: str) -> None:
    """Nobody can begin with this link any more. Whoever has begun can finish."""
    wanted = name.strip().upper()
    number = int(wanted[1:]) if wanted[1:].isdecimal() and len(wanted) < 10 else 0
    link = next((link for link in study.links.filter(number=number) if str(link) == wanted), None)
    if not link:
        raise EarmarkError(f"{study.name} has no link '{name[:30]}'. Names look like L001 or S001.")
    if study.links.filter(id=link.id, revoked=False).update(revoked=True):
        audit.note(study, actor, "link revoked", str(link))


def rows(study: Study, site: str = "") -> list[LinkRow]:
    """`site` begins the addresses when EARMARK_URL is not set."""
    lab = _lab(study)
    people = lab.people().filter(service="lab", turn__gt=0)
    statuses = {
        name: status_of(*state)
        for name, *state in people.values_list("reference", "progress", "standing", "reason")
    }

    def status(link: Link) -> str:
        unused = IN_USE if link.station else UNUSED
        return statuses.get(str(link)) or (REVOKED if link.revoked else unused)

    return [
        LinkRow(str(link), link.station, lab.address(link, site), status(link))
        for link in study.links.order_by("-station", "number")
    ]


def sheet(
    study: Study,
    site: str = "",
    request: HttpRequest | None = None,
    page: int = 1,
    size: int = MAX_LINKS,
) -> str:
    """A page to print, with a card for each personal link that is unused, or `size` of them."""
    cards = [row for row in rows(study, site) if row.status == UNUSED]
    if not cards:
        raise EarmarkError(f"{study.name} has no unused personal links. Make some first.")
    if not cards[0].address.startswith("http"):
        raise EarmarkError("Set EARMARK_URL to this site's address, which the QR codes must hold.")
    shown = Paginator(cards, size).get_page(page)
    context = {"study": study, "cards": shown, "most": MAX_AT_ONCE}
    return render_to_string("recruit/sheet.html", context, request)
