"""A shorter way in for the participant's API, which has no pages, cookies or sessions."""

from functools import lru_cache
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import DEFAULT_DB_ALIAS, connections
from django.http import HttpRequest
from django.urls import ResolverMatch, resolve

_route = lru_cache(maxsize=1024)(resolve)


class ParticipantHandler(WSGIHandler):
    """Django's handler with little middleware, and with none of its signals or thread state."""

    def load_middleware(self, is_async: bool = False) -> None:
        usual, settings.MIDDLEWARE = settings.MIDDLEWARE, settings.PARTICIPANT_MIDDLEWARE
        try:
            super().load_middleware(is_async)
        finally:
            settings.MIDDLEWARE = usual

    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        return _route(request.path_info)

    def make_view_atomic(self, view: Any) -> Any:
        return view

    def __call__(self, environ: Any, start_response: Any) -> Any:
        connections[DEFAULT_DB_ALIAS].close_if_unusable_or_obsolete()
        response = self._middleware_chain(WSGIRequest(environ))  # type: ignore[attr-defined]
        start_response(f"{response.status_code} {response.reason_phrase}", [*response.items()])
        return response if response.streaming else [response.content]
