"""The page of a search that is no part of a study."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from earmark.design.strings import default_strings
from earmark.tasks.search.api import EXPORTS
from earmark.tasks.search.sessions import session_of


@require_safe
def page(request: HttpRequest, token: str) -> HttpResponse:
    session = session_of(token)
    if session.participant:
        raise Http404
    config = {"api": session.api, "exports": EXPORTS, "strings": default_strings()}
    return render(request, "finder/search.html", {"search": session, "config": config})
