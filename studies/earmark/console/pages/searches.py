"""Uploading a recording to search, and sharing it."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from earmark.console.pages.access import ConsoleRequest, page
from earmark.http import fields
from earmark.tasks.search import owned, sessions

SEARCHES_A_PAGE = 20


@page
def listing(request: ConsoleRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect(owned.start(request.user, request).url)
    pages = Paginator(owned.searches_of(request.user), SEARCHES_A_PAGE)
    shown = pages.get_page(request.GET.get("page"))
    searches = [(owned.describe(s), fields.absolute(request, s.shared_url)) for s in shown]
    return render(request, "console/searches.html", {"page": shown, "searches": searches})


@page
@require_POST
def share(request: ConsoleRequest, search: UUID) -> HttpResponse:
    shared = fields.is_on(request.POST, "shared")
    owned.share(owned.find(request.user, search), shared)
    if not shared:
        messages.success(request, "That link no longer works. The search is yours alone again.")
    return redirect(reverse("console:searches", query=request.GET))


@page
@require_POST
def delete(request: ConsoleRequest, search: UUID) -> HttpResponse:
    sessions.delete_search(owned.find(request.user, search))
    messages.success(request, "The search and its recording are deleted.")
    return redirect("console:searches")
