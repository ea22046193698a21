import click

from earmark.cli.commands import open_site


@click.command("worker")
def command() -> None:
    """Run background jobs, beside `serve --no-worker`."""
    open_site()
    from earmark.jobs.worker import start_chores, start_tidying, work

    start_chores()
    start_tidying()
    work()
