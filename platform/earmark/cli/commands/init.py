from pathlib import Path

import click

lazy from earmark.design.templating import write_template


@click.command("init")
@click.argument("template")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(template: str, folder: Path) -> None:
    """Write an example study into DIR: seeing-sound or ised."""
    write_template(template, folder)
    file = folder / "study.yaml"
    click.echo(f"Wrote {file} and its texts. Edit them, then: earmark study create {file}")
