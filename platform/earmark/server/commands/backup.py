import time
from pathlib import Path

import click

from earmark.server.commands import open_site, progress_bar


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Save the whole site to FILE, while it runs.

    If FILE is a folder, or a new name with no extension, the backup goes in that folder, named by
    the time.
    """
    open_site()
    from earmark.server.backups import back_up

    if file.is_dir() or not (file.suffix or file.exists()):
        file /= time.strftime("earmark-%Y%m%d-%H%M%S.zip")
    with progress_bar("Backing up") as progress:
        back_up(file, progress)
    size = file.stat().st_size / 1e6
    click.echo(f"Wrote {file} ({size:.1f} MB). It holds participants' data: keep it private.")
