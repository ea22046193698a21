from types import SimpleNamespace

import pytest

from earmark.search import build_index
from tests.search import sounds


@pytest.fixture(scope="package")
def track(tmp_path_factory):
    folder = tmp_path_factory.mktemp("track")
    audio, events = sounds.scene()
    path = sounds.save(folder / "track.wav", audio)
    return SimpleNamespace(
        path=path,
        audio=audio,
        events=events,
        folder=folder / "index",
        index=build_index(path, folder / "index"),
        examples={kind: sounds.example(folder / f"{kind}.wav", kind) for kind in events},
    )
