import click

from earmark.base import EarmarkError
from earmark.cli.terminal import ask, open_study, show_table, sync_now, terminal_user, yes_option
lazy from earmark.http.api import validated
lazy from earmark.recruit import orders, overview, payees, sending
lazy from earmark.recruit.budget import Position, change
lazy from earmark.recruit.services import recruiter_of


@click.group("pay")
def command() -> None:
    """Approve, reject and give bonuses, each at most once.

    PEOPLE are pseudonyms, receipt codes, link names, worker ids or submission ids.
    """


def _order(name: str, yes: bool, people: tuple[str, ...], **fields: str) -> None:
    study = open_study(name)
    order = validated(orders.Order, {"people": list(people), **fields})
    by_hand = payees.is_by_hand(recruiter_of(study))
    if not by_hand:
        sync_now(study)
    quote = orders.quote(study, order)
    if not (quote.lines or people):
        for skipped in quote.skipped:
            click.echo(f"Left out: {skipped.name}. {skipped.reason}")
        click.echo("Nothing is due.")
        return
    ask(quote, yes)
    orders.confirm(study, quote.confirmation, terminal_user())
    if not by_hand:
        try:
            sync_now(study)
        except EarmarkError as error:
            raise EarmarkError(
                f"{error} The order is recorded, and `earmark recruit sync {name}` takes it up "
                "again without paying anyone twice."
            ) from None
    outcomes = overview.outcomes(study, order.kind, [line.payee for line in quote.lines])
    click.echo(", ".join(f"{len(group)} {state}" for state, group in outcomes.items()) + ".")
    if failed := outcomes.get("failed"):
        raise EarmarkError("\n".join(f"{payment.payee}: {payment.note}" for payment in failed))


@command.command()
@click.argument("name")
@click.argument("people", nargs=-1)
@yes_option
def approve(name: str, people: tuple[str, ...], yes: bool) -> None:
    """Pay the reward to PEOPLE, or to everyone to whom it is plainly due."""
    _order(name, yes, people, kind="reward")


@command.command()
@click.argument("name")
@click.argument("people", nargs=-1, required=True)
@click.option("--message", required=True, help="Why. Prolific needs 100 characters or more.")
@click.option(
    "--category",
    type=click.Choice(["failed_check", "low_effort", "no_data", "other"], case_sensitive=False),
    default="other",
)
@yes_option
def reject(name: str, people: tuple[str, ...], message: str, category: str, yes: bool) -> None:
    """Refuse PEOPLE the reward."""
    _order(name, yes, people, kind="rejection", message=message, category=category.upper())


@command.command()
@click.argument("name")
@click.argument("people", nargs=-1)
@click.option("--message", default="", help="What workers on Mechanical Turk read with it.")
@yes_option
def bonus(name: str, people: tuple[str, ...], message: str, yes: bool) -> None:
    """Pay the study file's bonus by score to PEOPLE, or to everyone who has earned one."""
    _order(name, yes, people, kind="bonus", message=message)


@command.command()
@click.argument("name")
@click.argument("people", nargs=-1, required=True)
@click.option("--amount", required=True, help="For each person, such as 1.50.")
@click.option("--message", default="", help="What workers on Mechanical Turk read with it.")
@yes_option
def extra(name: str, people: tuple[str, ...], amount: str, message: str, yes: bool) -> None:
    """Pay PEOPLE an amount of your choice, as for partial work. Once a person."""
    _order(name, yes, people, kind="extra", amount=amount, message=message)


@command.command()
@click.argument("name")
@click.argument("person")
@click.argument("outcome", type=click.Choice(["paid", "not-paid"], case_sensitive=False))
def resolve(name: str, person: str, outcome: str) -> None:
    """Say what became of a bonus in doubt, after looking on the service's own site."""
    study = open_study(name)

    click.echo(sending.resolve(study, person, outcome == "paid", terminal_user()))


@command.command("list")
@click.argument("name")
@click.option("--worker-ids", is_flag=True, help="Show the service's id for each person.")
def list_(name: str, worker_ids: bool) -> None:
    """Show who is due what, and what has been paid."""
    study = open_study(name)

    view = overview.payments(study, size=None, asker=terminal_user() if worker_ids else None)
    rows = [("Person", "Id", "Code", "Here", "On the service", "Payments", "Note")]
    for row in view.people:
        paid = ", ".join(f"{p.kind} {p.amount} {p.state}" for p in row.payments)
        paid = paid or ("reward due" if row.due else "")
        rows.append(
            (row.name, row.worker_id, row.code, row.status, row.service_status, paid, row.note)
        )
    kept = [column for column in zip(*rows, strict=True) if any(column[1:])]
    show_table(zip(*kept, strict=True))
    _show_budget(view.budget)


@command.command()
@click.argument("name")
@click.option("--cap", help="The most that the study may cost, fees included.")
@click.option("--fee-percent", help="What the service adds to each payment, tax included.")
def budget(name: str, cap: str | None, fee_percent: str | None) -> None:
    """Show the budget, or change it."""
    study = open_study(name)

    _show_budget(change(study, terminal_user(), cap, fee_percent))


def _show_budget(position: Position) -> None:
    cap = "none" if position.cap is None else f"{position.cap:,.2f} {position.currency}"
    left = "" if position.left is None else f", {position.left:,.2f} left"
    click.echo(
        f"Budget: {cap}. {position.spent:,.2f} spent, {position.promised:,.2f} promised{left}. "
        f"Fee: {position.fee_percent.normalize():f}%."
    )


@command.command()
@click.argument("name")
def log(name: str) -> None:
    """Show the audit log, oldest first."""
    entries = open_study(name).audit_entries.order_by("id")
    show_table((f"{entry.at:%F %T}", entry.actor, entry.action, entry.detail) for entry in entries)
