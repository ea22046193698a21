"""The job that builds a report, an export or an archive. Only workers and commands import this."""

import secrets
import tempfile
from pathlib import Path

from earmark.base import EarmarkError, Progress
from earmark.collect.export import dataset_of
from earmark.collect.models import Mode
from earmark.deliverables import downloads
from earmark.deliverables.archive.packing import pack
from earmark.deliverables.models import Deliverable
from earmark.storage import files, zips
from earmark.storage.disk import files_below

Kind = Deliverable.Kind


def build(deliverable_id: int, progress: Progress) -> None:
    row = Deliverable.objects.filter(id=deliverable_id, prefix="")
    deliverable = row.select_related("study").first()
    if not deliverable:
        return
    people = deliverable.study.participants.filter(mode=deliverable.mode)
    completed, cohort = downloads.cohort_of(deliverable.study, deliverable.mode)
    facts = {"completed": completed, "cohort": cohort}
    prefix = f"{deliverable.home}/{secrets.token_hex(8)}"
    try:
        with tempfile.TemporaryDirectory(prefix="earmark-") as scratch:
            kept = _write(deliverable, Path(scratch), progress)
            files.store({f"{prefix}/{name}": path for name, path in kept.items()})
            facts["size"] = kept[downloads.BUNDLE].stat().st_size
        if not row.update(prefix=prefix, simulated=people.filter(simulated=True).exists(), **facts):
            raise EarmarkError("Someone's data was erased while this was built. Build it again.")
    except BaseException:
        files.remove(prefix)
        raise
    downloads.siblings(deliverable).filter(id__lt=deliverable.id).delete()


def _write(deliverable: Deliverable, scratch: Path, progress: Progress) -> dict[str, Path]:
    """The files to keep, by name."""
    study, out, bundle = deliverable.study, scratch / "out", scratch / downloads.BUNDLE
    if deliverable.kind == Kind.ARCHIVE:
        pack(study, bundle, deliverable.worker_ids, progress)
        return {downloads.BUNDLE: bundle}
    rehearsal = deliverable.mode == Mode.REHEARSAL
    is_report = deliverable.kind == Kind.REPORT
    dataset = dataset_of(
        study, rehearsal=rehearsal, worker_ids=deliverable.worker_ids, interactions=not is_report
    )
    if is_report:
        from earmark.report import build_report

        build_report(dataset, out, progress=progress)
    else:
        from earmark.analysis.export import write_export

        write_export(dataset, out, deliverable.format, progress=progress)
    parts = {path.relative_to(out).as_posix(): path for path in sorted(files_below(out))}
    with zips.writing(bundle) as archive:
        for name, path in parts.items():
            zips.add(archive, path, name)
    return {downloads.BUNDLE: bundle} | (parts if is_report else {})
