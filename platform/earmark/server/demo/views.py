"""The demo's front page, and the three doors that it offers."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from earmark.collect.models import Study
from earmark.deliverables import downloads
from earmark.jobs.queue import latest
from earmark.server.demo import USER
from earmark.server.demo.preparation import SIMULATED_PEOPLE, job_key


def front_page(request: HttpRequest) -> HttpResponse:
    return render(request, "demo/front.html")


def console(request: HttpRequest) -> HttpResponse:
    login(request, User.objects.get(username=USER))
    return redirect("console:home")


def report(request: HttpRequest, name: str) -> HttpResponseBase:
    study = get_object_or_404(Study, name=name, name__in=SIMULATED_PEOPLE)
    if stored := downloads.report_name(study, rehearsal=True):
        return downloads.send_report(request, stored)
    job = latest(job_key(name))
    page = render(request, "demo/waiting.html", {"job": job, "people": SIMULATED_PEOPLE[name]})
    if job and job.unfinished:
        page["Refresh"] = "1"
    return page


urlpatterns = [
    path("", front_page),
    path("demo/console/", console),
    path("demo/report/<slug:name>/", report),
]
