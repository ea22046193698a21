from pathlib import Path

import click

from earmark.cli.commands import collect_garbage_rarely
from earmark.cli.terminal import open_study, terminal_user
lazy from earmark.analysis.export import write_export
lazy from earmark.collect.export import dataset_of
lazy from earmark.recruit import audit
lazy from earmark.storage import scratch


@click.command("export")
@click.argument("name")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--rehearsal", is_flag=True, help="The rehearsal's data, not the real study's.")
@click.option("--format", default="full", help="full, csv, jams, audacity, raven or dcase.")
@click.option("--worker-ids", is_flag=True, help="Add recruiters' ids, which identify people.")
def command(name: str, out: Path, rehearsal: bool, format: str, worker_ids: bool) -> None:
    """Write a study's tidy tables, with JAMS and audio."""
    collect_garbage_rarely()
    study = open_study(name)
    dataset = dataset_of(study, rehearsal=rehearsal, worker_ids=worker_ids)
    if worker_ids:
        audit.note(study, terminal_user(), "worker ids exported", "in an export")
    with scratch.also_in(out):
        write_export(dataset, out, format.lower())
    people = "simulated participants" if dataset.info.simulated else "participants"
    click.echo(f"Wrote {out}: {len(dataset.participants)} {people}, {len(dataset.trials)} trials.")
