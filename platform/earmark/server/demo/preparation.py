"""Creates the example studies, and rehearses them in the background."""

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

# Enough for every section of each report, and few enough to be ready in seconds.
SIMULATED_PEOPLE = {"seeing-sound": 90, "ised": 8}


def job_key(name: str) -> str:
    return f"demo {name}"


def prepare() -> None:
    user, _ = User.objects.get_or_create(username=USER, defaults={"password": "!"})
    for name in SIMULATED_PEOPLE:
        study = Study.objects.filter(name=name).first() or _create(name)
        members.grant(study, user, "owner")
        if not downloads.report_name(study, rehearsal=True):
            enqueue("rehearse-demo", job_key(name), name=name)


def _create(name: str) -> Study:
    return studies.move(create_study(load_study(template_folder(name))), Study.State.OPEN)


def rehearse(name: str, progress: Progress) -> None:
    study = studies.find(name)
    studies.clear_rehearsal(study)
    rehearsals.simulate(study.id, SIMULATED_PEOPLE[name], dropout=0, progress=progress)
    building.build_report_now(study, rehearsal=True)
