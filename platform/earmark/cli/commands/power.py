import json
import math
from typing import Any

import click
lazy import pandas as pd

from earmark.base.task_types import load_task
from earmark.cli import commands
from earmark.cli.commands.report import open_source, source_options
lazy from earmark.analysis import conditions, plan_model, power
lazy from earmark.report import plan_wording
lazy from earmark.report.sections.plan import with_exclusions

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
CLEAR_GAIN = 0.02


@click.command("power", context_settings={"show_default": True})
@source_options
@click.option(
    "--outcome",
    help="Any that a plan may name. Default: the plan's, or else the task's first, as segment_f.",
)
@click.option(
    "--difference",
    type=click.FloatRange(0, 10),
    help="The smallest contrast, or gap between a factor's extreme levels, that matters. "
    "Default: the plan's smallest effect, or else the pilot's.",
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
    outcome: str | None,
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
    everyone = open_source(**source)
    data = with_exclusions(everyone)
    # Any other outcome is exploratory, and gets the test that the report gives those.
    plan = data.info.plan if data.info.plan and outcome in (None, data.info.plan.outcome) else None
    task, outcome = (plan.task, plan.outcome) if plan else conditions.find_outcome(data, outcome)
    difference = plan.margin if plan and difference is None else difference
    with commands.progress_bar("Forecasting") as progress:
        options: dict[str, Any] = {"sizes": sorted(set(sizes)) or power.SIZES, "runs": runs}
        options |= {"difference": difference, "alpha": alpha, "seed": seed, "progress": progress}
        if plan:
            curve = power.plan_power_curve(plan_model.fit_plan(data, plan), data.info, **options)
        else:
            trials = conditions.outcome_trials(data, task, outcome)
            # Every time is censored as the time on task is.
            column = "log_seconds" if load_task(task).outcomes()[outcome].is_time else outcome
            trials = trials.assign(**{column: trials[outcome]})
            curve = power.power_curve(trials, column, data.info, **options)
    needed = power.people_needed(curve, target)
    planned = enumerate(plan.contrasts if plan else (), 1)
    contrasts = {str(number): plan_wording.contrast(given) for number, given in planned}
    if as_json:
        about = {"outcome": outcome, "simulated": data.info.simulated, "needed": needed}
        click.echo(json.dumps(about | {"contrasts": contrasts, "curve": curve.to_dict("records")}))
        return
    if data.info.simulated:
        click.echo("This pilot's participants are simulated.")
    for number, text in contrasts.items():
        click.echo(f"Planned contrast {number}: {text}")
    if excluded := len(everyone.people) - len(data.people):
        click.echo(
            f"The plan's rules exclude {excluded} of the pilot's {len(everyone.people)} people. "
            "These sizes count those who are kept."
        )
    click.echo(f"Power for {outcome} at alpha {alpha} after Holm's adjustment, by people a cell:")
    _show(curve, "power")
    if "equivalence" in curve:
        click.echo("The chance of showing equivalence, if there is no effect:")
        _show(curve, "equivalence")
    for name, rows in curve.groupby("factor", sort=False):
        size, gap = needed[str(name)], rows["difference"].iloc[0]
        advice = f"{size} people a cell give" if size else "no size that was tried gives"
        effect = f"a difference of {gap:.3f}"
        if plan and plan.is_time:
            effect += f" in log seconds (a ratio of {math.exp(gap):.2f})"
        click.echo(
            f"{'Contrast ' if plan else ''}{name}: {advice} {target:.0%} power for {effect}."
        )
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


def _show(curve: pd.DataFrame, column: str) -> None:
    table = curve.pivot_table(column, "factor", "per_cell", sort=False)
    click.echo(table.rename_axis(index=None, columns=None).to_string(float_format="{:.2f}".format))
