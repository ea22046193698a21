"""What the recruiting and payment pages both do."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import render
from pydantic import BaseModel, Field

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.access import ConsoleRequest, View, study_page
from earmark.console.pages.shared import unbuilt
from earmark.recruit import links
from earmark.recruit.quotes import Quote


def owner_page(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @study_page(owners=True)
        @wraps(view)
        def guarded(request: ConsoleRequest, study: Study) -> HttpResponseBase:
            if request.method not in methods:
                return HttpResponseNotAllowed(methods)
            if study.state == Study.State.DRAFT and request.method == "GET":
                return unbuilt(request)
            return view(request, study)

        return guarded

    return decorate


class Cards(BaseModel):
    page: int = Field(1, ge=1)
    size: int = Field(links.MAX_AT_ONCE, ge=1, le=links.MAX_AT_ONCE, description="Cards a page.")


def site_of(request: HttpRequest) -> str:
    return request.build_absolute_uri("/").removesuffix("/")


def whole_number(text: str, what: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 10):
        raise EarmarkError(f"{what} must be a whole number, not '{text[:30]}'.")
    return int(text)


def watching(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """A page that reloads for as long as a job is calling the service."""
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
        total = f"{quote.total:,.2f} {quote.currency}"
        messages.success(request, f"Confirmed. {quote.summary}: {total} in all.")
