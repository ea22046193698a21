"""The participant's API."""

from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.views import APIView

from earmark.collect import allocation, browsers, erasure, offered_labels, saving
from earmark.collect.flow import Visit
from earmark.collect.state import label_list, media_name, state_of, visit_of
from earmark.http.api import ErrorBody, Refusal, validated
from earmark.http.rest import AnyAccept, json_response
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
    began_elsewhere: bool
    can_withdraw: bool
    ending: dict[str, Any] | None


class DraftSaved(BaseModel):
    revision: int


REFUSALS = dict.fromkeys((400, 401, 409, 413, 429, 503), ErrorBody)


class ParticipantToken(BaseAuthentication):
    """A participant is no Django user: the request's `auth` is their `Visit`."""

    def authenticate(self, request: Request) -> tuple[None, Visit]:
        if visit := visit_of(request.META.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")):
            return None, visit
        detail = "This token is not a participant's. Open the study's link."
        raise Refusal("authentication_failed", detail, 401)


class ParticipantTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = ParticipantToken
    name = "participant"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The token given on joining."}


@extend_schema(tags=["participant"])
class AnonymousAPI(APIView):
    http_method_names = ["get", "head", "post", "put", "delete"]
    permission_classes = []
    content_negotiation_class = AnyAccept


class ParticipantAPI(AnonymousAPI):
    authentication_classes = [ParticipantToken]

    @property
    def visit(self) -> Visit:
        return cast(Visit, self.request.auth)


class ParticipantView(ParticipantAPI):
    @extend_schema(responses={200: State, **REFUSALS})
    def get(self, request: Request) -> HttpResponse:
        """The screen that this person is on."""
        return json_response(state_of(self.visit))

    @extend_schema(responses={200: State, 403: ErrorBody, **REFUSALS})
    def delete(self, request: Request) -> HttpResponse:
        """Withdraw, which erases everything that this person gave."""
        browsers.require_first(self.visit)
        erasure.withdraw(self.visit.person)
        return json_response(state_of(self.visit))


class AnswerView(ParticipantAPI):
    @extend_schema(request=saving.AnswerRequest, responses={200: State, **REFUSALS})
    def put(self, request: Request, turn: int) -> HttpResponse:
        """Answer a screen. Sending the same `key` again changes nothing."""
        saving.save_answer(self.visit, turn, validated(saving.AnswerRequest, request.data))
        return json_response(state_of(self.visit))


class DraftView(ParticipantAPI):
    @extend_schema(request=saving.DraftRequest, responses={200: DraftSaved, **REFUSALS})
    def put(self, request: Request, turn: int) -> HttpResponse:
        """Keep unfinished work, and renew the hold on the place."""
        given = validated(saving.DraftRequest, request.data)
        return json_response({"revision": saving.save_draft(self.visit, turn, given)})


class LeaveView(ParticipantAPI):
    @extend_schema(request=None, responses={204: None, 403: ErrorBody, **REFUSALS})
    def post(self, request: Request) -> HttpResponse:
        """Give up the place now, rather than when it lapses. The answers stay."""
        browsers.require_first(self.visit)
        allocation.give_up(self.visit.person, "left")
        return HttpResponse(status=204)


@require_safe
def media(request: HttpRequest, ticket: str, part: int) -> HttpResponseBase:
    response = files.send(request, media_name(ticket, part))
    # An experimenter's SVG, opened by itself, must not run as a page of this site.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response


@require_safe
@gzip_page
def labels(request: HttpRequest, ticket: str) -> HttpResponse:
    content = offered_labels.list_json(*label_list(ticket))
    headers = {"Cache-Control": "private, max-age=3600"}
    return HttpResponse(content, "application/json", headers=headers)


@require_safe
def label_example(request: HttpRequest, ticket: str, place: int) -> HttpResponseBase:
    study, number = label_list(ticket)
    if not offered_labels.has_example(study, number, place):
        raise Http404
    return files.send(request, f"{study.prefix}/examples/{place}.flac")
