import time
from pathlib import Path

import click

from earmark.cli.commands import open_site, progress_bar
lazy from earmark.backup.backups import back_up


@click.command("backup")
@click.argument("name", metavar="FILE", type=click.Path())
def command(name: str) -> None:
    """Save the whole site to FILE, while it runs.

    If FILE is a folder, or ends with /, the backup goes in that folder, named by the time.
    """
    open_site()

    file = Path(name)
    if file.is_dir() or name.endswith("/"):
        file /= time.strftime("earmark-%Y%m%d-%H%M%S.zip")
    with progress_bar("Backing up") as progress:
        back_up(file, progress)
    size = file.stat().st_size / 1e6
    click.echo(f"Wrote {file} ({size:.1f} MB). It holds participants' data: keep it private.")
