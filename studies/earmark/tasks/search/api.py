"""The search API. The address carries a signature, and an owner adds their login or token."""

from functools import cached_property
from pathlib import Path
from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from earmark.accounts.authentication import UserToken
from earmark.base import EarmarkError
from earmark.http.api import ErrorBody, Refusal, validated
from earmark.http.rest import AnyAccept
from earmark.storage import files
from earmark.tasks.search import engines, labelling, rounds, schemas, sessions, sound
from earmark.tasks.search.models import Session
from earmark.tasks.search.schemas import EXPORTS
from earmark.tasks.search.switches import Switches
lazy from earmark.formats.writing import SUFFIXES, format_labels

REFUSALS = dict.fromkeys((400, 401, 403, 404, 409, 413, 503), ErrorBody)
SPAN = [OpenApiParameter(name, float, required=True) for name in ("start", "end")]
UNCHANGING = "private, max-age=3600"


def _json(body: BaseModel) -> Response:
    return Response(body.model_dump())


class OwnersLogin(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        """Every change needs JSON or PUT, which a browser lets no other site's page send."""


@extend_schema(tags=["search"], auth=[{}, {"apiToken": []}])  # type: ignore[list-item]
class SearchAPI(APIView):
    authentication_classes = [UserToken, OwnersLogin]
    permission_classes = []
    content_negotiation_class = AnyAccept
    cache_control = "no-store"

    def perform_authentication(self, request: Request) -> None:
        """Left until `request.user` is asked for: a participant's token is no API token."""

    @cached_property
    def session(self) -> Session:
        return sessions.session_of(self.kwargs["token"], self.request)

    @property
    def ready(self) -> Session:
        if sessions.status_of(self.session).state != "ready":
            raise Refusal("not_ready", "The recording has not been indexed.")
        return self.session

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = self.cache_control if response.status_code < 400 else "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


class StateView(SearchAPI):
    @extend_schema(responses={200: schemas.SearchState, **REFUSALS})
    def get(self, request: Request, token: str) -> Response:
        """Everything labelled and suggested so far."""
        session = self.session
        suggestions = rounds.suggestions_of(session)
        state = schemas.SearchState(
            status=sessions.status_of(session),
            duration=session.duration,
            suggests=bool(session.method),
            method=session.method,
            switches=Switches(**session.switches),
            has_example=bool(session.example),
            closed=session.closed,
            rounds=int(suggestions[-1].id.partition(".")[0]) if suggestions else 0,
            suggestions=suggestions,
            regions=labelling.regions_of(session),
        )
        return _json(state)


class LabelsView(SearchAPI):
    @extend_schema(request=schemas.NewLabels, responses={200: schemas.Labelled, **REFUSALS})
    def post(self, request: Request, token: str) -> Response:
        """Label regions or correct them. The reply has those regions as they now stand."""
        session = self.session if self.session.duration else self.ready
        given = validated(schemas.NewLabels, request.data).labels
        regions = labelling.add_labels(session, given)
        overruled = labelling.overruled_among(session, given)
        return _json(schemas.Labelled(regions=regions, overruled=overruled))


class RoundView(SearchAPI):
    @extend_schema(request=None, responses={200: schemas.Suggestions, **REFUSALS})
    def put(self, request: Request, token: str, number: int) -> Response:
        """A round of suggestions, made from the labels so far when it is first asked for."""
        return _json(schemas.Suggestions(suggestions=rounds.round_of(self.ready, number)))


class OutlookView(SearchAPI):
    @extend_schema(responses={200: schemas.SearchOutlook, **REFUSALS})
    def get(self, request: Request, token: str) -> Response:
        """How many targets may remain, and whether to stop."""
        return _json(rounds.outlook_of(self.ready))


class PeaksView(SearchAPI):
    cache_control = UNCHANGING

    @extend_schema(
        parameters=[*SPAN, OpenApiParameter("count", int)],
        responses={200: schemas.Peaks, **REFUSALS},
    )
    def get(self, request: Request, token: str) -> Response:
        """The largest magnitude in each of `count` equal parts of a span."""
        index = engines.index_in(self.ready.folder)
        asked = validated(schemas.PeaksWanted, request.query_params.dict())
        if not asked.start < min(asked.end, index.duration):
            raise EarmarkError("Ask for a span that begins inside the recording, before its end.")
        peaks = index.peaks(asked.count, asked.start, asked.end)
        return Response({"peaks": [float(f"{peak:.3g}") for peak in peaks.tolist()]})


class AudioView(SearchAPI):
    cache_control = UNCHANGING

    @extend_schema(parameters=SPAN, responses={(200, "audio/wav"): OpenApiTypes.BINARY, **REFUSALS})
    def get(self, request: Request, token: str) -> HttpResponseBase:
        """Up to an hour of the recording, or a range of its bytes."""
        path = sound.playable(self.ready)
        asked = validated(schemas.SpanWanted, request.query_params.dict())
        excerpt = sound.WavExcerpt(path, asked.start, asked.end)
        return sound.send(excerpt, request.headers.get("Range", ""))


class ExampleView(SearchAPI):
    cache_control = UNCHANGING

    @extend_schema(responses={(200, "audio/*"): OpenApiTypes.BINARY, **REFUSALS})
    def get(self, request: Request, token: str) -> HttpResponseBase:
        """The example clip."""
        if not self.session.example:
            raise Http404("This search has no example clip.")
        response = files.send(request, self.session.example)
        del response["Content-Disposition"]
        return response


class ExportView(SearchAPI):
    @extend_schema(
        parameters=[OpenApiParameter("kind", str, "path", enum=list(EXPORTS))],
        responses={(200, "text/plain"): OpenApiTypes.STR, **REFUSALS},
    )
    def get(self, request: Request, token: str, kind: str) -> HttpResponseBase:
        """The regions marked as the target, as a label file. Suggestions are never among them."""
        session = self.session
        if session.participant or kind not in EXPORTS:
            raise Http404(f"A search of one's own is exported as one of: {', '.join(EXPORTS)}.")

        regions = [(r.onset, r.offset, session.label) for r in labelling.targets_of(session)]
        text = format_labels(regions, kind, duration=session.duration, recording=session.name)
        name = f"{Path(session.name).stem}-{session.label}{SUFFIXES[kind]}"
        return HttpResponse(
            text,
            content_type="text/plain; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )
