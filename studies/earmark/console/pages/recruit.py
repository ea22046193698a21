"""The Recruit tab."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import confirm, render_while_syncing, to_tab
from earmark.http import fields
from earmark.recruit import links, listings, overview, sync
from earmark.recruit.services import recruiter_of


@study_page(owners=True, needs_stimuli=True)
@require_safe
def home(request: ConsoleRequest, study: Study) -> HttpResponse:
    view = overview.recruiting(study, fields.site_of(request))
    context: dict[str, Any] = {"recruiting": view, "terms": recruiter_of(study).terms}
    if view.service in ("link", "lab"):
        rows = links.rows(study, fields.site_of(request))
        personal = [row for row in rows if not row.station]
        context["stations"] = [row for row in rows if row.station]
        context["personal"] = Paginator(personal, 25).get_page(request.GET.get("page"))
        context["unused"] = sum(row.status == links.UNUSED for row in personal)
    return render_while_syncing(request, "recruiting/recruit.html", context)


@study_page(owners=True)
@require_POST
def make_links(request: ConsoleRequest, study: Study) -> HttpResponse:
    count = fields.whole_number(request.POST.get("count", ""), "The number of links")
    made = links.make(study, count, request.user.username, station="station" in request.POST)
    messages.success(request, f"Made {made[0]}{f' to {made[-1]}' if count > 1 else ''}.")
    return to_tab(study, "recruit")


@study_page(owners=True)
@require_POST
def revoke(request: ConsoleRequest, study: Study) -> HttpResponse:
    links.revoke(study, request.POST.get("link", ""), request.user.username)
    messages.success(request, "Nobody can begin with that link any more.")
    return to_tab(study, "recruit")


@study_page(owners=True, needs_stimuli=True)
@require_safe
def sheet(request: ConsoleRequest, study: Study) -> HttpResponse:
    cards = fields.read(links.Cards, request.GET)
    return HttpResponse(
        links.sheet(study, fields.site_of(request), request, cards.page, cards.size)
    )


@study_page(owners=True)
@require_POST
def draft(request: ConsoleRequest, study: Study) -> HttpResponse:
    listing = listings.create_draft(study, request.user.username)
    messages.success(request, f"The draft is on Prolific, with the id {listing}.")
    return to_tab(study, "recruit")


@study_page(owners=True, needs_stimuli=True)
def publish(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        confirm(request, listings.confirm)
        sync.in_background(study)
        return to_tab(study, "recruit")
    context: dict[str, Any] = {"back": "console:recruit"}
    try:
        typed = request.GET.get("places")
        places = fields.whole_number(typed, "The number of places") if typed else None
        context["quote"] = listings.quote(study, places)
    except EarmarkError as error:
        context["error"] = str(error)
    return render(request, "recruiting/quote.html", context)


@study_page(owners=True)
@require_POST
def sync_now(request: ConsoleRequest, study: Study) -> HttpResponse:
    sync.in_background(study)
    return to_tab(study, "payments" if "payments" in request.POST else "recruit")
