from pathlib import Path

import click
lazy from django.conf import settings

from earmark.cli.commands import open_site, progress_bar
from earmark.cli.terminal import open_study, show_table, terminal_user
lazy from earmark.accounts import users
lazy from earmark.authoring import drafts, launching, members, new_studies, rehearsals, schemas
lazy from earmark.base.wording import duration, score
lazy from earmark.collect.creation import create_study
lazy from earmark.collect.studies import find
lazy from earmark.design import StudyFile, label_description, load_study
lazy from earmark.design.counterbalancing import Counterbalance, count_hearings, describe
lazy from earmark.design.named_files import named_paths
lazy from earmark.monitoring import progress
lazy from earmark.monitoring.roster import Roster, built
lazy from earmark.soundscapes import plan
lazy from earmark.soundscapes.bank import open_bank
lazy from earmark.soundscapes.examples import example_files


@click.group("study")
def command() -> None:
    """Create a study, watch it, and open, pause or close it."""


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Replace a study of this name that never opened.")
def create(file: Path, replace: bool) -> None:
    """Make the stimuli and the places of the study in FILE."""
    design = load_study(file)
    open_site()

    with progress_bar("Making stimuli") as progress:
        study = create_study(design, replace=replace, progress=progress)
    sounds = "synthetic stimuli" if study.about["synthetic"] else "stimuli"
    count = study.stimuli.filter(role="main").count()
    click.echo(
        f"Created {study.name}: {count} {sounds}, {_size(design)}. "
        f"Next: earmark study checklist {study.name}, and earmark study open {study.name}"
    )
    _warn(*study.about.get("warnings", ()), *study.about.get("sound_warnings", ()), study.advice)


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
def check(file: Path) -> None:
    """Read FILE and its texts, look for its sounds, and create nothing."""
    design = load_study(file)
    stimuli = _planned_stimuli(design)
    balance = Counterbalance(design, stimuli)
    click.echo(f"{design.name}: {_size(design)}. {count_hearings(balance.plans(), len(stimuli))}")
    _warn(balance.advice())
    if design.labels:
        click.echo(label_description.summary(design.labels))
    for cell in filter(None, design.cells()):
        click.echo(f"  {describe(cell)}")
    for factor, levels in design.within.items():
        click.echo(f"Each person meets every {factor}: {', '.join(levels)}.")
    for outer in design.steps:
        for step in (outer, *getattr(outer, "steps", [])):
            ids = ", ".join(question.id for question in getattr(step, "questions", []))
            click.echo(f"{'' if step is outer else '  '}- {step.kind} {ids}".rstrip())


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
def preregistration(file: Path) -> None:
    """Print the analysis that FILE plans, with its methods, as Markdown."""
    from earmark.design import load_study, preregistration

    design = load_study(file)
    text = preregistration.preregistration(design)
    _planned_stimuli(design)  # a plan that the recordings cannot meet must not be registered
    click.echo(text.encode(), nl=False)


def _planned_stimuli(design: StudyFile) -> dict[str, dict[str, str]]:
    """Each stimulus's levels, once the experimenter's own sounds have been found."""
    example_files(design)
    named_paths(design)
    if not design.soundscapes:
        planned = plan(design)
        _warn(*planned["info"]["warnings"], *planned["info"]["sound_warnings"])
        design.check_labels(planned["info"]["labels"])
        return {scene["id"]: scene["levels"] for scene in planned["scenes"]}
    if design.soundscapes.sounds != "builtin":
        open_bank(design)
    cells = design.stimulus_cells() * design.soundscapes.per_cell
    return {str(number): cell.levels for number, cell in enumerate(cells)}


def _warn(*warnings: str | None) -> None:
    for warning in filter(None, warnings):
        click.echo(f"Warning: {warning}", err=True)


def _size(design: StudyFile) -> str:
    cells = len(design.cells())
    places = f"{design.places} places" if design.places > 1 else "1 place"
    return places + (f" in {cells} cells" if cells > 1 else "")


def _address(link: str) -> str:
    return f"{link} on the address of `earmark serve`" if link.startswith("/") else link


def _move(name: str, state: str) -> None:
    study = open_study(name)

    at_service = launching.move(study, state, terminal_user(), wait=True)
    way_in = ""
    if state == "open" and (link := schemas.detail_of(study).link):
        way_in = f" Its link is {_address(link)}"
    elif state == "open":
        way_in = f" For its links: earmark recruit links {name}"
    click.echo(f"{study.name} is {study.state}.{way_in}\n{at_service}".rstrip())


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
    lines = schemas.studies_of(None)
    show_table(
        (
            s.name,
            s.state,
            f"{s.completed}/{s.places} completed",
            schemas.detail_of(find(s.name)).link,
        )
        for s in lines
    )
    if not lines:
        click.echo(
            "There are no studies yet. Start one with: earmark init seeing-sound my-study", err=True
        )


@command.command("clear-rehearsal")
@click.argument("name")
def clear_rehearsal(name: str) -> None:
    """Erase the rehearsal's data and free its places."""
    study = open_study(name)

    rehearsals.clear(study)
    click.echo(f"The rehearsal of {name} is empty.")


@command.command()
@click.argument("name")
def preview(name: str) -> None:
    """Print the rehearsal's link, and a link that previews each cell."""
    study = open_study(name)

    if not settings.PUBLIC_URL:
        click.echo("Put the address of `earmark serve` before each path, or set EARMARK_URL.")
    click.echo(f"Rehearsal\n  {settings.PUBLIC_URL}{rehearsals.rehearsal_path(study)}")
    for number, cell in enumerate(built(study).design.cells()):
        link = settings.PUBLIC_URL + rehearsals.preview_path(study, number)
        click.echo(f"{describe(cell) or 'Preview'}\n  {link}")


@command.command()
@click.argument("name")
def checklist(name: str) -> None:
    """The check before launch: places, time, cost, hourly pay and address."""
    study = open_study(name)

    show_table((i.level, i.title, i.value, i.note) for i in launching.checklist(study))


@command.command()
@click.argument("name")
@click.option("--rehearsal", is_flag=True, help="The rehearsal's figures.")
@click.option("--json", "as_json", is_flag=True)
def status(name: str, rehearsal: bool, as_json: bool) -> None:
    """Show the cells, the funnel, and the median time and score."""
    study = open_study(name)
    now = progress.standing_of(Roster(study, rehearsal, most=None))
    if as_json:
        return click.echo(now.model_dump_json())
    simulated = f" ({now.simulated} simulated)" if now.simulated else ""
    subject = f"The rehearsal of {name}:" if rehearsal else f"{name} is {study.state}."
    click.echo(
        f"{subject} {now.arrived} arrived{simulated}; {now.completed} of "
        f"{now.places} places are completed, and {now.flagged} of those are flagged.\n"
        f"Median time {duration(now.median_seconds)}, median score {score(now.median_score)}.\n"
    )
    cells = [("/".join(c.levels.values()) or "all", c.completed, c.active) for c in now.cells]
    show_table([("cell", "completed", "active"), *cells])
    click.echo()
    stages = [(s.step, s.block or "", s.reached, s.here, s.lost) for s in now.funnel]
    show_table([("step", "block", "reached", "here", "left"), *stages])


@command.command()
@click.argument("name")
@click.argument("new_name")
@click.option("--owner", metavar="USER", help="Who owns the copy in the console.")
def copy(name: str, new_name: str, owner: str | None) -> None:
    """Make a draft with the same texts and uploads, and none of the data."""
    study = open_study(name)
    made = new_studies.copy(study, new_name, users.find_user(owner) if owner else None)
    click.echo(f"{made} is a draft. Next: earmark draft build {made}")
    for problem in drafts.StudyTexts(made).problems:
        click.echo(problem, err=True)


@command.command()
@click.argument("name")
@click.confirmation_option(prompt="Delete it, with its uploads and its rehearsal?")
def delete(name: str) -> None:
    """Delete a study that has never opened."""
    study = open_study(name)

    new_studies.delete(study)
    click.echo(f"{name} is deleted.")


@command.command()
@click.argument("name")
@click.argument("user", required=False)
@click.option("--role", type=click.Choice(["owner", "analyst", "none"], False), default="analyst")
def share(name: str, user: str | None, role: str) -> None:
    """Give USER a role in the console, and show who has one."""
    study = open_study(name)
    if user and role == "none":
        members.revoke(study, users.find_user(user))
    elif user:
        members.grant(study, users.find_user(user), role)
    show_table((member.user, member.role) for member in members.members_of(study))
