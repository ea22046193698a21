"""One stimulus's pre-labels in one condition, and the file in which a built study keeps them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from earmark.analysis.prelabel_errors import error_of
from earmark.base import Json
from earmark.tasks.annotate.boxes import band_fields
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.base import Trial
lazy from earmark.storage import files


def as_prelabel(region: Mapping[str, Any]) -> Json:
    """Its label, any band, and its times to the millisecond, as the annotator keeps them."""
    times = {edge: round(region[edge], 3) for edge in ("onset", "offset")}
    return times | {"label": region["label"]} | band_fields(dict(region))


@dataclass
class PrelabelSet:
    """Each of `regions` has its number in `prelabel`. So has an error, unless it is a miss."""

    regions: list[Json] = field(default_factory=list)
    errors: list[Json] = field(default_factory=list)

    def add(self, region: Json, error: str = "", truth: Json | None = None) -> None:
        self.regions.append(region | {"prelabel": len(self.regions) + 1})
        if error:
            self.errors.append(error_of(error, self.regions[-1], truth))

    def numbered(self) -> Self:
        """In order of time, so that neither order nor number says which were planted."""
        regions = sorted(self.regions, key=lambda r: (r["onset"], r["offset"], r["label"]))
        numbers = {region["prelabel"]: number for number, region in enumerate(regions, 1)}

        def renumbered(rows: list[Json]) -> list[Json]:
            return [row | {"prelabel": numbers.get(row["prelabel"])} for row in rows]

        return type(self)(renumbered(regions), renumbered(self.errors))


def condition_of(settings: AnnotateSettings) -> Json:
    """The settings on which a set depends, less defaults, so that new ones can be added."""
    assert settings.prelabels
    source = settings.prelabels.model_dump(mode="json", exclude_defaults=True)
    return {"prelabels": source, "labels": settings.labels}


def write_sets(folder: Path, stimulus: str, sets: list[tuple[Json, PrelabelSet]]) -> None:
    (folder / "prelabels").mkdir(exist_ok=True)
    entries = [{"condition": condition} | asdict(own) for condition, own in sets]
    (folder / "prelabels" / f"{stimulus}.json").write_text(json.dumps(entries))


@lru_cache(maxsize=4096)
def _stored(name: str) -> list[Json]:
    entries: list[Json] = json.loads(files.local_file(name).read_text())
    return entries


def set_of(trial: Trial[AnnotateSettings]) -> PrelabelSet:
    """Treat it as read-only."""
    if not trial.settings.prelabels:
        return PrelabelSet()
    condition = condition_of(trial.settings)
    entries = _stored(f"{trial.study.prefix}/prelabels/{trial.stimulus.key}.json")
    entry = next(entry for entry in entries if entry["condition"] == condition)
    return PrelabelSet(entry["regions"], entry["errors"])
