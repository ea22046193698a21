"""Rehearsing and monitoring a study, its people, and its results."""

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from earmark.authoring import rehearsals, study_jobs
from earmark.authoring.members import worker_id_asker
from earmark.console.api.base import StudyAPIView
from earmark.console.api.shared import BYTES, REHEARSAL, WORKER_IDS, documented, query_of, reply
from earmark.deliverables import downloads
from earmark.http import fields
from earmark.http.api import Body, validated
from earmark.monitoring import progress, review
from earmark.monitoring.roster import Person, Roster, built


class Preview(BaseModel):
    cell: dict[str, str]
    link: str


class Rehearsal(BaseModel):
    link: str = Field(description="Leads a person into the rehearsal, for 30 days.")
    previews: list[Preview]
    simulation: study_jobs.JobStatus | None


class RehearsalView(StudyAPIView):
    analysts_may = ()

    @documented("get_rehearsal", Rehearsal)
    def get(self, request: Request, name: str, status: int = 200) -> Response:
        """Links to the rehearsal and to a preview of each cell."""
        previews = [
            Preview(
                cell=cell,
                link=fields.absolute(request, rehearsals.preview_path(self.study, number)),
            )
            for number, cell in enumerate(built(self.study).design.cells())
        ]
        link = fields.absolute(request, rehearsals.rehearsal_path(self.study))
        simulation = study_jobs.latest(self.study, "rehearse")
        return reply(Rehearsal(link=link, previews=previews, simulation=simulation), status)

    @documented("simulate", Rehearsal, rehearsals.Simulation, 202)
    def post(self, request: Request, name: str) -> Response:
        """Send simulated people through the rehearsal."""
        rehearsals.request(self.study, validated(rehearsals.Simulation, request.data))
        return self.get(request, name, 202)

    @documented("clear_rehearsal", None, status=204)
    def delete(self, request: Request, name: str) -> Response:
        """Erase the rehearsal's data and free its places."""
        rehearsals.clear(self.study)
        return Response(status=204)


def _roster(view: StudyAPIView) -> Roster:
    return Roster(view.study, fields.is_on(view.request.GET, "rehearsal"), most=None)


def _asker(view: StudyAPIView) -> str | None:
    return worker_id_asker(view.user, view.is_owner, fields.is_on(view.request.GET, "worker_ids"))


class ProgressView(StudyAPIView):
    @documented("get_progress", progress.StudyProgress, query=[REHEARSAL])
    def get(self, request: Request, name: str) -> Response:
        """Cells, the funnel, median time and quality."""
        return reply(progress.standing_of(_roster(self)))


class Slice(BaseModel):
    offset: int = Field(0, ge=0)
    limit: int = Field(1000, ge=1, le=10_000)


class People(BaseModel):
    count: int = Field(description="How many match, before `offset` and `limit`.")
    people: list[Person]


class PeopleView(StudyAPIView):
    @documented(
        "list_people",
        People,
        query=[REHEARSAL, WORKER_IDS, *query_of(review.Filter), *query_of(Slice)],
    )
    def get(self, request: Request, name: str) -> Response:
        asker, part = _asker(self), fields.read(Slice, request.GET)
        wanted = fields.read(review.Filter, request.GET)
        roster = _roster(self)
        chosen = review.select(roster, wanted, self.is_owner)
        shown = review.people_of(roster, chosen[part.offset : part.offset + part.limit], asker)
        return reply(People(count=len(chosen), people=shown))


class PersonView(StudyAPIView):
    @documented("get_work", review.PersonRecord, query=[WORKER_IDS])
    def get(self, request: Request, name: str, pseudonym: str) -> Response:
        """A person's trials beside the truth, with their flags and answers."""
        return reply(review.work_of(self.study, pseudonym, _asker(self)))


class Exclusion(Body):
    reason: str


class ExclusionView(StudyAPIView):
    @documented("exclude", Person, Exclusion)
    def put(self, request: Request, name: str, pseudonym: str) -> Response:
        """Leave a person out of the analysis, and reopen their place."""
        reason = validated(Exclusion, request.data).reason
        review.exclude(self.study, pseudonym, reason, self.user.username)
        return reply(review.work_of(self.study, pseudonym).person)

    @documented("reinstate", Person)
    def delete(self, request: Request, name: str, pseudonym: str) -> Response:
        """Undo an exclusion. If the place has been taken since, the person is surplus."""
        review.reinstate(self.study, pseudonym, self.user.username)
        return reply(review.work_of(self.study, pseudonym).person)


class Results(BaseModel):
    results: list[downloads.Result]


class ResultsView(StudyAPIView):
    analysts_may = (*StudyAPIView.analysts_may, "POST")

    @documented("list_results", Results)
    def get(self, request: Request, name: str) -> Response:
        """The latest report, export and archive of each kind."""
        return reply(Results(results=downloads.results_of(self.study, self.is_owner)))

    @documented("order_result", downloads.Result, downloads.ResultOrder, 202)
    def post(self, request: Request, name: str) -> Response:
        """Build a report, an export or an archive. Ask for it by `id` until it is `ready`."""
        order = validated(downloads.ResultOrder, request.data)
        deliverable = downloads.request(self.study, order, self.user.username, self.is_owner)
        return reply(downloads.describe(deliverable), 202)


class ResultView(StudyAPIView):
    @documented("get_result", downloads.Result)
    def get(self, request: Request, name: str, number: int) -> Response:
        return reply(downloads.describe(downloads.find(self.study, number, self.is_owner)))


class DownloadView(StudyAPIView):
    @documented(
        "download_result",
        BYTES,
        query=[OpenApiParameter("page", bool, description="Only a report's report.html.")],
    )
    def get(self, request: Request, name: str, number: int) -> HttpResponseBase:
        """A zip file."""
        deliverable = downloads.find(self.study, number, self.is_owner)
        return downloads.download(request, deliverable, fields.is_on(request.GET, "page"))
