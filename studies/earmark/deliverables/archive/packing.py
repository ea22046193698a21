"""Writes an archive."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from itertools import batched
from pathlib import Path
from typing import Any

from django.db.models import JSONField, TextField
from django.db.models.functions import Cast

from earmark.base import EarmarkError, Progress
from earmark.collect.export import snapshot
from earmark.collect.models import Participant, Study
from earmark.db.rows import column_fields
from earmark.deliverables.archive.tables import (
    BATCH,
    FORMAT,
    MANIFEST,
    Table,
    rows_of,
    tables,
)
from earmark.deliverables.archive.versions import VERSION
from earmark.monitoring.roster import built
from earmark.recruit.models import UNFINISHED
from earmark.storage import files, zips


def pack(study: Study, out: Path, worker_ids: bool, progress: Progress) -> None:
    with zips.writing(out) as archive:
        with snapshot():
            study.refresh_from_db()
            built(study)
            _require_settled(study)
            counts = {table: rows_of(table, study).count() for table in tables()}
            stored = {f"files{n.removeprefix(study.prefix)}": n for n in files.names(study.prefix)}
            stored |= {name: name for name in study.uploads.values_list("stored", flat=True)}
            done, total = 0, sum(counts.values()) + len(stored)
            for table in counts:
                name = f"rows/{table._meta.label_lower}.jsonl"
                with archive.open(name, "w", force_zip64=True) as lines:
                    for batch in batched(_lines(table, study, worker_ids), BATCH):
                        lines.write("".join(batch).encode())
                        progress(done := done + len(batch), total)
        for name, source in stored.items():
            zips.add(archive, files.local_file(source), name)
            progress(done := done + 1, total)
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "earmark": version("earmark"),
            "name": study.name,
            "rows": {table._meta.label_lower: count for table, count in counts.items()},
            "files": len(stored),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))


def _lines(table: Table, study: Study, worker_ids: bool) -> Iterator[str]:
    """A JSON column goes in as the text that the database holds, which saves parsing it."""
    fields = column_fields(table)
    hides = table is Participant and not worker_ids
    as_text = [f.attname for f in fields if isinstance(f, JSONField) and not hides]
    others = [field.attname for field in fields if field.attname not in as_text]
    encode = json.JSONEncoder(default=str, separators=(",", ":")).encode
    rows = rows_of(table, study).order_by("pk")
    casts = [Cast(name, TextField()) for name in as_text]
    for values in rows.values_list(*others, *casts).iterator(BATCH):
        row = dict(zip(others, values, strict=False))
        if hides:
            _drop_worker_id(row)
        texts = zip(as_text, values[len(others) :], strict=True)
        rest = "".join([f',"{name}":{text or "null"}' for name, text in texts])
        yield f"{encode(row)[:-1]}{rest}}}\n"


def _require_settled(study: Study) -> None:
    """Both installations would go on with these, and could pay twice."""
    if study.payments.filter(state__in=UNFINISHED) or study.listings.filter(pending=True):
        raise EarmarkError(f"{study} has payments or places on their way. Archive it after those.")


def _drop_worker_id(person: dict[str, Any]) -> None:
    # A panel's way back holds the id.
    if person["worker_id"] and person["worker_id"] in json.dumps(person["exits"]):
        person["exits"] = {}
    person["worker_id"] = ""
