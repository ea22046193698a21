from pathlib import Path

import click

from earmark.base import EarmarkError
from earmark.cli.commands import open_site, progress_bar
from earmark.cli.terminal import open_study, terminal_user
lazy from earmark.accounts import users
lazy from earmark.deliverables.archive.packing import pack
lazy from earmark.deliverables.archive.unpacking import unpack
lazy from earmark.recruit import audit
lazy from earmark.storage import scratch


@click.group("archive")
def command() -> None:
    """Move a study, with all its data, to another installation."""


@command.command()
@click.argument("name")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--worker-ids", is_flag=True, help="Add recruiters' ids, which identify people.")
def create(name: str, out: Path, worker_ids: bool) -> None:
    """Write the study as one zip file."""
    if out.exists():
        raise EarmarkError(f"{out} exists already. Choose another name.")
    study = open_study(name)
    with scratch.beside(out) as folder, progress_bar("Packing") as progress:
        pack(study, folder / out.name, worker_ids, progress)
        if worker_ids:
            audit.note(study, terminal_user(), "worker ids exported", "in an archive")
        (folder / out.name).rename(out)
    click.echo(f"Wrote {out}, {'with' if worker_ids else 'without'} worker ids.")


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", default="", help="Another name, if its own is taken here.")
@click.option("--owner", metavar="USER", help="Who owns it in the console.")
def import_(file: Path, name: str, owner: str | None) -> None:
    """Bring an archive in. A study that was open arrives paused."""
    open_site()
    user = users.find_user(owner) if owner else None
    with progress_bar("Importing") as progress:
        study = unpack(file, name, user, terminal_user(), progress)
    click.echo(f"Imported {study}, which is {study.state}.")
