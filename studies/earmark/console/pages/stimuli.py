"""The stimuli, to see and hear."""

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from earmark.authoring import drafts, study_jobs
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page, unbuilt
from earmark.monitoring import pictures, stimulus_cards, timelines
from earmark.monitoring.roster import built

STIMULI_A_PAGE = 12


@study_page()
@require_safe
def listing(request: ConsoleRequest, study: Study) -> HttpResponse:
    build = study_jobs.latest(study, "build")
    if study.state == Study.State.DRAFT or (build and build.unfinished):
        return unbuilt(request)
    frozen, chosen = built(study), request.GET.get("group", "")
    keys = stimulus_cards.keys_in(study, chosen)
    page = Paginator(keys, STIMULI_A_PAGE).get_page(request.GET.get("page"))
    drawings, asked = pictures.drawings_of(frozen), request.GET.get("picture")
    shown = asked if asked in drawings else pictures.usual_drawing(frozen)
    context = {
        "page": page,
        "cards": [stimulus_cards.card(frozen, key, shown) for key in page],
        "drawings": drawings.values() if len(drawings) > 1 else (),
        "shown": shown,
        "groups": stimulus_cards.cells_of(frozen) if frozen.design.stimulus_factors else {},
        "roles": [role for role, extras in study.about["extras"].items() if extras],
        "chosen": chosen,
        "build": build,
        "unbuilt": drafts.StudyTexts(study).unbuilt,
    }
    return render(request, "console/stimuli.html", context)


@study_page()
@require_safe
def audio(request: ConsoleRequest, study: Study, key: str) -> HttpResponseBase:
    return timelines.send_audio(request, study, key)


@study_page()
@require_safe
def picture(request: ConsoleRequest, study: Study, key: str) -> HttpResponseBase:
    return pictures.send_picture(request, built(study), key, request.GET.get("name", ""))
