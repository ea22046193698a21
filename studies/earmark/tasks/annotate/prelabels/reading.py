"""Reads pre-labels from a label file, or from a folder of them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from earmark.base import EarmarkError, Json
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.design.named_files import path_of
from earmark.formats.names import Recordings, files_under, folded
from earmark.formats.reading import Reading
from earmark.formats.truth import Truth, TruthReader
from earmark.soundscapes.recordings import RecordingWriter
from earmark.tasks.annotate.prelabels.sets import as_prelabel
from earmark.tasks.annotate.prelabels.settings import Prelabels
from earmark.tasks.base import Stimulus


def read_prelabels(
    design: StudyFile, settings: Prelabels, stimuli: Sequence[Stimulus], labels: Mapping[str, str]
) -> tuple[dict[str, list[Json]], list[str]]:
    """Each stimulus's regions, and what the experimenter should know of them.

    `labels` are all the study's, with the text that is shown for each.
    """
    named = _by_name(design, stimuli)
    found = _read(design, settings, named, list(labels))
    if not found.covered:
        raise EarmarkError(
            f"{settings.file} names none of the stimuli, such as {next(iter(named))}. "
            + " ".join(found.notes)
        )
    rows = found.events.astype(object).where(found.events.notna(), None).to_dict("records")
    if settings.min_confidence and any(row.get("confidence") is None for row in rows):
        raise EarmarkError(
            f"{settings.file} has a region with no confidence, so `min_confidence` cannot apply. "
            "Give each one in a column `confidence`."
        )
    spellings = {folded(text): label for label, text in labels.items()}
    spellings |= {folded(label): label for label in labels} | {label: label for label in labels}
    regions: dict[str, list[Json]] = {stimulus.key: [] for stimulus in stimuli}
    foreign, pointlike = Counter[str](), 0
    for row in rows:
        stimulus, given = named[row["stimulus"]], row["label"]
        if row["onset"] >= stimulus.duration + 0.05:
            raise EarmarkError(
                f"{settings.file} has {given!r} from {row['onset']:g} s in {row['stimulus']}, "
                f"which ends at {stimulus.duration:g} s. Are its times in seconds?"
            )
        label = spellings.get(given) or spellings.get(folded(given))
        # A model's last window may pass the recording's end.
        cut = {"label": label, "offset": min(row["offset"], stimulus.duration)}
        region = as_prelabel({str(name): cell for name, cell in row.items()} | cut)
        if not label:
            foreign[given] += 1
        elif region["onset"] >= min(region["offset"], stimulus.duration):
            pointlike += 1
        else:
            regions[stimulus.key].append(region | {"confidence": row.get("confidence")})
    if foreign and foreign.total() == len(rows):
        raise EarmarkError(
            f"{settings.file} has none of the study's labels ({few(labels, 5)}). "
            f"It has {few(foreign, 5)}."
        )
    notes = list(found.notes)
    if foreign:
        notes.append(f"Labels that the study does not have were left out: {few(foreign, 5)}.")
    if pointlike:
        notes.append(f"Regions with no length were left out: {pointlike}.")
    if lacking := [n for n, s in named.items() if n not in found.covered and s.role == "main"]:
        notes.append(f"There are none for {few(lacking, 5)}.")
    return regions, [f"The pre-labels in {settings.file}: {note}" for note in notes]


def _by_name(design: StudyFile, stimuli: Sequence[Stimulus]) -> dict[str, Stimulus]:
    """By a recording's path in its folder, or the name that `earmark generate` gives a scene."""
    if not design.recordings:
        return {f"{stimulus.key}.wav": stimulus for stimulus in stimuli}
    files = RecordingWriter(design).stimulus_files()
    return {files[stimulus.key].as_posix(): stimulus for stimulus in stimuli}


def _read(
    design: StudyFile, settings: Prelabels, named: dict[str, Stimulus], labels: list[str]
) -> Truth:
    assert settings.file
    path = path_of(design, settings.file)
    folder = path_of(design, design.recordings.folder).resolve().name if design.recordings else ""
    reader = TruthReader(
        Recordings(named, folder),
        named,
        Reading(labels, settings.min_confidence, settings.tiers or ()),
        lambda name: named[name].duration,
        what="labelling",
        keeps_confidence=True,
    )
    if path.is_dir():
        return reader.from_folder(path, files_under(path), holds_truth=True)
    main = [name for name, stimulus in named.items() if stimulus.role == "main"]
    return reader.from_file(path, only=main[0] if len(main) == 1 else None)
