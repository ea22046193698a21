"""The check before launch, and opening, pausing and closing."""

from collections.abc import Iterator
from typing import Literal

from django.conf import settings
from pydantic import BaseModel

from earmark.authoring import drafts, study_jobs
from earmark.collect.models import Mode, Study
from earmark.design.steps import Consent
from earmark.http.api import Refusal
from earmark.monitoring import timing
from earmark.monitoring.roster import built
from earmark.recruit import lifecycle
from earmark.recruit.launch import Check, checks, has_public_address
from earmark.soundscapes.scenes import NO_TRUTH

TEMPLATE_CONSENT = "Replace this text with the one that your ethics board approved"


class Move(BaseModel):
    state: Literal["open", "paused", "closed"]


def checklist(study: Study) -> list[Check]:
    """A `problem` keeps the study from opening. A `warning` does not."""
    if study.state == Study.State.DRAFT:
        return [Check("Stimuli", "None yet", "Generate them from the design.", "problem")]
    time = timing.expected(study)
    return [
        *_readiness(study),
        *_truth(study),
        *_sound(study),
        _places(study),
        _hearings(study),
        Check("Expected time", f"{max(1, round(time.seconds / 60))} min a person", time.source),
        *checks(study, time.seconds),
        _address(study),
        _consent(study),
        *_rehearsal(study),
    ]


def _unfinished(study: Study) -> str:
    if study.opened_at or study.state == Study.State.DRAFT:
        return ""
    if study_jobs.is_busy(study, "build"):
        return "The stimuli are being generated again. Wait for that to end."
    if drafts.StudyTexts(study).unbuilt:
        return "The design has changed since its stimuli were made. Generate, or undo the changes."
    return ""


def _readiness(study: Study) -> Iterator[Check]:
    if note := _unfinished(study):
        yield Check("Stimuli", "Out of date", note, "problem")
        return
    count = study.stimuli.filter(role="main").count()
    if study.about["synthetic"]:
        note = (
            "These use the built-in synthetic sounds. For findings about real ones, upload yours."
        )
        yield Check("Stimuli", f"{count}, synthetic", note, "warning")
    else:
        yield Check("Stimuli", str(count))


def _truth(study: Study) -> Iterator[Check]:
    known = study.about["has_truth"] or study.about.get("has_weak_truth")
    if warnings := study.about.get("warnings", [] if known else [NO_TRUTH]):
        yield Check("Truth", "Given" if known else "None", " ".join(warnings), "warning")


def _sound(study: Study) -> Iterator[Check]:
    if warnings := study.about.get("sound_warnings"):
        yield Check("Sound", "Not all as recorded", " ".join(warnings), "warning")


def _places(study: Study) -> Check:
    design = built(study).design
    cells = len(design.cells())
    size = f"{cells} cells, with {design.participants_per_cell} in each." if cells > 1 else ""
    note = f"{size} {study.advice}"
    return Check("Places", str(design.places), note.strip(), "warning" if study.advice else "fine")


def _hearings(study: Study) -> Check:
    hearings = built(study).hearings
    if hearings.unheard:
        return Check("Listeners a stimulus", f"0 to {hearings.most}", str(hearings), "warning")
    return Check("Listeners a stimulus", hearings.people)


def _address(study: Study) -> Check:
    url, title = settings.PUBLIC_URL, "Public HTTPS address"
    if has_public_address():
        return Check(title, url)
    if built(study).design.recruitment.service == "lab":
        return Check(title, url or "None", "A lab's own computers need none.")
    note = (
        "People elsewhere cannot reach this site safely. Put it behind HTTPS and set EARMARK_URL."
    )
    return Check(title, url or "None", note, "warning")


def _consent(study: Study) -> Check:
    forms = [step for step in built(study).design.steps if isinstance(step, Consent)]
    if not forms:
        return Check("Consent", "Not asked", "The study has no `consent` step.", "warning")
    if TEMPLATE_CONSENT in forms[0].text:
        note = "Replace it with the text that your ethics board approved."
        return Check("Consent", "The template's text", note, "warning")
    return Check("Consent", f"Version {forms[0].recorded_version}")


def _rehearsal(study: Study) -> Iterator[Check]:
    if study.opened_at:
        return
    if count := study.participants.exclude(mode=Mode.LIVE).filter(progress="completed").count():
        simulated = study.participants.filter(progress="completed", simulated=True).count()
        yield Check("Rehearsal", f"{count} completed", f"{simulated} of them were simulated.")
    else:
        yield Check("Rehearsal", "None", "Nobody has been through to the end yet.", "warning")


def move(study: Study, state: str, actor: str, *, wait: bool = False) -> str:
    """Gives a sentence about the recruiting service, if there is one."""
    if state == Study.State.OPEN and (note := _unfinished(study)):
        raise Refusal("not_ready", f"{study} stays unopened. {note}")
    return lifecycle.move(study, state, actor, wait=wait)
