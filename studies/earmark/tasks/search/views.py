"""The page of a search that is no part of a study."""

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from earmark.design.strings import default_strings
from earmark.http.api import Refusal
from earmark.tasks.search.schemas import EXPORTS
from earmark.tasks.search.sessions import session_of


@require_safe
@never_cache
def page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        session = session_of(token, request)
    except Refusal as refusal:
        if refusal.status == 401:
            return redirect_to_login(request.path)
        return render(request, "search/refused.html", {"detail": refusal}, status=refusal.status)
    if session.participant:
        raise Http404
    api = reverse("search-api", args=[token])
    config = {"api": api, "exports": EXPORTS, "strings": default_strings()}
    return render(request, "search/search.html", {"search": session, "config": config})
