import json

import click

from earmark.cli.terminal import open_study, show_table, terminal_user
lazy from earmark.base.wording import duration, score
lazy from earmark.collect import erasure
lazy from earmark.http.api import validated
lazy from earmark.monitoring import review
lazy from earmark.monitoring.roster import Roster
lazy from earmark.recruit import audit

worker_ids_option = click.option("--worker-ids", is_flag=True, help="Add recruiters' ids.")


@click.group("people")
def command() -> None:
    """Review a study's participants, and exclude or erase some."""


@command.command("list")
@click.argument("name")
@click.option("--rehearsal", is_flag=True, help="The rehearsal's people.")
@click.option("--status", help="Such as completed, active or lapsed.")
@click.option("--flag", help="any, speeding, not_listening or failed_check.")
@click.option("--search", default="", help="Part of a pseudonym, a code or a worker id.")
@click.option("--sort", default="newest", help="newest, seconds or score.")
@worker_ids_option
@click.option("--json", "as_json", is_flag=True)
def list_(name: str, rehearsal: bool, worker_ids: bool, as_json: bool, **wanted: str) -> None:
    """Show each person's status, time, score and flags."""
    study = open_study(name)
    roster = Roster(study, rehearsal, most=None)
    chosen = review.select(roster, validated(review.Filter, wanted), as_owner=True)
    people = review.people_of(roster, chosen, terminal_user() if worker_ids else None)
    if as_json:
        return click.echo(json.dumps([person.model_dump() for person in people]))
    rows = [
        (
            f"{p.participant} (simulated)" if p.simulated else p.participant,
            p.status,
            "/".join((p.cell or {}).values()),
            duration(p.seconds),
            score(p.score),
            ",".join(p.flags),
            p.worker_id or "",
        )
        for p in people
    ]
    id_heading = "worker id" if worker_ids else ""
    headings = ("participant", "status", "cell", "time", "score", "flags", id_heading)
    show_table([headings, *rows])


@command.command()
@click.argument("name")
@click.argument("participant")
@worker_ids_option
def show(name: str, participant: str, worker_ids: bool) -> None:
    """Print a person's trials beside the truth, and their answers, as JSON."""
    study = open_study(name)

    work = review.work_of(study, participant, terminal_user() if worker_ids else None)
    click.echo(work.model_dump_json(indent=2))


@command.command()
@click.argument("name")
@click.argument("participant")
@click.option("--reason", required=True)
def exclude(name: str, participant: str, reason: str) -> None:
    """Leave a person out of the analysis, and reopen their place."""
    study = open_study(name)

    review.exclude(study, participant, reason, terminal_user())
    click.echo(f"{participant} is excluded.")


@command.command()
@click.argument("name")
@click.argument("participant")
def reinstate(name: str, participant: str) -> None:
    """Undo an exclusion. If the place has been taken since, the person is surplus."""
    study = open_study(name)

    click.echo(f"{participant} is now {review.reinstate(study, participant, terminal_user())}.")


@command.command()
@click.argument("name")
@click.argument("participant")
@click.confirmation_option(prompt="Erase this person's answers? This cannot be undone.")
def withdraw(name: str, participant: str) -> None:
    """Erase the answers of a person who asks for it, as their own Withdraw button does."""
    study = open_study(name)
    erasure.withdraw(review.find_person(study, participant))
    audit.note(study, terminal_user(), "participant withdrawn", participant)
    click.echo(f"{participant} is withdrawn, and their answers are erased.")
