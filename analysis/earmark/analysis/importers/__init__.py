from pathlib import Path

from earmark.analysis.dataset import Dataset
from earmark.analysis.export import read_export


def load(path: Path, truth: Path | None, audio: Path | None) -> Dataset:
    return read_export(path)
