"""The Recruit tab."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console import forms
from earmark.console.access import ConsoleRequest
from earmark.console.recruiting.shared import (
    Cards,
    confirm,
    owner_page,
    site_of,
    watching,
    whole_number,
)
from earmark.recruit import links, listings, overview, sync
from earmark.recruit.services import recruiter_of


@owner_page("GET")
def home(request: ConsoleRequest, study: Study) -> HttpResponse:
    view = overview.recruiting(study, site_of(request))
    context: dict[str, Any] = {"recruiting": view, "terms": recruiter_of(study).terms}
    if view.service in ("link", "lab"):
        rows = links.rows(study, site_of(request))
        personal = [row for row in rows if not row.station]
        context["stations"] = [row for row in rows if row.station]
        context["personal"] = Paginator(personal, 25).get_page(request.GET.get("page"))
        context["unused"] = sum(row.status == links.UNUSED for row in personal)
    return watching(request, "recruiting/recruit.html", context)


@owner_page("POST")
def make_links(request: ConsoleRequest, study: Study) -> HttpResponse:
    count = whole_number(request.POST.get("count", ""), "The number of links")
    made = links.make(study, count, request.user.username, station="station" in request.POST)
    messages.success(request, f"Made {made[0]}{f' to {made[-1]}' if count > 1 else ''}.")
    return redirect("recruiting", study.name)


@owner_page("POST")
def revoke(request: ConsoleRequest, study: Study) -> HttpResponse:
    links.revoke(study, request.POST.get("link", ""), request.user.username)
    messages.success(request, "Nobody can begin with that link any more.")
    return redirect("recruiting", study.name)


@owner_page("GET")
def sheet(request: ConsoleRequest, study: Study) -> HttpResponse:
    nonce = str(request.csp_nonce)  # type: ignore[attr-defined]
    cards = forms.read(Cards, request.GET)
    return HttpResponse(links.sheet(study, site_of(request), nonce, cards.page, cards.size))


@owner_page("POST")
def draft(request: ConsoleRequest, study: Study) -> HttpResponse:
    listing = listings.create_draft(study, request.user.username)
    messages.success(request, f"The draft is on Prolific, with the id {listing}.")
    return redirect("recruiting", study.name)


@owner_page("GET", "POST")
def publish(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        confirm(request, listings.confirm)
        sync.in_background(study)
        return redirect("recruiting", study.name)
    context: dict[str, Any] = {"back": "recruiting"}
    try:
        typed = request.GET.get("places")
        places = whole_number(typed, "The number of places") if typed else None
        context["quote"] = listings.quote(study, places)
    except EarmarkError as error:
        context["error"] = str(error)
    return render(request, "recruiting/quote.html", context)


@owner_page("POST")
def sync_now(request: ConsoleRequest, study: Study) -> HttpResponse:
    sync.in_background(study)
    return redirect("payments" if "payments" in request.POST else "recruiting", study.name)
