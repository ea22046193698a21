import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    """A folder with all that `make.py` made."""
    with tarfile.open(Path(__file__).with_name("ba66bea.tar.xz")) as tar:
        tar.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"
