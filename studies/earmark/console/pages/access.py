"""Puts a page behind the login and a role in its study, and shows what it refuses."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme

from earmark.authoring import study_jobs
from earmark.authoring.members import study_for
from earmark.base import EarmarkError
from earmark.collect.models import Study

View = Callable[..., HttpResponseBase]


class ConsoleRequest(HttpRequest):
    user: User
    study: Study
    is_owner: bool


def page(view: View) -> View:
    """A page behind the login. What a form's action refuses is shown on the page it came from."""

    @wraps(view)
    def guarded(request: ConsoleRequest, **parts: Any) -> HttpResponseBase:
        try:
            response = view(request, **parts)
        except Http404 as error:
            response = problem(request, str(error) or "There is no such page.", 404)
        except EarmarkError as error:
            response = _refused(request, error)
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response

    return login_required(guarded)


def study_page(
    *, owners: bool = False, analysts_post: bool = False, needs_stimuli: bool = False
) -> Callable[[View], View]:
    """Turns the URL's `name` into `view(request, study, …)`. By default only owners may POST."""

    def decorate(view: View) -> View:
        @page
        @wraps(view)
        def guarded(request: ConsoleRequest, name: str, **parts: Any) -> HttpResponseBase:
            reads = request.method in ("GET", "HEAD", "OPTIONS")
            as_owner = owners or not (analysts_post or reads)
            request.study, request.is_owner = study_for(request.user, name, as_owner=as_owner)
            if needs_stimuli and reads and request.study.state == Study.State.DRAFT:
                return unbuilt(request)
            return view(request, request.study, **parts)

        return guarded

    return decorate


def unbuilt(request: ConsoleRequest) -> HttpResponse:
    build = study_jobs.latest(request.study, "build")
    return render(request, "console/unbuilt.html", {"build": build})


def _refused(request: HttpRequest, error: EarmarkError) -> HttpResponse:
    status, back = getattr(error, "status", 400), request.headers.get("Referer", "")
    is_form = request.method == "POST" and "X-CSRFToken" not in request.headers
    if is_form and status != 403 and url_has_allowed_host_and_scheme(back, request.get_host()):
        messages.error(request, str(error))
        return redirect(back)
    return problem(request, str(error), status)


def problem(request: HttpRequest, detail: str, status: int) -> HttpResponse:
    return render(request, "console/problem.html", {"detail": detail}, status=status)
