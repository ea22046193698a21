"""The annotator, as a paper's methods describe it."""

from functools import partial

from earmark.design import StudyFile
from earmark.design.description import by_condition
from earmark.design.label_description import only_offered
from earmark.report.wording import listed
from earmark.tasks.annotate.prelabels.methods import describe_prelabels
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.clips import PICTURES
from earmark.tasks.questions import as_asked

_AIDS = {
    "zoom": "zoom",
    "speed": "change the playback speed",
    "loop": "loop",
    "region_playback": "play a single region",
    "undo": "undo",
}


def interface(design: StudyFile) -> list[str]:
    sentences = [
        "Participants played each scene, marked each sound event’s start "
        "and end on a timeline, and chose its label from a list."
    ]
    for say in (_picture, _boxes, _aids, partial(_asked, design), _listening):
        sentences += by_condition(design, "annotate", say)
    if design.soundscapes and any(settings.boxes for settings in design.variants("annotate")):
        sentences.append(
            "An event’s true band was the one that held the middle 99% of its energy, measured "
            "on the event alone, and widened to a third of an octave where it was narrower."
        )
    if any(settings.prelabels for settings in design.variants("annotate")):
        sentences += by_condition(design, "annotate", describe_prelabels)
    return sentences


def _listening(settings: AnnotateSettings) -> str:
    return (
        "they had to play the whole scene before they could submit" if settings.must_listen else ""
    )


def _picture(settings: AnnotateSettings) -> str:
    return f"the timeline {PICTURES[settings.visualization]}"


def _boxes(settings: AnnotateSettings) -> str:
    if not settings.boxes:
        return ""
    drawn = "they drew each event as a box, which also gave its lowest and highest frequency"
    heard = ", and heard a box through eighth-order Butterworth filters at those two"
    return drawn + heard if settings.aids.region_playback else drawn


def _aids(settings: AnnotateSettings) -> str:
    aids = [text for name, text in _AIDS.items() if getattr(settings.aids, name)]
    return (
        f"they could {listed(aids)}" if aids else f"they could not {listed(_AIDS.values(), 'or')}"
    )


def _asked(design: StudyFile, settings: AnnotateSettings) -> str:
    parts = [f"the prompt was “{settings.prompt}”"] if settings.prompt else []
    parts += only_offered(design, settings)
    if settings.proximity:
        parts.append("they rated each event as near, far or not sure")
    if settings.questions:
        parts.append(f"they were asked about each region: {as_asked(settings.questions)}")
    return listed(parts)
