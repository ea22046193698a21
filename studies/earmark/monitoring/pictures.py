"""The console's copies of the pictures that participants are shown."""

import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from earmark.audio.frequency_axis import FrequencyAxis, hertz_text
from earmark.collect.frozen import Frozen
from earmark.collect.models import Stimulus
from earmark.storage import files
from earmark.tasks.drawings import Drawing

WAVEFORM_COLUMNS = 800
LEAST_TICK_GAP = 0.2
# The address outlasts a new generation, so browsers must ask again each time.
ASK_AGAIN = "private, no-cache"


@dataclass
class ShownPicture:
    drawing: Drawing
    axis: FrequencyAxis | None

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """(percent from the top, text), as many as a small picture has room for."""
        spaced: list[tuple[float, float]] = []
        for hz, share in reversed(self.axis.ticks() if self.axis else []):
            if not spaced or spaced[-1][1] - share >= LEAST_TICK_GAP:
                spaced.append((hz, share))
        return [(round(100 * (1 - share), 1), hertz_text(hz)) for hz, share in spaced]


@lru_cache(maxsize=64)
def drawings_of(study: Frozen) -> dict[str, Drawing]:
    """All that some condition shows, by name."""
    return {d.name: d for task in study.tasks.values() for d in task.drawings(study.design)}


def shown_picture(study: Frozen, key: str, name: str | None) -> ShownPicture | None:
    """`name` is that of one of the study's drawings."""
    if not (drawing := drawings_of(study).get(name or "")):
        return None
    axis = drawing.style(study.stimulus(key)).axis if drawing.is_spectrogram else None
    return ShownPicture(drawing, axis)


def usual_drawing(study: Frozen) -> str | None:
    """For a page that is of no one condition: a spectrogram, if there is one."""
    drawings = drawings_of(study)
    return min(drawings, key=lambda name: not drawings[name].is_spectrogram, default=None)


def send_picture(request: HttpRequest, study: Frozen, key: str, name: str) -> HttpResponseBase:
    if not (drawing := drawings_of(study).get(name or usual_drawing(study) or "")):
        raise Http404("This study shows no such picture.")
    if not Stimulus.objects.filter(study_id=study.id, key=key).exists():
        raise Http404("This study has no such stimulus.")
    stored = f"{study.prefix}/{drawing.file(key)}"
    if drawing.is_spectrogram:
        return files.send(request, stored, cache=ASK_AGAIN)
    svg = _waveform(json.loads(files.local_file(stored).read_bytes()))
    return HttpResponse(svg, "image/svg+xml", headers={"Cache-Control": ASK_AGAIN})


def _waveform(peaks: list[float]) -> str:
    """As a participant's page draws it: mirrored, with the highest peak at the edge."""
    highest = max(*peaks, 1e-4)
    groups = batched(peaks, len(peaks) // WAVEFORM_COLUMNS)
    heights = [max(1, round(100 * max(group) / highest)) for group in groups]
    upper = "".join(f"V{-height}h1" for height in heights)
    lower = "".join(f"V{height}h-1" for height in reversed(heights))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -100 {len(heights)} 200" '
        f'preserveAspectRatio="none"><path fill="#3d5a7a" d="M0 0{upper}{lower}z"/></svg>'
    )
