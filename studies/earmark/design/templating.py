"""The example studies that a new study starts from."""

import shutil
from pathlib import Path

from earmark.base import EarmarkError
from earmark.design.section import unknown

TEMPLATES = Path(__file__).parent / "templates"


def template_names() -> list[str]:
    return sorted(path.parent.name for path in TEMPLATES.glob("*/study.yaml"))


def template_folder(name: str) -> Path:
    if name.lower() not in template_names():
        raise EarmarkError(unknown("template", name, template_names()))
    return TEMPLATES / name.lower()


def write_template(name: str, folder: Path) -> None:
    files = sorted(template_folder(name).iterdir())
    if taken := [file.name for file in files if (folder / file.name).exists()]:
        raise EarmarkError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
