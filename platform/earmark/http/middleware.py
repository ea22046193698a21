"""The site's own middleware."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.csp import ContentSecurityPolicyMiddleware
from django.utils.deprecation import MiddlewareMixin

from earmark.http import limits
from earmark.http.api import Refusal, as_refusal, too_large


class ForPages(MiddlewareMixin):
    """Passes over the participant's API, which has no pages, cookies or logins."""

    def __call__(self, request: HttpRequest) -> Any:
        if request.path.startswith(settings.PARTICIPANT_PATHS):
            return self.get_response(request)
        return super().__call__(request)


class ContentPolicy(ForPages, ContentSecurityPolicyMiddleware):
    pass


class Sessions(ForPages, SessionMiddleware):
    pass


class Logins(ForPages, AuthenticationMiddleware):
    pass


class Messages(ForPages, MessageMiddleware):
    pass


class Guard:
    """Refuses what no view should have to read, and answers an outage with "try again"."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            _check(request)
        except Refusal as refusal:
            return _answer(request, refusal)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = as_refusal(error)
        return _answer(request, refusal) if refusal else None


def _check(request: HttpRequest) -> None:
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        raise Refusal("invalid", "An address cannot hold a NUL character.", 400)
    size = 0
    with suppress(ValueError):
        size = int(request.META.get("CONTENT_LENGTH") or 0)
    if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        # Django would write a stranger's upload to disk in order to look for a CSRF token.
        user = getattr(request, "user", None)
        has_token = request.path.startswith("/api/") and "HTTP_AUTHORIZATION" in request.META
        if request.path.startswith(settings.PARTICIPANT_PATHS) or not (
            has_token or (user and user.is_authenticated)
        ):
            raise too_large()
        if size > settings.MAX_UPLOAD_BYTES:
            raise too_large(settings.MAX_UPLOAD_BYTES)
    elif size > 0:
        limits.SENT_BYTES.spend(limits.client_of(request), size)


def _answer(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status, headers = refusal.status, refusal.headers
    if request.path.startswith("/api/"):
        return JsonResponse(refusal.body, status=status, headers=headers)
    return HttpResponse(str(refusal), "text/plain; charset=utf-8", status, headers=headers)
