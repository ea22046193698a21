"""Studies: starting, designing, launching and sharing them."""

from typing import Literal

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from earmark.accounts import users
from earmark.authoring import (
    building,
    drafts,
    launching,
    members,
    new_studies,
    schemas,
    study_jobs,
    uploads,
)
from earmark.base import EarmarkError
from earmark.console.api.base import AdministratorAPIView, ConsoleAPIView, StudyAPIView
from earmark.console.api.shared import BYTES, FILE, documented, multipart, reply
from earmark.deliverables.archive import unpacking
from earmark.http import fields
from earmark.http.api import Body, validated
from earmark.http.rest import BoundedJSONParser
from earmark.jobs.models import Job
from earmark.monitoring import timelines
from earmark.recruit.launch import Check

FILES = {"type": "array", "items": FILE}
TEXT = {"type": "string"}


class StudyList(BaseModel):
    studies: list[schemas.StudyLine]


class NewStudy(Body):
    name: str
    template: str | None = Field(None, description="seeing-sound or ised.")
    texts: dict[str, str] | None = Field(None, description="study.yaml, and the texts it names.")


class StudiesView(ConsoleAPIView):
    parser_classes = [BoundedJSONParser, MultiPartParser]

    @documented("list_studies", StudyList)
    def get(self, request: Request) -> Response:
        """The studies in which you have a role. An administrator sees all."""
        return reply(StudyList(studies=schemas.studies_of(self.user)))

    @documented(
        "create_study",
        schemas.StudyDetail,
        {"application/json": NewStudy} | multipart(["name", "files"], name=TEXT, files=FILES),
        201,
    )
    def post(self, request: Request) -> Response:
        """Start a draft that you own: from a template, from texts, or from files or a zip file."""
        if request.FILES:
            name = fields.text(request.POST, "name")
            study = new_studies.from_files(name, fields.uploaded(request), self.user)
            return reply(schemas.detail_of(study), 201)
        given = validated(NewStudy, request.data)
        if (given.template is None) == (given.texts is None):
            raise EarmarkError("Give either a `template` or `texts`.")
        if given.texts is None:
            study = new_studies.from_template(given.name, given.template or "", self.user)
        else:
            study = new_studies.from_texts(given.name, given.texts, self.user)
        return reply(schemas.detail_of(study), 201)


class StudyView(StudyAPIView):
    @documented("get_study", schemas.StudyDetail)
    def get(self, request: Request, name: str) -> Response:
        return reply(schemas.detail_of(self.study))

    @documented("delete_study", None, status=204)
    def delete(self, request: Request, name: str) -> Response:
        """Delete a study that has never opened."""
        new_studies.delete(self.study)
        return Response(status=204)


class NewTexts(Body):
    texts: dict[str, str]
    base: str | None = Field(None, description="The `digest` that you edited, to catch a clash.")


class DesignView(StudyAPIView):
    @documented("get_design", schemas.Design)
    def get(self, request: Request, name: str) -> Response:
        """The texts, their faults by file and line, and how far generation is."""
        return reply(schemas.design_of(drafts.StudyTexts(self.study)))

    @documented("save_design", schemas.Design, NewTexts)
    def put(self, request: Request, name: str) -> Response:
        """Replace all the texts. They are saved even if they have faults."""
        given = validated(NewTexts, request.data)
        return reply(schemas.design_of(drafts.save(self.study, given.texts, given.base)))

    @documented("discard_design", schemas.Design)
    def delete(self, request: Request, name: str) -> Response:
        """Go back to the texts that the stimuli were made from."""
        drafts.discard(self.study)
        return self.get(request, name)


class BuildView(StudyAPIView):
    @documented("generate", schemas.Design, status=202)
    def post(self, request: Request, name: str) -> Response:
        """Make the stimuli and places, and empty the rehearsal. Follow `build` in the design."""
        building.request(self.study)
        return reply(schemas.design_of(drafts.StudyTexts(self.study)), 202)


class Uploads(BaseModel):
    entries: list[uploads.Entry]
    unpacking: study_jobs.JobStatus | None


class UploadsView(StudyAPIView):
    parser_classes = [MultiPartParser]

    @documented("list_uploads", Uploads, query=[OpenApiParameter("folder", str)])
    def get(self, request: Request, name: str) -> Response:
        entries = uploads.listing(self.study, request.GET.get("folder", ""))
        return reply(Uploads(entries=entries, unpacking=study_jobs.latest(self.study, "unpack")))

    @documented(
        "upload",
        Uploads,
        multipart(["files"], files=FILES, folder=TEXT, paths={"type": "array", "items": TEXT}),
    )
    def post(self, request: Request, name: str) -> Response:
        """Add up to 100 files under `folder`, or at `paths`. A zip file is unpacked."""
        uploads.add(self.study, fields.uploaded(request))
        return self.get(request, name)

    @documented("remove_upload", Uploads, query=[OpenApiParameter("path", str, required=True)])
    def delete(self, request: Request, name: str) -> Response:
        """Remove a file, or a folder with all that is below it."""
        uploads.remove(self.study, request.GET.get("path", ""))
        return self.get(request, name)


class Stimuli(BaseModel):
    stimuli: list[schemas.StimulusDetail]


class StimuliView(StudyAPIView):
    @documented("list_stimuli", Stimuli)
    def get(self, request: Request, name: str) -> Response:
        found = self.study.stimuli.order_by("id")
        return reply(Stimuli(stimuli=[schemas.stimulus_detail(stimulus) for stimulus in found]))


class StimulusAudioView(StudyAPIView):
    @documented("get_stimulus_audio", BYTES)
    def get(self, request: Request, name: str, key: str) -> HttpResponseBase:
        """The stimulus as WAV."""
        return timelines.send_audio(request, self.study, key)


class Checklist(BaseModel):
    items: list[Check]


class ChecklistView(StudyAPIView):
    analysts_may = ()

    @documented("check_before_launch", Checklist)
    def get(self, request: Request, name: str) -> Response:
        """Places, time, cost, hourly pay and address. A `problem` keeps the study from opening."""
        return reply(Checklist(items=launching.checklist(self.study)))


class Moved(BaseModel):
    state: str
    note: str = Field(description="What follows at the recruiting service.")


class StudyStateView(StudyAPIView):
    @documented("set_state", Moved, launching.Move)
    def put(self, request: Request, name: str) -> Response:
        """Open, pause or close. Opening freezes the design."""
        state = validated(launching.Move, request.data).state
        return reply(Moved(state=state, note=launching.move(self.study, state, self.user.username)))


class NewCopy(Body):
    name: str


class CopyView(StudyAPIView):
    @documented("copy_study", schemas.StudyDetail, NewCopy, 201)
    def post(self, request: Request, name: str) -> Response:
        """A draft with the same texts and uploads, and none of the data."""
        made = new_studies.copy(self.study, validated(NewCopy, request.data).name, self.user)
        return reply(schemas.detail_of(made), 201)


class Members(BaseModel):
    members: dict[str, str] = Field(description="Each user's role.")


class NewRole(Body):
    role: Literal["owner", "analyst"]


def _members(view: StudyAPIView) -> Response:
    return reply(Members(members={m.user.username: m.role for m in members.members_of(view.study)}))


class MembersView(StudyAPIView):
    analysts_may = ()

    @documented("list_members", Members)
    def get(self, request: Request, name: str) -> Response:
        return _members(self)


class MemberView(StudyAPIView):
    analysts_may = ()

    @documented("grant_role", Members, NewRole)
    def put(self, request: Request, name: str, username: str) -> Response:
        role = validated(NewRole, request.data).role
        members.grant(self.study, users.find_user(username), role)
        return _members(self)

    @documented("revoke_role", Members)
    def delete(self, request: Request, name: str, username: str) -> Response:
        members.revoke(self.study, users.find_user(username))
        return _members(self)


class Import(BaseModel):
    id: int
    task: study_jobs.JobStatus | None = Field(
        description="When it is done, its result has the `name`."
    )


def _import(job: Job, status: int = 200) -> Response:
    return reply(Import(id=job.id, task=study_jobs.status_of(job)), status)


class ImportsView(AdministratorAPIView):
    parser_classes = [MultiPartParser]

    @documented("import_study", Import, multipart(["files"], files=FILE, name=TEXT), 202)
    def post(self, request: Request) -> Response:
        """Bring in an archive, under its own name or `name`. For administrators."""
        file = fields.uploaded(request)[0][1]
        return _import(unpacking.request(file, fields.text(request.POST, "name"), self.user), 202)


class ImportView(AdministratorAPIView):
    @documented("get_import", Import)
    def get(self, request: Request, number: int) -> Response:
        if job := unpacking.imports().filter(id=number).first():
            return _import(job)
        raise Http404("There is no such import.")
