"""The participant's API."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.authentication import BaseAuthentication

from earmark.collect import allocation, erasure, saving
from earmark.collect.flow import Visit
from earmark.collect.screens.base import Json
from earmark.collect.state import media_name, state_of, visit_of
from earmark.http.api import ErrorBody, Refusal
from earmark.http.direct import DirectAPI, body_of
from earmark.storage import files


class State(BaseModel):
    """Where a person is. docs/api.md has each kind of screen and its answer."""

    status: str
    mode: str
    synthetic: bool
    turn: int
    progress: dict[str, int]
    screen: dict[str, Any] | None
    upcoming: list[str]
    draft: dict[str, Any] | None
    can_withdraw: bool
    ending: dict[str, Any] | None


class DraftSaved(BaseModel):
    revision: int


REFUSALS = dict.fromkeys((400, 401, 409, 413, 429, 503), ErrorBody)


class ParticipantToken(BaseAuthentication):
    @staticmethod
    def visit(request: HttpRequest) -> Visit:
        if visit := visit_of(request.META.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")):
            return visit
        detail = "This token is not a participant's. Open the study's link."
        raise Refusal("authentication_failed", detail, 401)


class ParticipantTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = ParticipantToken
    name = "participant"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The token given on joining."}


@extend_schema(tags=["participant"])
class ParticipantAPI(DirectAPI):
    authentication_classes = [ParticipantToken]


class ParticipantView(ParticipantAPI):
    @extend_schema(responses={200: State, **REFUSALS})
    def get(self, request: HttpRequest) -> Json:
        """The screen that this person is on."""
        return state_of(ParticipantToken.visit(request))

    @extend_schema(responses={200: State, **REFUSALS})
    def delete(self, request: HttpRequest) -> Json:
        """Withdraw, which erases everything that this person gave."""
        visit = ParticipantToken.visit(request)
        erasure.withdraw(visit.person)
        return state_of(visit)


class AnswerView(ParticipantAPI):
    @extend_schema(request=saving.Submission, responses={200: State, **REFUSALS})
    def put(self, request: HttpRequest, turn: int) -> Json:
        """Answer a screen. Sending the same `key` again changes nothing."""
        visit = ParticipantToken.visit(request)
        saving.save_answer(visit, turn, body_of(request, saving.Submission))
        return state_of(visit)


class DraftView(ParticipantAPI):
    @extend_schema(request=saving.Draft, responses={200: DraftSaved, **REFUSALS})
    def put(self, request: HttpRequest, turn: int) -> Json:
        """Keep unfinished work, and renew the hold on the slot."""
        visit = ParticipantToken.visit(request)
        return {"revision": saving.save_draft(visit, turn, body_of(request, saving.Draft))}


class LeaveView(ParticipantAPI):
    @extend_schema(request=None, responses={204: None, **REFUSALS})
    def post(self, request: HttpRequest) -> None:
        """Give up the slot now, rather than when it lapses. The answers stay."""
        allocation.give_up(ParticipantToken.visit(request).person, "left")


@require_safe
def media(request: HttpRequest, ticket: str, part: int) -> HttpResponseBase:
    response = files.send(request, media_name(ticket, part))
    # An experimenter's SVG, opened by itself, must not run as a page of this site.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response
