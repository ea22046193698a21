"""Reports, exports and archives."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from earmark.collect.models import Study
from earmark.console import forms
from earmark.console.access import ConsoleRequest, study_page
from earmark.console.pages.shared import to_tab, unbuilt, wants_rehearsal
from earmark.deliverables import downloads
from earmark.monitoring.roster import mode_of

FORMATS = {
    "full": "Tables, JAMS and audio",
    "csv": "Tables only (CSV)",
    "jams": "Tables and JAMS",
    "audacity": "Tables and Audacity labels",
    "raven": "Tables and Raven selections",
    "dcase": "Tables and DCASE lists",
}


@study_page(analysts_post=True)
def results(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        order = forms.read(downloads.Order, request.POST)
        downloads.request(study, order, request.user.username, request.is_owner)
        tab = "manage/" if order.kind == "archive" else f"results/?rehearsal={order.rehearsal:d}"
        return to_tab(study, tab)
    if study.state == Study.State.DRAFT:
        return unbuilt(request)
    rehearsal = wants_rehearsal(request, study)
    found = [r for r in downloads.results_of(study, request.is_owner) if r.rehearsal == rehearsal]
    context = {
        "rehearsal": rehearsal,
        "completed": downloads.cohort_of(study, mode_of(rehearsal))[0],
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
    product = downloads.find(study, number, request.is_owner)
    return downloads.download(request, product, forms.is_on(request.GET, "page"))
