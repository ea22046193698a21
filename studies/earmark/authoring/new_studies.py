"""Starts a study from a template, from files or from another study, and deletes one."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from earmark.authoring import drafts, members, study_jobs, uploads
from earmark.authoring.models import Draft, Member, Upload
from earmark.base import EarmarkError
from earmark.collect import allocation, studies
from earmark.collect.models import Study
from earmark.design.study import STUDY_FILE
from earmark.design.templating import template_folder
from earmark.http.api import Refusal
from earmark.storage import zips


def check_name(name: str) -> str:
    name = name.strip()
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", name):
        raise EarmarkError(
            "A study's name is part of its link, so use up to 50 letters, digits and hyphens."
        )
    if Study.objects.filter(name__iexact=name).exists():
        raise _taken(name)
    return name


def _taken(name: str) -> Refusal:
    return Refusal("name_taken", f"This site has a study {name} already. Choose another name.")


def from_texts(name: str, texts: dict[str, str], owner: User | None) -> Study:
    name = check_name(name)
    texts = drafts.with_name(drafts.clean_texts(texts), name)
    with suppress(IntegrityError), transaction.atomic():
        study = Study.objects.create(name=name)
        Draft.objects.create(study=study, texts=texts, revision=study.revision)
        if owner:
            members.grant(study, owner, Member.Role.OWNER)
        if design := drafts.StudyTexts(study).design:
            study.title = design.title or ""
            study.save(update_fields=["title"])
        return study
    raise _taken(name)


def from_template(name: str, template: str, owner: User | None) -> Study:
    texts = {file.name: file.read_text("utf-8") for file in template_folder(template).iterdir()}
    return from_texts(name, texts, owner)


def from_files(name: str, given: list[uploads.Given], owner: User | None) -> Study:
    """`given` is a study file with whatever it names, or a zip file of a study's folder."""
    named = dict(given)
    yamls = [path for path in named if PurePosixPath(path.lower()).suffix in (".yaml", ".yml")]
    if len(yamls) == 1:
        named[STUDY_FILE] = named.pop(yamls[0])
    study = from_texts(name, {STUDY_FILE: _study_text(list(named.items()))}, owner)
    try:
        uploads.add(study, [(path, file) for path, file in named.items() if path != STUDY_FILE])
    except BaseException:
        studies.delete(study)
        raise
    return study


def _study_text(given: list[uploads.Given]) -> str:
    for path, file in given:
        if path == STUDY_FILE:
            return uploads.read_text(file, path)
    for path, file in given:
        if uploads.is_zip(path):
            with zips.opened(file, path) as archive:
                if entry := uploads.contents(archive, path).get(STUDY_FILE):
                    return uploads.read_text(archive.open(entry), STUDY_FILE)
    raise EarmarkError(f"Choose a {STUDY_FILE} and the texts that it names, or a zip file of them.")


@transaction.atomic
def copy(study: Study, name: str, owner: User | None) -> Study:
    """A draft with the same texts and uploads, and none of the data."""
    allocation.lock(study.id)
    if study_jobs.is_busy(study, "unpack"):
        raise EarmarkError("A zip file is being unpacked. Copy the study when that is done.")
    new = from_texts(name, drafts.StudyTexts(study).texts, owner)
    rows = study.uploads.values("path", "stored", "size")
    Upload.objects.bulk_create((Upload(study=new, **row) for row in rows), batch_size=500)
    drafts.adopt_assets(study, new)
    return new


@transaction.atomic
def delete(study: Study) -> None:
    allocation.lock(study.id)
    if any(study_jobs.is_busy(study, kind) for kind in study_jobs.KINDS):
        raise Refusal("busy", f"Earmark is at work on {study}. Delete it when that is done.")
    studies.delete(study)
