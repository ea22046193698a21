"""The stimuli, to see and hear."""

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from earmark.authoring import drafts, study_jobs
from earmark.collect.models import Study
from earmark.console.pages.access import ConsoleRequest, study_page, unbuilt
from earmark.monitoring import timelines
from earmark.monitoring.review import Region
from earmark.monitoring.roster import built

STIMULI_A_PAGE = 12


@study_page()
@require_safe
def listing(request: ConsoleRequest, study: Study) -> HttpResponse:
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
        "unbuilt": drafts.StudyTexts(study).unbuilt,
    }
    return render(request, "console/stimuli.html", context)


@study_page()
@require_safe
def media(request: ConsoleRequest, study: Study, key: str, picture: bool) -> HttpResponseBase:
    return timelines.send_media(request, study, key, picture)
