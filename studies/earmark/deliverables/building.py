"""The job that builds a report, an export or an archive. Only workers and commands import this."""

import secrets
from pathlib import Path

from earmark.base import EarmarkError, Progress
from earmark.collect.export import dataset_of
from earmark.collect.models import Mode, Study
from earmark.deliverables import cleanup, downloads
from earmark.deliverables.archive.packing import pack
from earmark.deliverables.models import Deliverable
from earmark.storage import files, scratch, zips
from earmark.storage.disk import files_below
lazy from earmark.analysis.export import write_export
lazy from earmark.report import build_report

Kind = Deliverable.Kind


def build(deliverable_id: int, progress: Progress) -> None:
    row = Deliverable.objects.filter(id=deliverable_id, prefix="")
    deliverable = row.select_related("study").first()
    if not deliverable:
        # A try that was killed may have stored files after its row was erased.
        return cleanup.remove_orphans()
    facts, prefix = _facts(deliverable), f"{deliverable.home}/{secrets.token_hex(8)}"
    try:
        with scratch.folder() as folder:
            kept = _write(deliverable, folder, progress)
            files.store({f"{prefix}/{name}": path for name, path in kept.items()})
            size = kept[downloads.BUNDLE].stat().st_size
        if _facts(deliverable) != facts:
            # It may show the people as they were before the change, or after.
            facts["fingerprint"] = 0
        if not row.update(prefix=prefix, size=size, **facts):
            raise EarmarkError("Someone's data was erased while this was built. Build it again.")
    except BaseException:
        files.remove(prefix)
        raise
    downloads.siblings(deliverable).filter(id__lt=deliverable.id).delete()


def build_report_now(study: Study, rehearsal: bool = True) -> None:
    """Build in this process."""
    report = downloads.unsaved(study, downloads.ResultOrder(kind="report", rehearsal=rehearsal))
    report.save()
    build(report.id, lambda done, total: None)


def _facts(deliverable: Deliverable) -> dict[str, int]:
    study, mode = deliverable.study, deliverable.mode
    return {
        "completed": downloads.count_completed(study, mode),
        "simulated": study.participants.filter(mode=mode, simulated=True).exists(),
        "fingerprint": downloads.fingerprint_of(study, deliverable.kind, mode),
    }


def _write(deliverable: Deliverable, folder: Path, progress: Progress) -> dict[str, Path]:
    """The files to keep, by name."""
    study, out, bundle = deliverable.study, folder / "out", folder / downloads.BUNDLE
    if deliverable.kind == Kind.ARCHIVE:
        pack(study, bundle, deliverable.worker_ids, progress)
        return {downloads.BUNDLE: bundle}
    rehearsal = deliverable.mode == Mode.REHEARSAL
    is_report = deliverable.kind == Kind.REPORT
    dataset = dataset_of(
        study, rehearsal=rehearsal, worker_ids=deliverable.worker_ids, interactions=not is_report
    )
    if is_report:
        build_report(dataset, out, one_column=True, progress=progress)
    else:
        write_export(dataset, out, deliverable.format, progress=progress)
    parts = {path.relative_to(out).as_posix(): path for path in sorted(files_below(out))}
    with zips.writing(bundle) as archive:
        for name, path in parts.items():
            zips.add(archive, path, name)
    return {downloads.BUNDLE: bundle} | (parts if is_report else {})
