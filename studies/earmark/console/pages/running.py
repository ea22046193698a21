"""Rehearsing, launching and watching a study."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from earmark.authoring import launching, rehearsals, schemas, study_jobs
from earmark.collect.models import Mode, Study
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import to_tab, wants_rehearsal
from earmark.http import fields
from earmark.monitoring import progress
from earmark.monitoring.roster import COMPLETED, Roster, built
lazy from earmark.design.preregistration import preregistration

USUAL_SIMULATED_A_CELL = 4


@study_page(needs_stimuli=True)
@require_safe
def overview(request: ConsoleRequest, study: Study) -> HttpResponse:
    rehearsal = wants_rehearsal(request, study)
    standing = progress.standing_of(Roster(study, rehearsal))
    context = {
        "rehearsal": rehearsal,
        "standing": standing,
        "factors": list(standing.cells[0].levels),
        "link": fields.absolute(request, schemas.detail_of(study).link),
    }
    return render(request, "console/overview.html", context)


@study_page(owners=True, needs_stimuli=True)
def rehearse(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        percent = request.POST.get("dropout_percent", "") or "0"
        wanted = fields.read(rehearsals.Simulation, request.POST, dropout=f"{percent}e-2")
        rehearsals.request(study, wanted)
        return to_tab(study, "rehearse")
    design, people = built(study).design, study.participants.filter(mode=Mode.REHEARSAL)
    cells = design.cells()
    context = {
        "cells": cells,
        "factors": list(design.between),
        "link": fields.absolute(request, rehearsals.rehearsal_path(study)),
        "job": study_jobs.latest(study, "rehearse"),
        "arrived": people.count(),
        "completed": people.filter(COMPLETED).count(),
        "simulated": people.filter(simulated=True).count(),
        "usual": min(design.places, max(20, USUAL_SIMULATED_A_CELL * len(cells))),
    }
    return render(request, "console/rehearse.html", context)


@study_page(owners=True)
@require_safe
def preview(request: ConsoleRequest, study: Study, cell: int) -> HttpResponse:
    return redirect(rehearsals.preview_path(study, cell))


@study_page(owners=True)
@require_POST
def clear_rehearsal(request: ConsoleRequest, study: Study) -> HttpResponse:
    rehearsals.clear(study)
    messages.success(request, "The rehearsal is empty.")
    return to_tab(study, "rehearse")


@study_page(owners=True, needs_stimuli=True)
def launch(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        state = fields.read(launching.Move, request.POST).state
        at_service = launching.move(study, state, request.user.username)
        messages.success(request, f"The study is {state}. {at_service}".strip())
        return to_tab(study, "overview")
    items = launching.checklist(study)
    context = {
        "has_plan": bool(built(study).design.analysis),
        "items": items,
        "blocked": any(item.level == "problem" for item in items),
        "warnings": sum(item.level == "warning" for item in items),
    }
    return render(request, "console/launch.html", context)


@study_page(owners=True, needs_stimuli=True)
@require_safe
def download_preregistration(request: ConsoleRequest, study: Study) -> HttpResponse:
    saved_as = {"Content-Disposition": f'attachment; filename="{study.name}-preregistration.md"'}
    text = preregistration(built(study).design)
    return HttpResponse(text, "text/markdown; charset=utf-8", headers=saved_as)
