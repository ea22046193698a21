"""A study's link: the page, and joining from it."""

import secrets
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request

from earmark.collect import admission
from earmark.collect.api import REFUSALS, AnonymousAPI, State
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Study
from earmark.collect.state import state_of, token_of
from earmark.design import StudyFile
from earmark.design.strings import default_strings
from earmark.http import limits
from earmark.http.api import Body, ErrorBody, validated
from earmark.http.rest import json_response
from earmark.recruit import arrivals
from earmark.recruit.services.lab import STATION


def _built(name: str) -> Frozen:
    for state, revision in Study.objects.filter(name=name).values_list("state", "revision"):
        if state != Study.State.DRAFT:
            return frozen_revision(revision)
    raise Http404("There is no study at this link.")


@require_safe
@xframe_options_exempt
def page(request: HttpRequest, name: str) -> HttpResponse:
    design = _built(name).design
    if STATION in request.GET and not request.GET.get("visit", "").isdecimal():
        return _station(request, design)
    config = {
        "title": design.title or design.name,
        "language": design.language,
        "join": f"/api/join/{name}/",
        "strings": default_strings() | design.strings,
    }
    return render(request, "recruit/study.html", {"config": config})


def _station(request: HttpRequest, design: StudyFile) -> HttpResponse:
    """A browser keeps a key for each query string, so a new `visit` is a new person."""
    query = {STATION: request.GET[STATION]}
    if "visit" in request.GET:
        response: HttpResponse = redirect(f"{request.path}?{urlencode(query | _new_visit())}")
    else:
        start = f"?{urlencode(query | {'visit': 'new'})}"
        words = default_strings() | design.strings
        context = {"design": design, "start": start, "words": words}
        response = render(request, "recruit/station.html", context)
    add_never_cache_headers(response)
    return response


def _new_visit() -> dict[str, str]:
    return {"visit": str(secrets.randbits(48))}


class Join(Body):
    key: str = Field(min_length=32, max_length=128)
    params: dict[str, str] = Field({}, max_length=50)


class Joined(BaseModel):
    token: str
    state: State


class JoinView(AnonymousAPI):
    @extend_schema(request=Join, responses={200: Joined, 404: ErrorBody, **REFUSALS})
    def post(self, request: Request, name: str) -> HttpResponse:
        """Join a study. The same `key` always leads to the same person."""
        study, given = _built(name), validated(Join, request.data)
        visit = admission.returning(study, given.key)
        if not visit:
            if not admission.is_simulated(study, given.params):
                limits.ARRIVALS.spend(limits.client_of(request))
            visit = arrivals.admit(study, given.key, given.params)
        return json_response({"token": token_of(visit), "state": state_of(visit)})
