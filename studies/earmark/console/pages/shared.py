from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from earmark.authoring import study_jobs
from earmark.collect.models import Study
from earmark.console import forms
from earmark.console.access import ConsoleRequest


def absolute(request: HttpRequest, path: str) -> str:
    if settings.PUBLIC_URL and path.startswith("/"):
        return settings.PUBLIC_URL + path
    return request.build_absolute_uri(path) if path else ""


def to_tab(study: Study, path: str = "") -> HttpResponse:
    return redirect(f"/console/studies/{study.name}/{path}")


def wants_rehearsal(request: HttpRequest, study: Study) -> bool:
    """Until a study opens, its rehearsal is all there is to see."""
    if "rehearsal" in request.GET:
        return forms.is_on(request.GET, "rehearsal")
    return not study.opened_at


def unbuilt(request: ConsoleRequest) -> HttpResponse:
    return render(
        request, "console/unbuilt.html", {"build": study_jobs.latest(request.study, "build")}
    )
