"""The list of people, and one person's work."""

from typing import get_args

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from earmark.authoring.members import worker_id_asker
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import wants_rehearsal
from earmark.http import fields
from earmark.monitoring import review, timelines
from earmark.monitoring.roster import Roster, Status, built

PEOPLE_A_PAGE = 50
TRIALS_A_PAGE = 20
FLAGS = {
    "any": "Any flag",
    "speeding": "Speeding",
    "not_listening": "Not listening",
    "failed_check": "Failed check",
}
ORDERS = {"newest": "Newest first", "seconds": "Quickest first", "score": "Lowest score first"}


def _asker(request: ConsoleRequest) -> str | None:
    return worker_id_asker(request.user, request.is_owner, fields.is_on(request.GET, "worker_ids"))


@study_page(needs_stimuli=True)
@require_safe
def people(request: ConsoleRequest, study: Study) -> HttpResponse:
    asker = _asker(request)
    rehearsal, wanted = wants_rehearsal(request, study), fields.read(review.Filter, request.GET)
    roster = Roster(study, rehearsal)
    chosen = review.select(roster, wanted, request.is_owner)
    page = Paginator(chosen, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "rehearsal": rehearsal,
        "wanted": wanted,
        "page": page,
        "people": review.people_of(roster, list(page), asker),
        "everyone": roster.people.exists(),
        "behind": roster.behind,
        "cells": roster.study.design.cells(),
        "statuses": get_args(Status),
        "flags": FLAGS,
        "orders": ORDERS,
        "with_ids": bool(asker),
    }
    return render(request, "console/people.html", context)


@study_page()
@require_safe
def person(request: ConsoleRequest, study: Study, pseudonym: str) -> HttpResponse:
    work, frozen = review.work_of(study, pseudonym, _asker(request)), built(study)
    page = Paginator(work.trials, TRIALS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "work": work,
        "person": work.person,
        "page": page,
        "trials": [
            (t, timelines.timeline(frozen, t.stimulus, t.picture, t.truth, t.regions, t.prelabels))
            for t in page
        ],
        "can_exclude": work.person.status in ("completed", "active", "lapsed", "surplus"),
    }
    return render(request, "console/person.html", context)


@study_page(owners=True)
@require_POST
def exclude(request: ConsoleRequest, study: Study, pseudonym: str) -> HttpResponse:
    review.exclude(study, pseudonym, fields.text(request.POST, "reason"), request.user.username)
    messages.success(request, f"{pseudonym} is left out of the analysis, and holds no place.")
    return redirect("console:person", study.name, pseudonym)


@study_page(owners=True)
@require_POST
def reinstate(request: ConsoleRequest, study: Study, pseudonym: str) -> HttpResponse:
    if review.reinstate(study, pseudonym, request.user.username) == "surplus":
        messages.warning(request, f"Someone else has {pseudonym}'s place now, so they are surplus.")
    else:
        messages.success(request, f"{pseudonym} counts again.")
    return redirect("console:person", study.name, pseudonym)
