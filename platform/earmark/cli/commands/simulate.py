import json

import click

from earmark.cli.commands import open_site, progress_bar
lazy from earmark.collect import admission, studies
lazy from earmark.collect.models import Mode, new_seed
lazy from earmark.simulation.crowd import Crowd


@click.command("simulate")
@click.argument("name")
@click.option("--url", default="http://127.0.0.1:8000", show_default=True, help="The running site.")
@click.option("--participants", type=click.IntRange(1), required=True, help="How many arrive.")
@click.option("--concurrency", type=click.IntRange(1, 2000), default=8, show_default=True)
@click.option("--dropout", type=click.FloatRange(0, 1), default=0.0, help="The share who leave.")
@click.option("--seed", type=int, help="Default: a new one for each run.")
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")
def command(
    name: str,
    url: str,
    participants: int,
    concurrency: int,
    dropout: float,
    seed: int | None,
    as_json: bool,
) -> None:
    """Fill a study's rehearsal with simulated people."""
    open_site()
    study = studies.find(name)
    params = {admission.PASS: admission.make_pass(study, Mode.REHEARSAL, simulated=True)}
    crowd = Crowd(url, study.name, params, dropout, new_seed() if seed is None else seed)
    with progress_bar("Simulated people") as progress:
        outcome = crowd.send(participants, concurrency, progress)
    summary = (
        "Simulated people: {completed} completed and {dropped_out} dropped out. They saved "
        "{trials_saved} trials, {saves_per_second} a second, with {errors} errors."
    )
    full = " The rehearsal is full." if outcome["full"] else ""
    click.echo(json.dumps(outcome) if as_json else summary.format(**outcome) + full)
    if crowd.problems:
        raise click.ClickException(crowd.problems[0])
