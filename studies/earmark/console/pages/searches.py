"""Uploading a recording to search."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from earmark.console import searches
from earmark.console.access import ConsoleRequest, page
from earmark.tasks.search import sessions

SEARCHES_A_PAGE = 20


@page
def listing(request: ConsoleRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect(searches.start(request, request.user).url)
    pages = Paginator(sessions.searches_of(request.user), SEARCHES_A_PAGE)
    shown = pages.get_page(request.GET.get("page"))
    context = {"page": shown, "searches": [searches.describe(session) for session in shown]}
    return render(request, "console/searches.html", context)


@page
@require_POST
def delete(request: ConsoleRequest, search: UUID) -> HttpResponse:
    searches.delete(request.user, search)
    messages.success(request, "The search and its recording are deleted.")
    return redirect("/console/search/")
