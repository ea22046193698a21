import click


@click.command("strings")
def command() -> None:
    """Print every string that a participant sees, to reword or translate."""
    import yaml

    from earmark.design.strings import default_strings

    click.echo(yaml.safe_dump(default_strings(), allow_unicode=True, sort_keys=False), nl=False)
