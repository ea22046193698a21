from pathlib import Path

import click

from earmark.server.commands import open_site, progress_bar
from earmark.server.terminal import terminal_user


@click.group("study")
def command() -> None:
    """Create a study, and open, pause or close it."""


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Replace a study of this name that never opened.")
def create(file: Path, replace: bool) -> None:
    """Make the stimuli and the places of the study in FILE."""
    from earmark.design import load_study

    design = load_study(file)
    open_site()
    from earmark.collect.creation import create_study

    with progress_bar("Making stimuli") as progress:
        study = create_study(design, replace=replace, progress=progress)
    sounds = "synthetic stimuli" if study.about["synthetic"] else "stimuli"
    count = study.stimuli.filter(role="main").count()
    click.echo(
        f"Created {study.name}: {count} {sounds}, {design.places} places in "
        f"{len(design.cells())} cells. Next: earmark study open {study.name}"
    )
    if study.advice:
        click.echo(f"Warning: {study.advice}", err=True)


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
def check(file: Path) -> None:
    """Read FILE and its texts, and create nothing."""
    from earmark.design import load_study

    design = load_study(file)
    click.echo(f"{design.name}: {design.places} places in {len(design.cells())} cells.")
    for cell in design.cells():
        click.echo("  " + ", ".join(f"{factor}={level}" for factor, level in cell.items()))
    for _, step in design.placed_steps():
        questions = getattr(step, "questions", [])
        click.echo(f"- {step.kind} {', '.join(question.id for question in questions)}".rstrip())


def _move(name: str, state: str) -> None:
    open_site()
    from earmark.collect import studies
    from earmark.recruit import lifecycle
    from earmark.recruit.services import recruiter_of

    study = studies.find(name)
    at_service = lifecycle.move(study, state, terminal_user(), wait=True)
    link = recruiter_of(study).link
    way_in = f"Its link is {link}" if link else f"For its links: earmark recruit links {name}"
    click.echo(f"{study.name} is {study.state}. {way_in}\n{at_service}".rstrip())


@command.command("open")
@click.argument("name")
def open_(name: str) -> None:
    """Let people take part. This freezes the study."""
    _move(name, "open")


@command.command()
@click.argument("name")
def pause(name: str) -> None:
    """Admit nobody for now. Those who have begun can finish."""
    _move(name, "paused")


@command.command()
@click.argument("name")
def close(name: str) -> None:
    """Admit nobody more. Those who have begun can finish."""
    _move(name, "closed")


@command.command("list")
def list_() -> None:
    """Show each study's state, and how many places are completed."""
    open_site()
    from earmark.collect import studies

    for study in studies.with_counts():
        counts = f"{study.completed}/{study.places} completed"
        click.echo(f"{study.name:24} {study.state:8} {counts:22} {study.link}")


@command.command("clear-rehearsal")
@click.argument("name")
def clear_rehearsal(name: str) -> None:
    """Erase the rehearsal's data and free its places."""
    open_site()
    from earmark.collect import studies

    studies.clear_rehearsal(studies.find(name))
    click.echo(f"The rehearsal of {name} is empty.")
