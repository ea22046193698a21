"""The demo's front page, and the doors that it offers."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from earmark.collect.models import Study
from earmark.deliverables import downloads
from earmark.jobs.models import Job
from earmark.jobs.queue import latest
from earmark.recruit import entry
from earmark.server.demo import USER
from earmark.server.demo.preparation import EXAMPLES, creation_key, job_key


def front_page(request: HttpRequest) -> HttpResponse:
    return render(request, "demo/front.html", {"examples": EXAMPLES})


def console(request: HttpRequest) -> HttpResponse:
    login(request, User.objects.get(username=USER))
    return redirect("console:home")


def take_part(request: HttpRequest, name: str) -> HttpResponse:
    job = latest(creation_key(name))
    if job and job.state != Job.State.DONE:
        return _waiting(request, job, "study", "Its synthetic sounds are being made.")
    return entry.page(request, name)


def report(request: HttpRequest, name: str) -> HttpResponseBase:
    if name not in EXAMPLES:
        raise Http404
    study = Study.objects.filter(name=name).first()
    if stored := study and downloads.report_name(study, rehearsal=True):
        return downloads.send_report(request, stored)
    doing = f"{EXAMPLES[name].simulated_people} simulated participants are taking part."
    return _waiting(request, latest(job_key(name)), "report", doing)


def _waiting(request: HttpRequest, job: Job | None, thing: str, doing: str) -> HttpResponse:
    page = render(request, "demo/waiting.html", {"job": job, "thing": thing, "doing": doing})
    if job and job.unfinished:
        page["Refresh"] = "1"
    return page


urlpatterns = [
    path("", front_page),
    path("demo/console/", console),
    path("demo/report/<slug:name>/", report),
    *(path(f"s/{name}/", take_part, {"name": name}) for name in EXAMPLES),
]
