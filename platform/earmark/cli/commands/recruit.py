from pathlib import Path

import click

from earmark.cli.terminal import ask, open_study, show_table, sync_now, terminal_user, yes_option
lazy from earmark.recruit import listings
lazy from earmark.recruit.launch import checks
lazy from earmark.recruit.overview import recruiting


@click.group("recruit")
def command() -> None:
    """Hand out links, or publish places on Prolific or Mechanical Turk."""


@command.command()
@click.argument("name")
def status(name: str) -> None:
    """Show the study's link, its completion codes, and what is on offer."""
    study = open_study(name)

    view = recruiting(study)
    rows = [("Recruiter", view.recruiter), ("Link", view.link or "Personal links only")]
    rows += [(f"Code {kind}", code) for kind, code in view.codes.items()]
    if view.has_api:
        rows += [("Places", f"{view.places_listed} published, {view.places_needed} needed")]
        rows += [("Listing", f"{x.id}: {x.state}, {x.places} places") for x in view.listings]
        rows += [(f"Work {state}", str(count)) for state, count in view.submissions.items()]
        rows += [("Last sync", f"{view.synced_at:%F %T} UTC" if view.synced_at else "Never")]
    notes = (view.warning, view.missing, view.problem)
    show_table([*rows, *(("Note", note) for note in notes if note)])


@command.command()
@click.argument("name")
def check(name: str) -> None:
    """Show the cost with fees, the hourly pay, and what stands in the way of a launch."""
    study = open_study(name)

    show_table((item.level, item.title, item.value, item.note) for item in checks(study))


@command.command()
@click.argument("name")
@click.option("--new", "count", type=int, help="Make this many links, and show only those.")
@click.option("--station", is_flag=True, help="With --new: for a lab computer, not for a person.")
def links(name: str, count: int | None, station: bool) -> None:
    """Show the personal links and the stations' links, or make some."""
    if station and count is None:
        raise click.UsageError("--station goes with --new.")
    study = open_study(name)
    from earmark.recruit import links

    made = (
        set() if count is None else set(links.make(study, count, terminal_user(), station=station))
    )
    rows = [row for row in links.rows(study) if not made or row.name in made]
    show_table((row.name, row.status, row.address) for row in rows)
    if not rows:
        click.echo(f"There are none yet. Make ten with: earmark recruit links {name} --new 10")


@command.command()
@click.argument("name")
@click.argument("link")
def revoke(name: str, link: str) -> None:
    """Let nobody begin with LINK, such as L007. Whoever has begun can finish."""
    study = open_study(name)
    from earmark.recruit import links

    links.revoke(study, link, terminal_user())
    click.echo(f"{link.upper()} is revoked.")


@command.command()
@click.argument("name")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def sheet(name: str, out: Path) -> None:
    """Write an HTML page to print, with a QR code for each unused personal link."""
    study = open_study(name)
    from earmark.recruit import links

    out.write_text(links.sheet(study), encoding="utf-8")
    click.echo(f"Wrote {out}. Open it in a browser, and print it.")


@command.command()
@click.argument("name")
def create(name: str) -> None:
    """Make a draft on Prolific, to look over before publishing. This costs nothing."""
    study = open_study(name)

    listing = listings.create_draft(study, terminal_user())
    click.echo(f"Its id on Prolific is {listing}. Next: earmark recruit publish {name}")


@command.command()
@click.argument("name")
@click.option("--places", type=int, help="The total to publish. [default: what the design needs]")
@yes_option
def publish(name: str, places: int | None, yes: bool) -> None:
    """Put places on offer, or add more. Shows the cost and asks first."""
    study = open_study(name)

    sync_now(study)
    quote = listings.quote(study, places)
    ask(quote, yes)
    listings.confirm(study, quote.confirmation, terminal_user())
    sync_now(study)
    click.echo("The places are on offer.")


@command.command()
@click.argument("name")
@click.pass_context
def sync(context: click.Context, name: str) -> None:
    """Read the submissions, free the places of those who left, and reconcile payments."""
    sync_now(open_study(name))
    context.invoke(status, name=name)
