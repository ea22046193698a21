"""Creates the example studies, and rehearses them in the background."""

from typing import NamedTuple

from django.contrib.auth.models import User

from earmark.authoring import members, rehearsals
from earmark.base import Progress
from earmark.collect import studies
from earmark.collect.models import Study
from earmark.deliverables import downloads
from earmark.design import load_study
from earmark.design.templating import template_folder
from earmark.jobs.queue import enqueue
from earmark.server.demo import USER
lazy from earmark.collect.creation import create_study
lazy from earmark.deliverables import building


class Example(NamedTuple):
    task: str
    question: str
    # Enough for every section of its report, and few enough to be ready in seconds.
    simulated_people: int


EXAMPLES = {
    "seeing-sound": Example("Marking sounds", "Does a picture of the sound help?", 90),
    "tagging": Example("Tagging clips", "One label at a time, or all at once?", 48),
    "ratings": Example("Rating scenes", "What makes a soundscape pleasant?", 48),
    "anchoring": Example("Correcting pre-labels", "Do a model’s errors survive a person?", 60),
    "ised": Example("Searching a recording", "Do suggestions find a sound sooner?", 8),
}


def job_key(name: str) -> str:
    return f"demo {name}"


def creation_key(name: str) -> str:
    return f"demo create {name}"


def prepare() -> None:
    """Only the first study is made at once, so that the front page need not wait for the rest."""
    first, *others = EXAMPLES
    create(first)
    for name in others:
        enqueue("create-demo", creation_key(name), name=name)
    for name in EXAMPLES:
        study = Study.objects.filter(name=name).first()
        if not (study and downloads.report_name(study, rehearsal=True)):
            enqueue("rehearse-demo", job_key(name), name=name)


def create(name: str, progress: Progress | None = None) -> None:
    study = Study.objects.filter(name=name).first()
    study = study or create_study(load_study(template_folder(name)), progress=progress)
    members.grant(
        study, User.objects.get_or_create(username=USER, defaults={"password": "!"})[0], "owner"
    )
    if not study.opened_at:
        studies.move(study, Study.State.OPEN)


def rehearse(name: str, progress: Progress) -> None:
    study = studies.find(name)
    studies.clear_rehearsal(study)
    rehearsals.simulate(study.id, EXAMPLES[name].simulated_people, dropout=0, progress=progress)
    building.build_report_now(study, rehearsal=True)
