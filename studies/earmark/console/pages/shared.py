"""What several of a study's pages do."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest
from earmark.design.recruitment import money
from earmark.http import fields
from earmark.recruit.quotes import Quote


def to_tab(study: Study, tab: str, **query: str | int) -> HttpResponse:
    return redirect(reverse(f"console:{tab}", args=[study.name], query=query))


def wants_rehearsal(request: HttpRequest, study: Study) -> bool:
    """Until a study opens, its rehearsal is all there is to see."""
    if "rehearsal" in request.GET:
        return fields.is_on(request.GET, "rehearsal")
    return not study.opened_at


def render_while_syncing(
    request: HttpRequest, template: str, context: dict[str, Any]
) -> HttpResponse:
    """A page that reloads for as long as a job is calling the recruiting service."""
    response = render(request, template, context)
    if context["recruiting"].syncing:
        response["Refresh"] = "2"
    return response


def confirm(request: ConsoleRequest, action: Callable[[Study, str, str], Quote]) -> None:
    """The second click of a double click is told so on the same page as the first."""
    try:
        quote = action(request.study, request.POST.get("confirmation", ""), request.user.username)
    except EarmarkError as error:
        messages.warning(request, str(error))
    else:
        total = money(quote.total, quote.currency)
        messages.success(request, f"Confirmed. {quote.summary}: {total} in all.")
