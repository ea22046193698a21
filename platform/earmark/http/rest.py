"""Gives Django REST framework the conventions of `api`. Commands need not load it."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import HttpResponse
from pydantic_core import to_json
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.response import Response
lazy from rest_framework.views import exception_handler

from earmark.base import EarmarkError
from earmark.http.api import as_refusal, read_json

NO_STORE = {"Cache-Control": "no-store"}


class BoundedJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return read_json(stream.read())


def json_response(body: object) -> HttpResponse:
    """For plain lists and dicts. It is quicker than DRF's `Response`, and is never cached."""
    return HttpResponse(to_json(body), "application/json", headers=NO_STORE)


class AnyAccept(DefaultContentNegotiation):
    """Ignores `Accept`: an audio element accepts only audio, and must still hear of a refusal."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if refusal := as_refusal(error):
        return Response(refusal.body, refusal.status, headers=refusal.headers | NO_STORE)
    if isinstance(error, EarmarkError):
        return Response({"code": "invalid", "detail": str(error)}, 400, headers=NO_STORE)
    if response := exception_handler(error, context):
        code = getattr(error, "default_code", "not_found" if response.status_code == 404 else "")
        detail = response.data.get("detail") if isinstance(response.data, dict) else None
        response.data = {"code": code or "refused", "detail": str(detail or response.data)}
        response["Cache-Control"] = "no-store"
    return response
