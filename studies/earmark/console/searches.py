"""A user's own sound searches."""

from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from pydantic import BaseModel, Field

from earmark.authoring.uploads import MOST_FILE_BYTES
from earmark.base import EarmarkError
from earmark.console import forms
from earmark.tasks.search import sessions
from earmark.tasks.search.models import Session


class Search(BaseModel):
    id: UUID
    name: str
    label: str
    method: str
    duration: float | None = Field(description="Null until the recording is indexed.")
    found: int
    url: str = Field(description="The search's page. Its address is all that is needed to use it.")
    api: str
    created_at: datetime


def describe(session: Session) -> Search:
    kept = {name: getattr(session, name) for name in Search.model_fields if name != "found"}
    return Search(**kept, found=sessions.found_in(session))


def start(request: HttpRequest, user: User) -> Session:
    recording = request.FILES.getlist("recording")
    if not recording:
        raise EarmarkError("Choose a recording to search.")
    if (recording[0].size or 0) > MOST_FILE_BYTES:
        limit = MOST_FILE_BYTES // 10**9
        raise EarmarkError(f"An upload is up to {limit} GB. `earmark search` takes larger files.")
    example = next(iter(request.FILES.getlist("example")), None)
    label, method = forms.text(request.POST, "label"), forms.text(request.POST, "method")
    method = {"": "earmark", "none": ""}.get(method, method)
    return sessions.start_search(user, recording[0], example, label=label, method=method)


def delete(user: User, number: UUID) -> None:
    session = sessions.searches_of(user).filter(id=number).first()
    if not session:
        raise Http404("You have no such search.")
    sessions.delete_search(session)
