import click

from earmark.cli.commands import open_site
lazy from earmark.jobs.worker import start_chores, start_tidying, work


@click.command("worker")
def command() -> None:
    """Run background jobs, beside `serve --no-worker`."""
    open_site()

    start_chores()
    start_tidying()
    work()
