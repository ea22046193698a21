"""The experimenter's files that the settings of a study's tasks name."""

from pathlib import Path

from earmark.base import EarmarkError
from earmark.design.study import StudyFile


def named_files(design: StudyFile) -> list[str]:
    return sorted({name for settings in design.variants() for name in settings.named_files()})


def path_of(design: StudyFile, name: str) -> Path:
    path = design.folder / Path(name).expanduser()
    if not path.exists():
        raise EarmarkError(f"There is no file or folder '{name}' in {design.folder}.")
    return path


def named_paths(design: StudyFile) -> list[Path]:
    """Refuses any that is missing."""
    return [path_of(design, name).resolve() for name in named_files(design)]
