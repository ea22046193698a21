"""Links that the experimenter hands out: an open one, personal ones, and lab stations."""

from django.conf import settings

from earmark.collect.admission import Arrival, already_took_part
from earmark.recruit.models import Link
from earmark.recruit.services.base import Params, Recruiter, bad_link, parameter

ENDINGS = ("completed", "declined", "screened_out", "withdrawn", "removed")
TICKET, STATION = "ticket", "station"


class Lab(Recruiter):
    title = "Personal links"

    @property
    def link(self) -> str:
        return ""

    def address(self, link: Link, site: str = "") -> str:
        query = f"{STATION if link.station else TICKET}={link.secret}"
        return f"{settings.PUBLIC_URL or site}{self.path}?{query}"

    def arrive(self, params: Params) -> Arrival:
        if STATION in params:
            back = f"{self.path}?{STATION}={self._link(params, STATION).secret}"
            return Arrival(STATION, exits={ending: {"next_person": back} for ending in ENDINGS})
        name = str(self._link(params, TICKET))
        person = self.known("lab", name)
        # Scanning the code on a phone and then moving to a computer does not use a link up.
        if person and person.turn:
            raise already_took_part()
        return Arrival("lab", worker_id=name, reference=name)

    def _link(self, params: Params, kind: str) -> Link:
        usable = Link.objects.filter(study_id=self.study.id, station=kind == STATION, revoked=False)
        if link := usable.filter(secret=parameter(params, kind).lower()).first():
            return link
        raise bad_link("This link is mistyped, or has been revoked.")


class OpenLink(Lab):
    title = "Open link"

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}{self.path}"

    def arrive(self, params: Params) -> Arrival:
        return super().arrive(params) if params.keys() & {TICKET, STATION} else Arrival()
