import click
lazy import yaml

lazy from earmark.design.strings import default_strings


@click.command("strings")
def command() -> None:
    """Print every string that a participant sees, to reword or translate."""
    click.echo(yaml.safe_dump(default_strings(), allow_unicode=True, sort_keys=False), nl=False)
