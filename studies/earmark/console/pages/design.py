"""Editing a study's texts and uploads."""

from dataclasses import asdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import OperationalError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from earmark.authoring import building, drafts, schemas, study_jobs, uploads
from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import to_tab
from earmark.design.study import STUDY_FILE
from earmark.http import fields
from earmark.http.api import as_refusal

FILES_A_PAGE = 100


def _typed(request: ConsoleRequest) -> dict[str, str]:
    names = (name for name in request.POST if name.startswith("text:"))
    return {name.removeprefix("text:"): str(request.POST[name]) for name in names}


def _editor(
    request: ConsoleRequest, current: drafts.StudyTexts, error: str = "", base: str = ""
) -> HttpResponse:
    design = schemas.design_of(current)
    shown = request.GET.get("file") or next((p.file for p in design.problems), STUDY_FILE)
    context = {
        "design": design,
        "problems": [asdict(problem) for problem in design.problems],
        "base": base or drafts.StudyTexts(request.study).digest,
        "shown": shown if shown in design.texts else STUDY_FILE,
        "editable": request.is_owner and not design.frozen,
        "unpack": study_jobs.latest(request.study, "unpack"),
        "error": error,
    }
    return render(request, "console/design.html", context)


@study_page()
def design(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return _editor(request, drafts.StudyTexts(study))
    texts, action = _typed(request), request.POST.get("action")
    shown, base = fields.text(request.POST, "shown"), fields.text(request.POST, "base")
    try:
        if action == "add":
            shown = _new_text_name(fields.text(request.POST, "new").strip())
            texts.setdefault(shown, "")
        elif action == "remove" and shown != STUDY_FILE:
            texts.pop(shown, None)
        current = drafts.save(study, texts, base)
    except (EarmarkError, OperationalError) as error:
        if STUDY_FILE not in texts:
            raise
        reason = f"Not saved. {as_refusal(error) or error}"
        if getattr(error, "code", "") == "stale":
            reason, base = f"{reason} Saving again replaces theirs.", ""
        return _editor(request, drafts.StudyTexts(study, texts), reason, base)
    if action == "generate" and (not current.problems or study_jobs.is_busy(study, "unpack")):
        building.request(study)
        return to_tab(study, "stimuli")
    if current.problems and action != "add":
        messages.warning(
            request, "Saved, but nothing can be generated until its faults are mended."
        )
        return to_tab(study, "design")
    messages.success(request, "Saved.")
    return to_tab(study, "design", file=shown)


def _new_text_name(name: str) -> str:
    if not uploads.is_text(name):
        raise EarmarkError("Name a new text as `debrief.md`, or a questionnaire as `mood.yaml`.")
    return name


@study_page(owners=True)
@require_POST
def check(request: ConsoleRequest, study: Study) -> HttpResponse:
    current = drafts.StudyTexts(study, drafts.clean_texts(_typed(request)))
    return JsonResponse({"problems": [asdict(problem) for problem in current.problems]})


@study_page(owners=True)
@require_POST
def generate(request: ConsoleRequest, study: Study) -> HttpResponse:
    building.request(study)
    return to_tab(study, "stimuli")


@study_page(owners=True)
@require_POST
def discard(request: ConsoleRequest, study: Study) -> HttpResponse:
    drafts.discard(study)
    messages.success(request, "The texts are again those that the stimuli were made from.")
    return to_tab(study, "design")


@study_page()
def files(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        uploads.add(study, fields.uploaded(request))
        return to_tab(study, "uploads")
    folder = request.GET.get("folder", "").strip("/")
    entries = Paginator(uploads.listing(study, folder), FILES_A_PAGE)
    context = {
        "folder": folder,
        "parent": folder.rpartition("/")[0],
        "page": entries.get_page(request.GET.get("page")),
        "unpack": study_jobs.latest(study, "unpack"),
        "editable": request.is_owner and not study.opened_at,
    }
    return render(request, "console/uploads.html", context)


@study_page(owners=True)
@require_POST
def remove_file(request: ConsoleRequest, study: Study) -> HttpResponse:
    path = fields.text(request.POST, "path")
    uploads.remove(study, path)
    messages.success(request, f"{path} is removed.")
    return to_tab(study, "uploads", folder=path.rpartition("/")[0])
