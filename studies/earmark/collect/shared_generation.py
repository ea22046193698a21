"""Shares the mixing of a large set of soundscapes among workers that have no folder in common."""

import math
import tempfile
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

from django.conf import settings

from earmark import soundscapes
from earmark.base import Progress
from earmark.base.task_types import load_task
from earmark.collect.models import Stimulus
from earmark.collect.stimulus_sets import read_stimuli
from earmark.design import StudyFile, parse_study
from earmark.design.stimuli import NOISES
from earmark.jobs.parts import spread
from earmark.soundscapes.bank import BUILTIN
from earmark.soundscapes.scenes import Scene, SetPlan, events_of
from earmark.storage import files

# Seconds of audio in a part: long enough to be worth a worker's setting up.
PART_SECONDS = 600
MOST_PARTS = 200
FIELDS = ("key", "role", "duration", "rate", "sha256", "columns", "events")


def is_worthwhile(design: StudyFile) -> bool:
    if not (settings.REDIS_URL and design.soundscapes):
        return False
    scenes = design.soundscapes.per_cell * len(design.stimulus_cells())
    return scenes > 1 and scenes * design.soundscapes.duration > PART_SECONDS


def make_stimuli(
    design: StudyFile, plan: SetPlan, prefix: str, work: Path, progress: Progress | None
) -> list[Stimulus]:
    """Workers store each scene's files under `prefix`. The set's tables are written in `work`."""
    scenes, sources = plan["scenes"], f"{prefix}/sources"
    size = max(1, int(PART_SECONDS / scenes[0]["duration"]), math.ceil(len(scenes) / MOST_PARTS))
    common = {"texts": design.texts, "prefix": prefix}
    parts = [common | {"plan": {**plan, "scenes": part}} for part in batched(scenes, size)]
    try:
        used = _sources(design, scenes)
        files.store({f"{sources}/{kind}/{file}": _root(design, kind) / file for kind, file in used})
        made = spread("mix-soundscapes", parts, progress)
    finally:
        files.remove(sources)
    rendered = {name: ratios for part in made for name, ratios in part["rendered"].items()}
    soundscapes.finish(plan, rendered, work / "stimuli", page=False)
    return [Stimulus(**row) for part in made for row in part["stimuli"]]


def make_part(progress: Progress, texts: dict[str, str], plan: SetPlan, prefix: str) -> Any:
    with tempfile.TemporaryDirectory(prefix="earmark-") as scratch:
        work = Path(scratch)
        design = _with_sources_here(parse_study(texts, work), plan["scenes"], f"{prefix}/sources")
        out = work / "stimuli"
        rendered = soundscapes.render(design, plan["scenes"], out, page=False, progress=progress)
        soundscapes.finish(plan, rendered, out, page=False)
        stimuli = read_stimuli(design, out, Stimulus.Role.MAIN)
        for table in ("stimuli.csv", "events.csv", "set.json"):
            (out / table).unlink()
        for kind in design.task_kinds:
            load_task(kind).prepare(design, stimuli, work)
        files.publish(work, prefix)
    rows = [{name: getattr(stimulus, name) for name in FIELDS} for stimulus in stimuli]
    return {"rendered": rendered, "stimuli": rows}


def _own_folders(design: StudyFile) -> Iterator[str]:
    assert design.soundscapes
    if design.soundscapes.sounds != BUILTIN:
        yield "sounds"
    if design.soundscapes.background not in NOISES:
        yield "background"


def _sources(design: StudyFile, scenes: list[Scene]) -> set[tuple[str, str]]:
    """The experimenter's files that these scenes are mixed from."""
    scenes = [*scenes, *(scene["example"] for scene in scenes if "example" in scene)]
    used = {("background", scene["file"]) for scene in scenes}
    used |= {("sounds", e.excerpt.file) for scene in scenes for e in events_of(scene) if e.excerpt}
    own = list(_own_folders(design))
    return {(kind, file) for kind, file in used if kind in own}


def _root(design: StudyFile, kind: str) -> Path:
    path = design.folder / Path(getattr(design.soundscapes, kind)).expanduser()
    return path.parent if path.is_file() else path


def _with_sources_here(design: StudyFile, scenes: list[Scene], sources: str) -> StudyFile:
    assert design.soundscapes
    for kind, file in _sources(design, scenes):
        files.local_file(f"{sources}/{kind}/{file}")
    folders = {kind: str(files.local_file(f"{sources}/{kind}")) for kind in _own_folders(design)}
    return design.model_copy(update={"soundscapes": design.soundscapes.model_copy(update=folders)})
