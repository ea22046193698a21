"""Gives Django REST framework the conventions of `api`. Commands need not load it."""

from collections.abc import Mapping
from typing import IO, Any

from pydantic_core import to_json
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from earmark.base import EarmarkError
from earmark.http.api import as_refusal, read_json


class BoundedJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return read_json(stream.read())


class QuickJSONRenderer(JSONRenderer):
    """For plain lists and dicts, which it writes in a fifth of the time."""

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else to_json(data)


class AnyAccept(DefaultContentNegotiation):
    """Ignores `Accept`: an audio element accepts only audio, and must still hear of a refusal."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import this module through the settings.
    from rest_framework.views import exception_handler

    if refusal := as_refusal(error):
        return Response(refusal.body, refusal.status, headers=refusal.headers)
    if isinstance(error, EarmarkError):
        return Response({"code": "invalid", "detail": str(error)}, 400)
    if response := exception_handler(error, context):
        code = getattr(error, "default_code", "not_found" if response.status_code == 404 else "")
        detail = response.data.get("detail") if isinstance(response.data, dict) else None
        response.data = {"code": code or "refused", "detail": str(detail or response.data)}
    return response
