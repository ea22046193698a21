"""Label Studio's JSON and JSON-MIN exports of an audio project."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import pandas as pd

from earmark.analysis.importers.assemble import UNLABELLED, Imported, proximity_of
from earmark.audio.decode import SUFFIXES
from earmark.base import EarmarkError
from earmark.formats.names import recording_name
from earmark.formats.regions import REGION
from earmark.formats.tables import read_json


def read_label_studio(path: Path) -> Imported:
    tasks = read_json(path)
    found = Imported(pd.DataFrame(), pd.DataFrame())
    latest: dict[tuple[str, str], tuple[Any, list[Any]]] = {}
    saved: dict[tuple[str, str], str] = {}
    sources: dict[str, str] = {}
    events = []
    try:
        for task in [tasks] if isinstance(tasks, dict) else tasks:
            stimulus, source = _recording(task.get("data", task))
            if sources.setdefault(stimulus, source) != source:
                raise EarmarkError(f"{path}: {sources[stimulus]} and {source} share one name.")
            for annotation in _annotations(task):
                rows = _regions(annotation["result"])
                for result in annotation["result"]:
                    if result.get("original_length"):
                        found.durations[stimulus] = float(result["original_length"])
                if annotation.get("ground_truth") and stimulus not in found.with_truth:
                    found.with_truth.add(stimulus)
                    events += [(stimulus, *row[:3]) for row in rows]
                elif not annotation.get("ground_truth"):
                    key, when = (_annotator(annotation, path), stimulus), _saved_at(annotation)
                    if key in latest:
                        found.info["notes"] = [
                            "Of one person's repeated answers, the last is used."
                        ]
                    # JSON-MIN lists the newest first.
                    if when >= saved.get(key, ""):
                        saved[key], latest[key] = when, (annotation.get("lead_time"), rows)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EarmarkError(
            f"{path} is not a Label Studio export of audio regions ({error!r})."
        ) from error
    trials = [(*key, seconds) for key, (seconds, _) in latest.items()]
    regions = [(trial, *row) for trial, (_, rows) in enumerate(latest.values()) for row in rows]
    found.trials = pd.DataFrame(trials, columns=["participant", "stimulus", "seconds"])
    found.regions = pd.DataFrame(regions, columns=["trial", *REGION, "proximity"])
    found.events = pd.DataFrame(events, columns=["stimulus", *REGION])
    return found


def _annotator(annotation: dict[str, Any], path: Path) -> str:
    person = annotation.get("completed_by")
    if person is None:
        raise EarmarkError(f'{path}: an annotation has no "completed_by" to say whose it is.')
    return str(person["id"] if isinstance(person, dict) else person)


def _saved_at(annotation: dict[str, Any]) -> str:
    return str(annotation.get("updated_at") or annotation.get("created_at") or "")


def _places(link: str) -> Iterator[str]:
    """Where a link may name a file: its path, or a parameter for local and cloud storage."""
    address, _, query = link.partition("?")
    yield unquote(address)
    for key, value in parse_qsl(query):
        encoded = key == "fileuri" and "://" not in value
        yield urlsafe_b64decode(value.replace(" ", "+")).decode() if encoded else value
    yield address.partition("#")[0]


def _recording(data: dict[str, Any]) -> tuple[str, str]:
    places = (
        place for value in data.values() if isinstance(value, str) for place in _places(value)
    )
    source = next((place for place in places if Path(place).suffix.lower() in SUFFIXES), None)
    source = source or unquote(data["audio"])
    name = re.split(r"[/\\]" if Path(source).suffix.lower() in SUFFIXES else r"[/=]", source)[-1]
    # An upload's name gains eight hexadecimal digits.
    return recording_name(
        re.sub(r"^[0-9a-f]{8}-", "", name) if "upload" in source else name
    ), source


def _annotations(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "annotations" in task:
        kept = [a for a in task["annotations"] if not a.get("was_cancelled")]
        yield from sorted(kept, key=_saved_at)
    elif task["annotator"] not in (None, ""):
        lists = [value for value in task.values() if isinstance(value, list)]
        values = [value for values in lists for value in values if isinstance(value, dict)]
        result = [{"value": v, "original_length": v.get("original_length")} for v in values]
        yield task | {"completed_by": task["annotator"], "result": result}


def _regions(results: list[dict[str, Any]]) -> list[tuple[float, float, str, str]]:
    """A choice made for one region is a second result with that region's id."""
    proximity = {
        result["id"]: meant
        for result in results
        for choice in result.get("value", {}).get("choices", [])
        if "id" in result and (meant := proximity_of(choice))
    }
    # A span of a transcript has the same fields, in letters, and its text besides.
    spans = [
        (result.get("id"), value)
        for result in results
        if "start" in (value := result.get("value", {})) and "text" not in value
    ]
    labelled = {region for region, value in spans if "labels" in value}
    bare = {region: value for region, value in spans if region and region not in labelled}
    return [
        (float(value["start"]), float(value["end"]), label, proximity.get(region, ""))
        for region, value in [*(span for span in spans if "labels" in span[1]), *bare.items()]
        for label in value.get("labels") or [UNLABELLED]
    ]
