"""Tiles of a zoomed picture, drawn when they are asked for and with limits, so saves come first."""

import threading
from functools import lru_cache
from time import thread_time

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from earmark.audio import picture_tiles
from earmark.collect.frozen import Frozen
from earmark.collect.state import media_screen
from earmark.http.api import Refusal
from earmark.http.limits import Allowance
from earmark.storage import files
from earmark.tasks.drawings import Drawing

# Each is for one web process. A refused browser keeps the coarser picture, and asks again.
OF_A_PERSON = Allowance("zoomed pictures", 120, 5)
CPU_SECONDS = Allowance("zoomed pictures on this site", 10, 0.3)
DRAWING_AT_ONCE = threading.BoundedSemaphore(2)
KEPT_TILES = 256


@require_safe
def tile(request: HttpRequest, ticket: str, part: int, level: int, index: int) -> HttpResponse:
    visit, screen, name = media_screen(ticket, part)
    if not screen.stimulus:
        raise Http404
    trial = visit.trial(screen)
    drawing, key = trial.task.drawing(trial), trial.stimulus.key
    if not drawing or drawing.file(key) != name:
        raise Http404
    if level not in drawing.levels(trial.stimulus, visit.study.about) or index >= 2**level:
        raise Http404
    OF_A_PERSON.spend(visit.person.id)
    return HttpResponse(
        drawn_tile(visit.study, key, drawing, level, index),
        "image/webp" if drawing.is_spectrogram else "application/json",
        headers={"Cache-Control": "private, max-age=3600"},
    )


@lru_cache(maxsize=KEPT_TILES)
def drawn_tile(study: Frozen, key: str, drawing: Drawing, level: int, index: int) -> bytes:
    # Waiting for a turn would hold a thread that a save may need.
    if not DRAWING_AT_ONCE.acquire(blocking=False):
        raise Refusal("too_fast", "Other pictures are being drawn. Try again in a moment.", 429)
    began = thread_time()
    try:
        CPU_SECONDS.spend(0, 0)
        return _draw(study, key, drawing, level, index)
    finally:
        CPU_SECONDS.charge(0, thread_time() - began)
        DRAWING_AT_ONCE.release()


def _draw(study: Frozen, key: str, drawing: Drawing, level: int, index: int) -> bytes:
    sound = files.local_file(f"{study.prefix}/stimuli/{key}.wav")
    if not drawing.is_spectrogram:
        return picture_tiles.waveform_tile(sound, level, index)
    whole = files.local_file(f"{study.prefix}/{drawing.file(key)}")
    style = drawing.style(study.stimulus(key))
    return picture_tiles.spectrogram_tile(sound, whole, style, level, index)
