"""Reports, exports and archives."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from earmark.collect.models import Study, mode_of
from earmark.console.pages.access import ConsoleRequest, study_page
from earmark.console.pages.shared import to_tab, wants_rehearsal
from earmark.deliverables import downloads
from earmark.http import fields

FORMATS = {
    "full": "Tables, JAMS and audio",
    "csv": "Tables only (CSV)",
    "jams": "Tables and JAMS",
    "audacity": "Tables and Audacity labels",
    "raven": "Tables and Raven selections",
    "dcase": "Tables and DCASE lists",
}


@study_page(analysts_post=True, needs_stimuli=True)
def results(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        order = fields.read(downloads.ResultOrder, request.POST)
        downloads.request(study, order, request.user.username, request.is_owner)
        if order.kind == "archive":
            return to_tab(study, "manage")
        return to_tab(study, "results", rehearsal=int(order.rehearsal))
    rehearsal = wants_rehearsal(request, study)
    found = [r for r in downloads.results_of(study, request.is_owner) if r.rehearsal == rehearsal]
    context = {
        "rehearsal": rehearsal,
        "completed": downloads.count_completed(study, mode_of(rehearsal)),
        "reports": [result for result in found if result.kind == "report"],
        "exports": [(r, FORMATS[r.format]) for r in found if r.kind == "export"],
        "busy": any(result.task and result.task.unfinished for result in found),
        "formats": FORMATS,
    }
    return render(request, "console/results.html", context)


@study_page()
@require_safe
def read(request: ConsoleRequest, study: Study, number: int, part: str) -> HttpResponseBase:
    return downloads.send_part(request, downloads.find(study, number, request.is_owner), part)


@study_page()
@require_safe
def download(request: ConsoleRequest, study: Study, number: int) -> HttpResponseBase:
    deliverable = downloads.find(study, number, request.is_owner)
    return downloads.download(request, deliverable, fields.is_on(request.GET, "page"))
