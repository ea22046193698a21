"""Editing a study, its uploads, and the stimuli that come of them."""

from dataclasses import asdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from earmark.authoring import building, drafts, schemas, study_jobs, uploads
from earmark.base import EarmarkError
from earmark.collect.models import Study
from earmark.console import forms
from earmark.console.access import ConsoleRequest, study_page
from earmark.console.pages.shared import to_tab, unbuilt
from earmark.design.study import STUDY_FILE
from earmark.monitoring import timelines
from earmark.monitoring.review import Region
from earmark.monitoring.roster import built

STIMULI_A_PAGE = 12
FILES_A_PAGE = 100


def _typed(request: ConsoleRequest) -> dict[str, str]:
    fields = (name for name in request.POST if name.startswith("text:"))
    return {name.removeprefix("text:"): str(request.POST[name]) for name in fields}


def _editor(request: ConsoleRequest, sheet: drafts.Sheet, error: str = "") -> HttpResponse:
    design = schemas.design_of(sheet)
    shown = request.GET.get("file") or next((p.file for p in design.problems), STUDY_FILE)
    context = {
        "design": design,
        "problems": [asdict(problem) for problem in design.problems],
        "base": drafts.Sheet(request.study).digest,
        "shown": shown if shown in design.texts else STUDY_FILE,
        "editable": request.is_owner and not design.frozen,
        "unpack": study_jobs.latest(request.study, "unpack"),
        "error": error,
    }
    return render(request, "console/design.html", context)


@study_page()
def design(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return _editor(request, drafts.Sheet(study))
    texts, action = _typed(request), request.POST.get("action")
    shown = forms.text(request.POST, "shown")
    try:
        if action == "add":
            shown = _new_text_name(forms.text(request.POST, "new").strip())
            texts.setdefault(shown, "")
        elif action == "remove" and shown != STUDY_FILE:
            texts.pop(shown, None)
        sheet = drafts.save(study, texts, forms.text(request.POST, "base"))
    except EarmarkError as error:
        if STUDY_FILE not in texts:
            raise
        again = " Saving again replaces theirs." if getattr(error, "code", "") == "stale" else ""
        return _editor(request, drafts.Sheet(study, texts), f"Not saved. {error}{again}")
    if action == "generate" and (not sheet.problems or study_jobs.is_busy(study, "unpack")):
        building.request(study)
        return to_tab(study, "stimuli/")
    if sheet.unbuilt and sheet.problems and action != "add":
        messages.warning(
            request, "Saved, but nothing can be generated until its faults are mended."
        )
        return to_tab(study, "design/")
    messages.success(request, "Saved.")
    return to_tab(study, f"design/?{urlencode({'file': shown})}")


def _new_text_name(name: str) -> str:
    if not uploads.is_text(name):
        raise EarmarkError("Name a new text as `debrief.md`, or a questionnaire as `mood.yaml`.")
    return name


@study_page(owners=True)
@require_POST
def check(request: ConsoleRequest, study: Study) -> HttpResponse:
    sheet = drafts.Sheet(study, drafts.clean_texts(_typed(request)))
    return JsonResponse({"problems": [asdict(problem) for problem in sheet.problems]})


@study_page(owners=True)
@require_POST
def generate(request: ConsoleRequest, study: Study) -> HttpResponse:
    building.request(study)
    return to_tab(study, "stimuli/")


@study_page(owners=True)
@require_POST
def discard(request: ConsoleRequest, study: Study) -> HttpResponse:
    drafts.discard(study)
    messages.success(request, "The texts are again those that the stimuli were made from.")
    return to_tab(study, "design/")


@study_page()
def files(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        uploads.add(study, forms.uploaded(request))
        return to_tab(study, "uploads/")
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
    path = forms.text(request.POST, "path")
    uploads.remove(study, path)
    messages.success(request, f"{path} is removed.")
    return to_tab(study, f"uploads/?{urlencode({'folder': path.rpartition('/')[0]})}")


@study_page()
@require_safe
def stimuli(request: ConsoleRequest, study: Study) -> HttpResponse:
    build = study_jobs.latest(study, "build")
    if study.state == Study.State.DRAFT or (build and build.unfinished):
        return unbuilt(request)
    frozen, chosen = built(study), request.GET.get("group", "")
    factors = frozen.design.stimulus_factors
    groups = {str(n): cell.levels for n, cell in enumerate(frozen.design.stimulus_cells())}
    rows = study.stimuli.order_by("id").values_list("key", "role", "columns")
    keys = [
        key
        for key, role, columns in rows
        if chosen in ("", role) or (chosen in groups and groups[chosen].items() <= columns.items())
    ]
    page = Paginator(keys, STIMULI_A_PAGE).get_page(request.GET.get("page"))
    cards = [
        {
            "stimulus": stimulus,
            "levels": {
                name: stimulus.columns[name] for name in factors if stimulus.columns.get(name)
            },
            "timeline": timelines.timeline(frozen, key, (Region(**e) for e in stimulus.events)),
        }
        for key in page
        for stimulus in [frozen.stimulus(key)]
    ]
    context = {
        "page": page,
        "cards": cards,
        "groups": groups if factors else {},
        "roles": [role for role, extras in study.about["extras"].items() if extras],
        "chosen": chosen,
        "build": build,
        "unbuilt": drafts.Sheet(study).unbuilt,
    }
    return render(request, "console/stimuli.html", context)


@study_page()
@require_safe
def media(request: ConsoleRequest, study: Study, key: str, picture: bool) -> HttpResponseBase:
    return timelines.send_media(request, study, key, picture)
