"""The list of studies, starting one, and managing one."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from earmark.accounts import users
from earmark.authoring import members, new_studies, schemas, study_jobs
from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, page, study_page
from earmark.console.pages.shared import to_tab
from earmark.deliverables import downloads
from earmark.deliverables.archive import unpacking
from earmark.http import fields

TEMPLATE_NOTES = {
    "seeing-sound": (
        "Marking sounds in short scenes",
        "People mark every sound in 10-second scenes. Compares a waveform, a spectrogram and no "
        "picture, over scenes of rising complexity.",
    ),
    "tagging": (
        "Naming the sounds in short clips",
        "People say which sounds a clip holds. Compares one yes-or-no question at a time with all "
        "the labels at once.",
    ),
    "anchoring": (
        "Correcting a model's labels",
        "People mark sounds with no, good or poor pre-labels. Shows how many planted errors "
        "survive, and the time saved.",
    ),
    "ratings": (
        "Rating how places sound",
        "People rate short scenes on three scales. Compares soft with loud sounds, and few with "
        "many, by a planned analysis.",
    ),
    "ised": (
        "Finding a sound in a long recording",
        "People find every instance of one sound in a 12-minute track, once with the machine's "
        "suggestions and once without.",
    ),
}


@page
@require_safe
def home(request: ConsoleRequest) -> HttpResponse:
    return render(request, "console/studies.html", {"studies": schemas.studies_of(request.user)})


@page
def new(request: ConsoleRequest) -> HttpResponse:
    templates = [(name, *notes) for name, notes in TEMPLATE_NOTES.items()]
    context: dict[str, object] = {"templates": templates, "start": templates[0][0]}
    if request.method == "POST":
        name, start = fields.text(request.POST, "name"), fields.text(request.POST, "start")
        try:
            if start == "files":
                study = new_studies.from_files(name, fields.uploaded(request), request.user)
            else:
                study = new_studies.from_template(name, start, request.user)
            return to_tab(study, "design")
        except EarmarkError as error:
            context |= {"error": str(error), "name": name, "start": start}
    return render(request, "console/new.html", context)


@page
def import_archive(request: ConsoleRequest) -> HttpResponse:
    users.require_administrator(request.user)
    if request.method == "POST":
        file = fields.uploaded(request)[0][1]
        unpacking.request(file, fields.text(request.POST, "name"), request.user)
        return redirect("console:import")
    recent = unpacking.imports().filter(created_at__gt=timezone.now() - timedelta(days=1))
    imports = [(job.arguments["shown"], study_jobs.status_of(job)) for job in recent[:10]]
    context = {"imports": imports, "busy": any(task and task.unfinished for _, task in imports)}
    return render(request, "console/import.html", context)


@study_page(owners=True)
@require_safe
def manage(request: ConsoleRequest, study: Study) -> HttpResponse:
    archives = [result for result in downloads.results_of(study, True) if result.kind == "archive"]
    context = {
        "members": members.members_of(study),
        "archives": archives,
        "busy": any(result.task and result.task.unfinished for result in archives),
    }
    return render(request, "console/manage.html", context)


@study_page(owners=True)
@require_POST
def share(request: ConsoleRequest, study: Study) -> HttpResponse:
    user = users.find_user(fields.text(request.POST, "username"))
    if role := fields.text(request.POST, "role"):
        members.grant(study, user, role)
        messages.success(request, f"{user} is now an {role} of this study.")
    else:
        members.revoke(study, user)
        messages.success(request, f"{user} no longer has a role in {study}.")
    keeps_tab = user != request.user or user.is_superuser or role == "owner"
    return to_tab(study, "manage") if keeps_tab else redirect("console:home")


@study_page(owners=True)
@require_POST
def copy(request: ConsoleRequest, study: Study) -> HttpResponse:
    made = new_studies.copy(study, fields.text(request.POST, "name"), request.user)
    messages.success(request, f"This is a copy of {study}, with none of its participants.")
    return to_tab(made, "design")


@study_page(owners=True)
@require_POST
def delete(request: ConsoleRequest, study: Study) -> HttpResponse:
    new_studies.delete(study)
    messages.success(request, f"{study} is deleted.")
    return redirect("console:home")
