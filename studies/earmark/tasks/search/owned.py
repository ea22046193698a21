"""The searches that users upload. Each is its owner's alone, unless they share it."""

import secrets
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from pydantic import BaseModel, Field

from earmark.base import EarmarkError
from earmark.http import fields
from earmark.tasks.search import labelling, sessions
from earmark.tasks.search.models import Session


class OwnedSearch(BaseModel):
    id: UUID
    name: str
    label: str
    method: str
    duration: float | None = Field(description="Null until the recording is indexed.")
    found: int
    url: str = Field(description="The search's page, which needs your login.")
    api: str = Field(description="The search's calls, which need your API token.")
    shared_url: str = Field(description="A page for anyone who has its address. Empty if unshared.")
    created_at: datetime


def searches_of(owner: User) -> QuerySet[Session]:
    return Session.objects.filter(owner=owner).order_by("-created_at")


def find(owner: User, number: UUID) -> Session:
    if session := searches_of(owner).filter(id=number).first():
        return session
    raise Http404("You have no such search.")


def describe(session: Session) -> OwnedSearch:
    kept = {name: getattr(session, name) for name in OwnedSearch.model_fields if name != "found"}
    return OwnedSearch(**kept, found=len(labelling.targets_of(session)))


def start(owner: User, form: HttpRequest) -> Session:
    """From a form with a `recording`, and perhaps an `example`, a `label` and a `method`."""
    recording = form.FILES.getlist("recording")
    if not recording:
        raise EarmarkError("Choose a recording to search.")
    if (recording[0].size or 0) > fields.MOST_FILE_BYTES:
        limit = fields.MOST_FILE_BYTES // 10**9
        raise EarmarkError(f"An upload is up to {limit} GB. `earmark search` takes larger files.")
    example = next(iter(form.FILES.getlist("example")), None)
    label, method = fields.text(form.POST, "label"), fields.text(form.POST, "method")
    method = {"": "earmark", "none": ""}.get(method, method)
    return sessions.start_search(owner, recording[0], example, label=label, method=method)


def share(session: Session, shared: bool) -> None:
    """A link that was revoked stays so: sharing again makes another."""
    row = Session.objects.filter(id=session.id)
    if shared:
        row.filter(share_key="").update(share_key=secrets.token_hex(8))
    else:
        row.update(share_key="")
    session.refresh_from_db()
