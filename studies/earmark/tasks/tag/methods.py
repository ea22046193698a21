"""Tagging, as a paper's methods describe it."""

from functools import partial

from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.design.label_description import only_offered
from earmark.report.wording import listed
from earmark.tasks.clips import clip_methods
from earmark.tasks.tag.settings import CONFIDENCE_POINTS, TagSettings

_ASKED = {
    "all-at-once": "they saw all the labels at once, and chose any that they heard",
    "one-at-a-time": "they answered yes or no for one label at a time, in a fixed order",
    "exactly-one": "they chose exactly one label",
}


def interface(design: StudyFile) -> list[str]:
    sentences = ["To tag a clip, participants played it and said what was in it, with no times."]
    for say in (_asked, _doubts, partial(_offered, design)):
        sentences += by_condition(design, "tag", say)
    return sentences + clip_methods(design, "tag")


def _asked(settings: TagSettings) -> str:
    return _ASKED[settings.ask]


def _doubts(settings: TagSettings) -> str:
    parts = ["could answer “not sure”"] if settings.not_sure else []
    if settings.confidence:
        each = "each yes or no" if settings.ask == "one-at-a-time" else "each chosen label"
        parts.append(f"rated their confidence in {each} from 1 to {CONFIDENCE_POINTS}")
    return f"they {listed(parts)}" if parts else ""


def _offered(design: StudyFile, settings: TagSettings) -> str:
    parts = [f"the prompt was “{settings.prompt}”"] if settings.prompt else []
    return listed(parts + only_offered(design, settings))
