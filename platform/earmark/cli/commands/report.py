from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click
lazy from django.conf import settings

from earmark.base import EarmarkError
from earmark.cli import commands
lazy from earmark.analysis import Dataset
lazy from earmark.collect import export, studies
lazy from earmark.report import build_report
lazy from earmark.report.painter import start_painter
lazy from earmark.storage import scratch


def source_options(function: Callable[..., None]) -> Callable[..., None]:
    """What `open_source` takes."""
    existing = click.Path(exists=True, path_type=Path)
    for option in (
        click.option("--seed", type=click.IntRange(0), default=0, help="Seeds all resampling."),
        click.option("--tier", "tiers", multiple=True, help="A Praat or ELAN tier of the truth."),
        click.option(
            "--min-confidence", type=click.FloatRange(0, 1), help="A threshold for soft truth."
        ),
        click.option("--truth", type=existing, help="For an import: a table or folder of labels."),
        click.option("--rehearsal", is_flag=True, help="Use the study's simulated participants."),
        click.argument("source", metavar="NAME|PATH"),
    ):
        function = option(function)
    return function


def open_source(
    source: str, rehearsal: bool, truth: Path | None, audio: Path | None = None, **reading: Any
) -> Dataset:
    path = Path(source).expanduser()
    # `earmark init` leaves a folder that often has the study's own name.
    is_study_folder = (path / "study.yaml").is_file() and not (path / "study.json").is_file()
    is_name = source == path.name and (is_study_folder or not (path.exists() or path.suffix))
    if not is_name and not rehearsal:
        return Dataset.load(path, truth=truth, audio=audio, interactions=False, **reading)
    if truth or audio:
        raise EarmarkError(f"--truth and --audio are for imports, and {source!r} is not a file.")
    commands.open_site()

    return export.dataset_of(studies.find(source), rehearsal=rehearsal, interactions=False)


def _swept(out: Path) -> AbstractContextManager[None]:
    """Only a report on a study has a site to clear up after it."""
    if not settings.configured:
        return nullcontext()

    return scratch.also_in(out)


@click.command("report")
@source_options
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The folder to write.")
@click.option(
    "--audio", type=click.Path(exists=True, path_type=Path), help="For an import: its recordings."
)
@click.option("--one-column", is_flag=True, help="Also write each figure 3.3 inches wide.")
def command(out: Path, seed: int, one_column: bool, **source: Any) -> None:
    """Analyse a study, an export, JAMS files, a CSV or a Label Studio export."""
    commands.collect_garbage_rarely()

    with start_painter() as painter:
        dataset = open_source(**source)
        with _swept(out), commands.progress_bar("Building the report") as progress:
            results = build_report(
                dataset, out, seed=seed, one_column=one_column, progress=progress, painter=painter
            )
    if dataset.info.simulated:
        click.echo("These participants are simulated.")
    for note in dataset.info.notes:
        click.echo(f"Note: {note}")
    for sentence in results["findings"]:
        click.echo(f"- {sentence}")
    click.echo(f"Wrote {out / 'report.html'}")
