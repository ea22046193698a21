"""JAMS files, one a recording: a reference annotation if there is one, and one a person."""

import json
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from earmark.analysis.answer_cells import as_cell
from earmark.analysis.importers.assemble import OFFERED, Imported, proximity_of
from earmark.analysis.schema import as_text
from earmark.base import EarmarkError
from earmark.formats.file_names import file_name
from earmark.formats.jams import DETAILS, is_reference, jams_annotations, jams_regions
from earmark.formats.names import recording_name
from earmark.formats.regions import BAND, REGION
from earmark.formats.tables import read_json

_IDENTITY = ("participant_id", "participant", "id", "worker_id", "name", "email")
_BACKGROUND = ("age", "gender", "experience")

# The Seeing Sound dataset's fields and levels, under the names that Earmark's template uses.
_SEEING_SOUND: dict[str, tuple[str, dict[Any, str]]] = {
    "visualization": ("visualization", {"invisible": "none"}),
    "max_polyphony_level": ("max_polyphony", {0: "low", 1: "mid", 2: "high"}),
    "gini_polyphony_level": ("gini_polyphony", {0: "concentrated", 1: "spread"}),
}
_LEVELS = ["waveform", "spectrogram", "none", "low", "mid", "high", "concentrated", "spread"]
_CREDIT = (
    "Cartwright, Seals, Salamon, Williams, Mikloska, MacConnell, Law, Bello and Nov, "
    "“Seeing Sound”, 2017. CC BY 4.0."
)


def read_jams(files: list[Path]) -> Imported:
    found = Imported(pd.DataFrame(), pd.DataFrame(), level_order=_LEVELS)
    trials: list[dict[str, Any]] = []
    regions, events, annotators = [], [], {}
    questions: dict[str, dict[str, Any]] = {}
    answers: list[dict[str, str]] = []
    for path in files:
        document, stimulus = read_json(path), recording_name(unquote(path.stem))
        try:
            annotations = jams_annotations(document, path)
            metadata = document.get("file_metadata") or {}
            if file_name(title := str(metadata.get("title"))) == path.stem:  # it may be shortened
                stimulus = recording_name(title)
            found.durations[stimulus] = float(metadata.get("duration") or np.nan)
            questions |= {q["id"]: q for q in _questions(document)}
            for annotation in annotations:
                rows = jams_regions(annotation, path)
                if is_reference(annotation):
                    if stimulus in found.with_truth:
                        raise EarmarkError(f"{path}: a second reference for {stimulus!r}.")
                    found.with_truth.add(stimulus)
                    events += [(stimulus, *row) for row in rows]
                    continue
                about = annotation.get("annotation_metadata") or {}
                person = _identity(about.get("annotator") or {}, path)
                annotators[person] = about["annotator"]
                regions += [(len(trials), *row[:4], *row[-2:]) for row in rows]
                answers += _answers(annotation, len(rows), questions)
                fields = _fields(annotation.get("sandbox") or {}, about, found.info)
                trials.append(fields | {"participant": person, "stimulus": stimulus})
        except (AttributeError, TypeError, ValueError) as error:
            raise EarmarkError(f"{path} is not laid out as JAMS ({error}).") from error
    _refuse_repeats(trials)
    found.trials = pd.DataFrame(trials)
    found.regions = pd.DataFrame(regions, columns=["trial", *REGION, "proximity", *BAND])
    if questions:
        found.regions = found.regions.join(
            pd.DataFrame(answers, columns=list(questions)).fillna("")
        )
        found.info["task_questions"] = {"annotate": list(questions.values())}
    said = found.regions["proximity"].fillna("").astype(str)
    known = {value: proximity_of(value) for value in said.unique()}
    if strange := [value for value, meant in known.items() if meant is None]:
        raise EarmarkError(f"The proximity {strange[0]!r} is not near, far or not sure.")
    found.regions["proximity"] = said.map(known)
    found.events = pd.DataFrame(events, columns=["stimulus", *REGION, *DETAILS])
    found.events = found.events.drop(columns="proximity")
    found.answers = [
        (person, key, value)
        for person, annotator in annotators.items()
        for key, value in annotator.items()
        if key.endswith(_BACKGROUND) and value is not None and str(value) != "nan"
    ]
    _estimate_eslr_f(found)
    return found


def _questions(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Those about each region. Another tool's sandbox may mean something else by the word."""
    sources = (a.get("annotation_metadata") or {} for a in document["annotations"])
    is_ours = any(source.get("annotation_tools") == "Earmark" for source in sources)
    return list((document.get("sandbox") or {}).get("questions", ())) if is_ours else []


def _answers(
    annotation: dict[str, Any], regions: int, asked: Container[str]
) -> list[dict[str, str]]:
    details = (annotation.get("sandbox") or {}).get("regions") if asked else None
    given = [own.get("answers", {}) for own in details[:regions]] if details else [{}] * regions
    return [{name: as_cell(value) for name, value in own.items()} for own in given]


def _identity(annotator: dict[str, Any], path: Path) -> str:
    for key in _IDENTITY:
        if annotator.get(key) not in (None, ""):
            return as_text(annotator[key])
    raise EarmarkError(
        f"{path}: an annotation names nobody. Give its annotation_metadata an annotator with an "
        '"id" or a "name", or the data_source "reference" if it is the truth.'
    )


def _fields(sandbox: dict[str, Any], about: dict[str, Any], info: dict[str, Any]) -> dict[str, Any]:
    if about.get("data_source") == "simulated participant":
        info["simulated"] = True
    if about.get("corpus") != "SONYC Seeing Sound":
        plain = {k: value for k, value in sandbox.items() if isinstance(value, str | int | float)}
        if isinstance(offered := sandbox.get("labels"), list):
            plain[OFFERED] = json.dumps(list(map(str, offered)), ensure_ascii=False)
        return plain
    info["title"], info["credits"] = "Seeing Sound", [{"file": "Data", "credit": _CREDIT}]
    fields = {
        name: levels.get(sandbox[key], sandbox[key])
        for key, (name, levels) in _SEEING_SOUND.items()
        if key in sandbox
    }
    seconds = 60 * (sandbox.get("task_length_minutes") or np.nan)
    return fields | {"position": sandbox.get("annotation_task_index"), "seconds": seconds}


def _refuse_repeats(trials: list[dict[str, Any]]) -> None:
    answers = Counter(repr(sorted(trial.items())) for trial in trials)
    for trial in trials if len(answers) < len(trials) else []:
        if answers[repr(sorted(trial.items()))] > 1:
            raise EarmarkError(
                f"One annotator has two annotations of {trial['stimulus']!r}. Remove the copy, or "
                'tell them apart with a "position" in each sandbox.'
            )


def _estimate_eslr_f(found: Imported) -> None:
    """`snr` less the level of the background and the other events, weighted by their lengths."""
    events = found.events
    if events["eslr_f"].notna().any() or events["snr"].isna().all():
        return
    snr = pd.to_numeric(events["snr"], errors="coerce")
    share = (events["offset"] - events["onset"]) / events["stimulus"].map(found.durations)
    power = 10 ** (snr / 10) * share
    others = power.groupby(events["stimulus"]).transform("sum") - power
    events["eslr_f"] = snr - 10 * np.log10(1 + others)
    found.info["eslr_f_estimated"] = True
