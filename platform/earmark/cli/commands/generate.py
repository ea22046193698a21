from pathlib import Path

import click

from earmark.base import EarmarkError
from earmark.cli.commands import progress_bar
lazy from earmark.design import load_study
lazy from earmark.soundscapes import generate


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Folder to write.")
@click.option("--sounds", metavar="DIR", help="A sound bank to use in place of the file's.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="In place of the file's seed.")
@click.option("--per-cell", type=click.IntRange(1, 100_000), help="Scenes in each cell.")
@click.option("--stems", is_flag=True, help="Also write each event and the background alone.")
@click.option("--workers", type=click.IntRange(1, 64), help="Threads; the output is the same.")
def command(
    file: Path,
    out: Path,
    sounds: str | None,
    seed: int | None,
    per_cell: int | None,
    stems: bool,
    workers: int | None,
) -> None:
    """Write a study's stimuli and a page to check them, with no database."""
    study = load_study(file)
    if sounds and sounds.casefold() == "builtin":
        sounds = "builtin"
    elif sounds:
        sounds = str(Path(sounds).expanduser().absolute())
    given = {key: value for key, value in (("sounds", sounds), ("per_cell", per_cell)) if value}
    if given and not study.soundscapes:
        raise EarmarkError(f"--sounds and --per-cell are for soundscapes; {file} has recordings.")
    soundscapes = study.soundscapes and study.soundscapes.model_copy(update=given)
    seed = study.seed if seed is None else seed
    study = study.model_copy(update={"seed": seed, "soundscapes": soundscapes})

    with progress_bar("Writing stimuli") as progress:
        plan = generate(study, out, stems=stems, workers=workers, progress=progress, sources=True)
    count, info = len(plan["scenes"]), plan["info"]
    kind = " from synthetic sounds" if info["synthetic"] else ""
    click.echo(f"Wrote {count} {'stimulus' if count == 1 else 'stimuli'}{kind} to {out}.")
    if info["gain_db"]:
        click.echo(f"All were lowered by {-info['gain_db']:g} dB, so that none clips.")
    for warning in (*info.get("warnings", ()), *info.get("sound_warnings", ())):
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"Check them: {(out / 'index.html').absolute().as_uri()}")
