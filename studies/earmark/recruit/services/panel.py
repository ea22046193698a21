"""Any panel that passes an id and takes a redirect, such as SONA and Connect."""

from typing import Any
from urllib.parse import quote

from earmark.collect.admission import Arrival, already_took_part
from earmark.collect.state import is_under_way
from earmark.design.recruitment import ID_PLACEHOLDER
from earmark.recruit.services.base import Params, Recruiter, parameter

# No percent signs or brackets, so that a placeholder which the panel left unfilled is nobody's id.
ID = r"[\w@+][\w@+.:=/ -]{0,127}"


class Panel(Recruiter):
    title = "Panel"

    def arrive(self, params: Params) -> Arrival:
        panel = self.terms.panel
        worker_id = parameter(params, panel.id_parameter, ID)
        person = self.known("panel", worker_id)
        # A guessed id must not lead to somebody's completion code.
        if person and not is_under_way(person):
            raise already_took_part()
        addresses = {
            "completed": panel.completed,
            "screened_out": panel.screened_out,
            "declined": panel.declined,
        }
        exits: dict[str, dict[str, Any]] = {
            ending: {"redirect": address.replace(ID_PLACEHOLDER, quote(worker_id, safe=""))}
            for ending, address in addresses.items()
            if address
        }
        if panel.code or panel.completed:
            exits.setdefault("completed", {})["code"] = panel.code
        return Arrival("panel", worker_id, exits=exits, guessable=True)
