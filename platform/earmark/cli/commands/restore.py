from pathlib import Path

import click

from earmark.cli.commands import open_site, progress_bar
lazy from earmark.backup.backups import restore


@click.command("restore")
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--replace", is_flag=True, help="Replace this site's data, after backing it up.")
def command(file: Path, replace: bool) -> None:
    """Bring back the site that `earmark backup` saved to FILE."""
    open_site()

    with progress_bar("Restoring") as progress:
        restored = restore(file, replace, progress)
    click.echo(f"The site is as it was at {restored.made_at}.")
    if restored.replaced:
        click.echo(f"The data that this replaced is in {restored.replaced}")
    if restored.advice:
        click.echo(restored.advice, err=True)
