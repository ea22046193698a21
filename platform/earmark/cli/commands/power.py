import json
from typing import Any

import click

from earmark.cli import commands
from earmark.cli.commands.report import open_source, source_options

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
CLEAR_GAIN = 0.02
OUTCOMES = ["segment_f", "segment_precision", "segment_recall", "event_f", "log_seconds"]


@click.command("power", context_settings={"show_default": True})
@source_options
@click.option("--outcome", type=click.Choice(OUTCOMES), default="segment_f")
@click.option(
    "--difference",
    type=click.FloatRange(0, 10),
    help="The smallest gap between a factor's extreme levels that matters. Default: the pilot's.",
)
@click.option("--power", "target", type=SHARE, default=0.8, help="The chance of finding it.")
@click.option("--alpha", type=SHARE, default=0.05, help="The level of the adjusted test.")
@click.option(
    "--per-cell",
    "sizes",
    type=click.IntRange(2, 2000),
    multiple=True,
    help="A size to try; repeat.",
)
@click.option("--runs", type=click.IntRange(20, 10_000), default=4000, help="Draws a size.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    outcome: str,
    difference: float | None,
    target: float,
    alpha: float,
    sizes: tuple[int, ...],
    runs: int,
    as_json: bool,
    seed: int,
    **source: Any,
) -> None:
    """Say from a pilot how many people a cell needs, and when more scenes help more."""
    commands.collect_garbage_rarely()
    data = open_source(**source)
    from earmark.analysis import power, scores

    trials = data.analysed if outcome == "log_seconds" else scores.Scoring(data).trials
    with commands.progress_bar("Forecasting") as progress:
        curve = power.power_curve(
            trials,
            outcome,
            data.info,
            sizes=sorted(set(sizes)) or power.SIZES,
            difference=difference,
            runs=runs,
            alpha=alpha,
            seed=seed,
            progress=progress,
        )
    needed = power.people_needed(curve, target)
    if as_json:
        about = {"outcome": outcome, "simulated": data.info.simulated, "needed": needed}
        click.echo(json.dumps(about | {"curve": curve.to_dict("records")}))
        return
    if data.info.simulated:
        click.echo("This pilot's participants are simulated.")
    click.echo(f"Power for {outcome} at alpha {alpha} after Holm's adjustment, by people a cell:")
    table = curve.pivot_table("power", "factor", "per_cell", sort=False)
    click.echo(table.rename_axis(index=None, columns=None).to_string(float_format="{:.2f}".format))
    for name, rows in curve.groupby("factor", sort=False):
        size, gap = needed[str(name)], rows["difference"].iloc[0]
        advice = f"{size} people a cell give" if size else "no size that was tried gives"
        click.echo(f"{name}: {advice} {target:.0%} power for a difference of {gap:.3f}.")
        short = rows[rows["power"] < target]
        better = short[short["twice_the_scenes"] > short["twice_the_people"] + CLEAR_GAIN]
        for row in better.head(1).itertuples():
            click.echo(
                f"  From {row.per_cell} people a cell, more scenes help more than more people: "
                f"twice the scenes give {row.twice_the_scenes:.0%}, "
                f"and twice the people {row.twice_the_people:.0%}."
            )
    if difference is None:
        click.echo(
            "A small pilot tends to overstate effects: set --difference to one that matters."
        )
