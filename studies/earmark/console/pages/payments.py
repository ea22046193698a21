"""The Payments tab."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import confirm, render_while_syncing, to_tab
from earmark.http.api import validated
from earmark.recruit import budget, orders, overview, sending, sync
from earmark.recruit.services import recruiter_of

# The field that an order of each kind needs before it has a total.
NEEDS = {"rejection": "message", "extra": "amount"}


@study_page(owners=True, needs_stimuli=True)
@require_safe
def home(request: ConsoleRequest, study: Study) -> HttpResponse:
    group, find = request.GET.get("group", "all"), request.GET.get("find", "")
    terms = recruiter_of(study).terms
    # A panel's people are paid by hand, and the panel knows them by nothing else.
    asker = request.user.username if terms.service == "panel" else None
    view = overview.payments(study, group, find, request.GET.get("page", "1"), asker=asker)
    recruiting = overview.recruiting(study, with_places=False)
    context = {"view": view, "recruiting": recruiting, "terms": terms}
    return render_while_syncing(
        request, "recruiting/payments.html", context | {"group": group, "find": find}
    )


@study_page(owners=True, needs_stimuli=True)
def order(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        confirm(request, orders.confirm)
        sync.send_later(study)
        return to_tab(study, "payments")
    given = request.GET
    kind, people = given.get("kind", "reward"), given.getlist("people")
    fields = {name: given[name] for name in ("amount", "message", "category") if name in given}
    context: dict[str, Any] = {"back": "console:payments", "kind": kind, "people": people, **fields}
    context |= {"categories": orders.CATEGORIES, "terms": recruiter_of(study).terms}
    try:
        if "selected" in given and not people:
            raise EarmarkError("Nobody is selected. Go back, and tick the people you mean.")
        if kind in NEEDS and NEEDS[kind] not in given:
            return render(request, "recruiting/quote.html", context)
        asked = validated(orders.Order, {"kind": kind, "people": people, **fields})
        context["quote"] = orders.quote(study, asked)
    except EarmarkError as error:
        context["error"] = str(error)
    return render(request, "recruiting/quote.html", context)


@study_page(owners=True)
@require_POST
def change_budget(request: ConsoleRequest, study: Study) -> HttpResponse:
    cap, fee = (request.POST.get(name) or None for name in ("cap", "fee_percent"))
    budget.change(study, request.user.username, cap, fee)
    messages.success(request, "The budget is saved.")
    return to_tab(study, "payments")


@study_page(owners=True)
@require_POST
def resolve(request: ConsoleRequest, study: Study) -> HttpResponse:
    who, paid = request.POST.get("person", ""), request.POST.get("outcome") == "paid"
    messages.success(request, sending.resolve(study, who, paid, request.user.username))
    return to_tab(study, "payments")


@study_page(owners=True, needs_stimuli=True)
@require_safe
def log(request: ConsoleRequest, study: Study) -> HttpResponse:
    view = overview.log(study, request.GET.get("page", "1"))
    return render(request, "recruiting/log.html", {"view": view})
