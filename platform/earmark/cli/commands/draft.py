from contextlib import ExitStack
from itertools import batched
from pathlib import Path

import click
lazy from django.core.files import File

from earmark.base import EarmarkError
from earmark.cli.commands import progress_bar
from earmark.cli.terminal import open_study, show_table
lazy from earmark.authoring import building, drafts, uploads
lazy from earmark.storage.disk import files_below

FILES_AT_ONCE = 100


@click.group("draft")
def command() -> None:
    """Change an unopened study's stored texts and uploads, as the console does."""


@command.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def get(name: str, folder: Path) -> None:
    """Write the study's texts into DIR, to edit and `put` back."""
    study = open_study(name)

    texts = {
        folder / drafts.clean_path(n): text for n, text in drafts.StudyTexts(study).texts.items()
    }
    if taken := [path.name for path in texts if path.exists()]:
        raise EarmarkError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    click.echo(f"Wrote {len(texts)} texts into {folder}.")


@command.command()
@click.argument("name")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def put(name: str, paths: tuple[Path, ...]) -> None:
    """Upload texts, sounds, folders or zip files, each under its own name."""
    study = open_study(name)

    found = [
        (file.relative_to(path.parent).as_posix(), file)
        for path in map(Path.resolve, paths)
        for file in (files_below(path) if path.is_dir() else [path])
    ]
    for batch in batched(found, FILES_AT_ONCE):
        with ExitStack() as stack:
            given = [(at, File(stack.enter_context(file.open("rb")))) for at, file in batch]
            uploads.add(study, given, wait=True)
    click.echo(f"Uploaded {len(found)} files. Next: earmark draft build {name}")
    for problem in drafts.StudyTexts(study).problems:
        click.echo(problem, err=True)


@command.command("files")
@click.argument("name")
@click.argument("folder", default="")
def files_(name: str, folder: str) -> None:
    """List the uploads, or those in one FOLDER."""
    study = open_study(name)

    entries = uploads.listing(study, folder)
    show_table(
        (f"{e.path}/" if e.is_folder else e.path, f"{e.files} files", f"{e.size} bytes")
        for e in entries
    )


@command.command()
@click.argument("name")
@click.argument("path")
def remove(name: str, path: str) -> None:
    """Remove a text, an uploaded file or a folder."""
    study = open_study(name)

    uploads.remove(study, path)
    click.echo(f"Removed {path}.")


@command.command()
@click.argument("name")
def discard(name: str) -> None:
    """Go back to the texts that the stimuli were made from."""
    study = open_study(name)

    drafts.discard(study)
    click.echo(f"The texts of {name} are as they were last built.")
    for problem in drafts.StudyTexts(study).problems:
        click.echo(problem, err=True)


@command.command()
@click.argument("name")
def build(name: str) -> None:
    """Make the stimuli and the places. This empties the rehearsal."""
    study = open_study(name)

    with progress_bar("Making stimuli") as progress:
        building.build(study.id, progress)
    click.echo(f"Built {name}. Next: earmark study open {name}")
