"""From a study to a folder of stimuli: plan, render, finish."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Event as Signal
from typing import Literal

import pandas as pd

from earmark.audio.decode import Samples
from earmark.base import EarmarkError, Progress
from earmark.base.blas import one_blas_thread
from earmark.design import StudyFile
from earmark.formats.regions import BAND
from earmark.formats.tables import write_table
from earmark.soundscapes.event_bands import add_bands
from earmark.soundscapes.page import Picture, write_page, write_slowed
from earmark.soundscapes.planning import Planner, extra_cells, main_cells
from earmark.soundscapes.recordings import RecordingWriter
from earmark.soundscapes.scene_files import SceneWriter
from earmark.soundscapes.scenes import Rendered, Scene, SetPlan, events_of
from earmark.soundscapes.threads import default_workers, in_threads
from earmark.soundscapes.writing import require_space, staged

Renderer = SceneWriter | RecordingWriter


def generate(
    study: StudyFile,
    out: Path,
    *,
    stems: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
    page: bool = True,
    sources: bool = False,
) -> SetPlan:
    """Write the study's main stimuli. `sources` adds the clips that Scaper needs to redo them."""
    renderer, workers = _renderer(study), workers or default_workers()
    if stems and isinstance(renderer, RecordingWriter):
        raise EarmarkError("Recordings have no stems; only mixed soundscapes do.")
    with staged(Path(out)) as stage:
        planned = _plan(study, renderer, workers)
        scenes = planned["scenes"]
        if isinstance(renderer, SceneWriter):
            tracks = (2 + 3 * stems * (len(scene["events"]) + 1) for scene in scenes)
            require_space(stage, sum(tracks) * scenes[0]["duration"] * renderer.rate)
            if sources:
                _write_sources(renderer, scenes, stage, workers)
        finish(
            planned,
            _render(renderer, scenes, stage, stems, page, workers, progress),
            stage,
            page=page,
        )
    return planned


def generate_extras(
    study: StudyFile,
    out: Path,
    kind: Literal["practice", "check"],
    count: int,
    duration: float | None = None,
    *,
    target: str | None = None,
    gain_db: float = 0,
) -> SetPlan:
    """Write scenes outside the design, in a folder of their own.

    Give the main set's `gain_db` to match its level. With a `target`, each gets an example of it.
    """
    renderer, workers = _renderer(study), default_workers()
    with staged(Path(out)) as stage:
        if isinstance(renderer, RecordingWriter):
            planned = renderer.plan(kind, count, workers, gain_db)
        else:
            cells = extra_cells(study, kind, count, duration, target)
            study = study.model_copy(update={"soundscapes": cells[0].settings})
            renderer = SceneWriter(study)
            planned = Planner(study, renderer, kind, workers).plan(cells, gain_db)
            add_bands(study, planned["scenes"], renderer.sounds, workers)
        rendered = _render(renderer, planned["scenes"], stage, False, False, workers, None)
        finish(planned, rendered, stage, page=False)
    return planned


def plan(study: StudyFile, *, workers: int | None = None) -> SetPlan:
    """Check every source and settle every scene. Writes nothing."""
    return _plan(study, _renderer(study), workers or default_workers())


def render(
    study: StudyFile,
    scenes: list[Scene],
    out: Path,
    *,
    stems: bool = False,
    page: bool = True,
    workers: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Rendered]:
    """Write the files of some planned scenes. `finish` wants the results of all, merged."""
    out.mkdir(parents=True, exist_ok=True)
    return _render(
        _renderer(study), scenes, out, stems, page, workers or default_workers(), progress
    )


def finish(
    planned: SetPlan, rendered: dict[str, Rendered], out: Path, *, page: bool = True
) -> None:
    """Write the tables, `set.json` and the checking page. Needs none of the scenes' files."""
    out.mkdir(parents=True, exist_ok=True)
    stimuli = pd.DataFrame(
        {
            "stimulus": scene["id"],
            "duration": scene["duration"],
            "polyphony": scene["polyphony"],
            "gini": scene["gini"],
            **scene["levels"],
            **scene.get("columns", {}),
        }
        for scene in planned["scenes"]
    )
    slowdowns = [scene.get("slowdown", 1) for scene in planned["scenes"]]
    if max(slowdowns) > 1:
        stimuli["auto_slowdown"] = slowdowns
    columns = ["stimulus", "event", "onset", "offset", "label", "snr", "eslr_f", "eslr_l", "source"]
    events = pd.DataFrame(_event_rows(planned, rendered), columns=[*columns, *BAND])
    write_table(stimuli, out / "stimuli.csv")
    write_table(events, out / "events.csv")
    (out / "set.json").write_text(json.dumps(planned["info"], indent=2))
    if page:
        write_page(planned, rendered, out)


def _event_rows(planned: SetPlan, rendered: dict[str, Rendered]) -> Iterator[tuple[object, ...]]:
    for scene in planned["scenes"]:
        pairs = zip(events_of(scene), rendered[scene["id"]], strict=True)
        for number, (event, ratios) in enumerate(pairs, 1):
            source = event.excerpt and event.excerpt.file
            yield scene["id"], number, *event[:4], *ratios, source, event.low_hz, event.high_hz


def _renderer(study: StudyFile) -> Renderer:
    return RecordingWriter(study) if study.recordings else SceneWriter(study)


def _plan(study: StudyFile, renderer: Renderer, workers: int) -> SetPlan:
    if isinstance(renderer, RecordingWriter):
        return renderer.plan("main", None, workers, 0)
    planned = Planner(study, renderer, "main", workers).plan(main_cells(study), 0)
    add_bands(study, planned["scenes"], renderer.sounds, workers)
    return planned


def _render(
    renderer: Renderer,
    scenes: list[Scene],
    out: Path,
    stems: bool,
    page: bool,
    workers: int,
    progress: Progress | None,
) -> dict[str, Rendered]:
    # Scenes that share a background follow each other, so that it is decoded once.
    scenes, stopped = sorted(scenes, key=lambda scene: scene["file"]), Signal()
    # One long track would otherwise show no progress until it was done.
    steps = 100 if len(scenes) == 1 else 1
    report = progress or (lambda done, total: None)

    def one(scene: Scene) -> Rendered:
        picture, seconds = Picture(scene), 0.0

        def listen(block: Samples, rate: int) -> None:
            nonlocal seconds
            if stopped.is_set():
                raise InterruptedError
            if page:
                picture.add(block, rate)
            seconds += len(block) / rate
            if len(scenes) == 1:
                report(min(steps - 1, int(steps * seconds / scene["duration"])), steps)

        ratios = renderer.render(scene, out, stems, listen)
        if page:
            picture.save(out)
            write_slowed(scene, out)
        return ratios

    rendered: dict[str, Rendered] = {}
    results = in_threads(one, scenes, min(workers, len(scenes)) or 1, stopped)
    with one_blas_thread(), closing(results):
        for scene, ratios in zip(scenes, results, strict=True):
            rendered[scene["id"]] = ratios
            report(steps * len(rendered), steps * len(scenes))
    return rendered


def _write_sources(writer: SceneWriter, scenes: list[Scene], out: Path, workers: int) -> None:
    used = {("background", "background", scene["file"]) for scene in scenes}
    for scene in scenes:
        used |= {("foreground", e.label, e.excerpt.file) for e in scene["events"] if e.excerpt}
    list(in_threads(lambda source: writer.write_source(out, *source), used, workers))
