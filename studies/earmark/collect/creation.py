"""Builds a study from its file: stimuli, what browsers need of them, and the places."""

import json
import secrets
import shutil
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from typing import Final

from django.db import transaction

from earmark import soundscapes
from earmark.base import EarmarkError, Json, Progress
from earmark.base.task_types import load_task
from earmark.collect import allocation, markdown, screening_sounds, shared_generation, studies
from earmark.collect.flow import lay_out
from earmark.collect.label_examples import make_examples
from earmark.collect.models import Mode, Place, Stimulus, Study, new_revision
from earmark.collect.orphan_files import removed_unless_saved
from earmark.collect.stimulus_sets import read_stimuli
from earmark.design import StudyFile
from earmark.design.counterbalancing import Counterbalance, Plan
from earmark.design.label_description import ungrouped
from earmark.design.named_files import named_paths
from earmark.design.reading import stays_inside
from earmark.design.steps import Practice, TextStep
from earmark.soundscapes.examples import example_files
from earmark.storage import files

MAX_ASSET_BYTES = 200_000_000
EXTRA_ROLES: Final = ("practice", "check")


def create_study(
    design: StudyFile, *, replace: bool = False, progress: Progress | None = None
) -> Study:
    """All or nothing. With `replace`, a study of this name that never opened is built anew."""
    _existing(design.name, replace)
    example_files(design)  # a fault in these should not wait for the stimuli
    named_paths(design)
    built = Study(name=design.name, revision=new_revision())
    with removed_unless_saved(built), tempfile.TemporaryDirectory(prefix="earmark-") as scratch:
        work = Path(scratch)
        _copy_assets(design, work / "assets")
        stimuli = _make_main(design, built.prefix, work, progress)
        about = json.loads((work / "stimuli/set.json").read_text())
        if note := ungrouped(design.labels, about["labels"]):
            about["warnings"] = [*about.get("warnings", ()), note]
        balance = Counterbalance(design, {s.key: s.columns for s in stimuli})
        plans = list(balance.plans())
        stimuli += _make_extras(design, plans[: len(design.cells())], work, about["gain_db"])
        here = [s for s in stimuli if (work / "stimuli" / f"{s.key}.wav").exists()]
        sample = f"stimuli/{stimuli[0].key}.wav"
        if not (work / sample).exists():
            shutil.copyfile(files.local_file(f"{built.prefix}/{sample}"), work / sample)
        make_examples(design, work, work / sample)
        with ThreadPoolExecutor(1) as meanwhile:
            particulars = meanwhile.submit(_particulars, design, stimuli, work, about["gain_db"])
            for kind in design.task_kinds:
                load_task(kind).prepare(design, here, work)
        about |= particulars.result()
        for kind in design.task_kinds:
            load_task(kind).read_files(design, stimuli, about, work)
        about["versions"]["earmark"] = version("earmark")
        files.publish(work, built.prefix)
        built.about, built.advice = about, balance.advice() or ""
        return _save(design, built, stimuli, plans, replace)


def _make_main(
    design: StudyFile, prefix: str, work: Path, progress: Progress | None
) -> list[Stimulus]:
    if shared_generation.is_worthwhile(design):
        plan = soundscapes.plan(design)
        design.check_labels(plan["info"]["labels"])
        return shared_generation.make_stimuli(design, plan, prefix, work, progress)
    plan = soundscapes.generate(design, work / "stimuli", progress=progress, page=False)
    design.check_labels(plan["info"]["labels"])
    return read_stimuli(design, work / "stimuli", Stimulus.Role.MAIN)


def _existing(name: str, replace: bool) -> Study | None:
    study = Study.objects.filter(name__iexact=name).first()
    if study and study.opened_at:
        raise EarmarkError(f"{study.name} has been opened, so it is frozen. Use another `name`.")
    if study and not replace:
        raise EarmarkError(f"There is a study {study.name} already. Rename one, or use --replace.")
    return study


@transaction.atomic
def _save(
    design: StudyFile, built: Study, stimuli: list[Stimulus], plans: list[Plan], replace: bool
) -> Study:
    if old := _existing(design.name, replace):
        allocation.lock(old.id)
        _existing(design.name, replace)  # it may have opened while we waited for the lock
        studies.clear_rehearsal(old)
        old.place_set.all().delete()
        old.stimuli.all().delete()
        built.id, built.created_at = old.id, old.created_at
        transaction.on_commit(lambda: files.remove(old.prefix))
    built.title, built.texts, built.design = design.title or "", design.texts, design.resolved()
    built.state, built.places = Study.State.READY, len(plans)
    built.save()
    for stimulus in stimuli:
        stimulus.study = built
    Stimulus.objects.bulk_create(stimuli, batch_size=500)
    places = (
        Place(study=built, mode=mode, number=number, plan=plan)
        for mode in (Mode.LIVE, Mode.REHEARSAL)
        for number, plan in enumerate(plans)
    )
    for batch in batched(places, 1000):
        Place.objects.bulk_create(batch)
    return built


def _copy_assets(design: StudyFile, folder: Path) -> None:
    texts = (step.text for _, step in design.placed_steps() if isinstance(step, TextStep))
    for name in {name for text in texts for name in markdown.render(text).files}:
        source = design.folder / name
        if not stays_inside(name) or not source.is_file():
            raise EarmarkError(f"A text shows '{name}', which is not a file in the study's folder.")
        if source.suffix.lower() not in (*markdown.PICTURES, *markdown.PLAYERS):
            kinds = ", ".join((*markdown.PICTURES, *markdown.PLAYERS))
            raise EarmarkError(f"A text shows '{name}', but only these can be shown: {kinds}.")
        if source.stat().st_size > MAX_ASSET_BYTES:
            raise EarmarkError(f"{name} is over the limit of {MAX_ASSET_BYTES // 10**6} MB.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)


def _make_extras(
    design: StudyFile, plans: list[Plan], work: Path, gain_db: float
) -> list[Stimulus]:
    """Enough practice and check scenes that nobody meets one twice."""
    flows = [lay_out(design, plan, 0, defaultdict(lambda: ["?"])) for plan in plans]
    practices = [step for _, step in design.placed_steps() if isinstance(step, Practice)]
    stimuli = []
    for role in EXTRA_ROLES:
        count = max(sum(p.role == role and p.kind != "feedback" for p in flow) for flow in flows)
        if not count:
            continue
        duration = practices[0].duration if role == "practice" else None
        if load_task(design.task.kind).repeats_practice:
            count = max(step.trials for step in practices)
        folder = work / role
        soundscapes.generate_extras(design, folder, role, count, duration, gain_db=gain_db)
        stimuli += read_stimuli(design, folder, role)
        for file in folder.iterdir():
            if file.suffix in (".wav", ".jams"):
                file.rename(work / "stimuli" / file.name)
        shutil.rmtree(folder)
    return stimuli


def _particulars(design: StudyFile, stimuli: list[Stimulus], work: Path, gain_db: float) -> Json:
    return {
        "finds_labels": True,
        "salt": secrets.token_hex(16),
        "extras": {role: [s.key for s in stimuli if s.role == role] for role in EXTRA_ROLES},
        "zoom_detail": True,
        "probes": screening_sounds.make_sounds(
            design, work, work / "stimuli" / f"{stimuli[0].key}.wav", gain_db
        ),
    }
