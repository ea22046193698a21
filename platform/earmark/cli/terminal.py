"""What several commands share."""

import getpass
import os
from collections.abc import Iterable, Sequence

import click

from earmark.base import EarmarkError
from earmark.cli.commands import open_site, progress_bar
lazy from earmark.collect import studies
lazy from earmark.collect.models import Study
lazy from earmark.recruit.quotes import Quote
lazy from earmark.recruit.sync import sync

yes_option = click.option("--yes", is_flag=True, help="Show the total, and go on without asking.")


def terminal_user() -> str:
    """Who the audit log says acted."""
    try:
        name = getpass.getuser()
    except KeyError, OSError:
        name = f"user {os.getuid()}"
    return f"{name} (command line)"


def open_study(name: str) -> Study:
    open_site()

    return studies.find(name)


def show_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())


def ask(quote: Quote, yes: bool) -> None:
    """Show a quote, and return only if it is to go ahead."""
    show_table(
        (line.name, line.status, "" if line.score is None else f"{line.score:.2f}", line.amount)
        for line in quote.lines
    )
    for skipped in quote.skipped:
        click.echo(f"Left out: {skipped.name}. {skipped.reason}")
    click.echo(
        f"{quote.summary}. Total: {quote.total:,.2f} {quote.currency} "
        f"({quote.amount:,.2f} and {quote.fees:,.2f} in fees)."
    )
    if quote.obstacle:
        raise EarmarkError(quote.obstacle)
    if quote.left_after is not None:
        click.echo(f"The budget would have {quote.left_after:,.2f} {quote.currency} left.")
    for note in quote.notes:
        click.echo(note)
    if not yes:
        click.confirm("Go ahead?", abort=True)


def sync_now(study: Study) -> None:
    with progress_bar("Calling the service") as progress:
        sync(study, progress)
