"""A study's link: the page, and joining from it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from earmark.collect import admission
from earmark.collect.api import REFUSALS, State
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import Study
from earmark.collect.state import state_of, token_of
from earmark.design.strings import default_strings
from earmark.web.api import Body, ErrorBody, validated


def _built(name: str) -> Frozen:
    built = Study.objects.exclude(state=Study.State.DRAFT).filter(name=name)
    if revision := built.values_list("revision", flat=True).first():
        return frozen_revision(revision)
    raise Http404("There is no study at this link.")


@require_safe
@xframe_options_exempt
def page(request: HttpRequest, name: str) -> HttpResponse:
    design = _built(name).design
    config = {
        "title": design.title or design.name,
        "language": design.language,
        "join": f"/api/join/{name}/",
        "strings": default_strings() | design.strings,
    }
    return render(request, "recruit/study.html", {"config": config})


class Join(Body):
    key: str = Field(min_length=32, max_length=128)
    params: dict[str, str] = Field({}, max_length=50)


class Joined(BaseModel):
    token: str
    state: State


class JoinView(APIView):
    permission_classes = []

    @extend_schema(
        tags=["participant"], request=Join, responses={200: Joined, 404: ErrorBody, **REFUSALS}
    )
    def post(self, request: Request, name: str) -> Response:
        """Join a study. The same `key` always leads to the same person."""
        study, given = _built(name), validated(Join, request.data)
        visit = admission.returning(study, given.key)
        if not visit:
            signed = given.params.get(admission.PASS)
            arrival = admission.read_pass(study, signed) if signed else admission.Arrival()
            visit = admission.admit(study, given.key, arrival)
        return Response({"token": token_of(visit), "state": state_of(visit)})
