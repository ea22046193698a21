import time

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from earmark.base import EarmarkError
from earmark.collect import creation, orphan_files
from earmark.storage import files
from tests.collect.conftest import build


def refuse(*given):
    raise EarmarkError("Not today.")


def test_a_build_that_fails_leaves_no_file(db, monkeypatch):
    before = files.names()
    monkeypatch.setattr(creation, "_save", refuse)
    with pytest.raises(EarmarkError, match="Not today"):
        build("[annotate]")
    assert files.names() == before


def test_only_the_files_of_a_long_dead_build_are_swept(db, monkeypatch):
    default_storage.save("studies/of-another-database/a.wav", ContentFile(b"kept"))
    before = set(files.names())
    with monkeypatch.context() as killed:
        killed.setattr(orphan_files, "_settle", lambda mark: None)
        saved = build("[annotate]")
        kept = before | set(files.names(saved.prefix))
        killed.setattr(creation, "_save", refuse)
        with pytest.raises(EarmarkError):
            build("[annotate]", name="unsaved")
    left = set(files.names())
    orphan_files.sweep()
    assert set(files.names()) == left and any(name.endswith(".flac") for name in left - kept)
    later = time.time() + orphan_files.LONGEST_BUILD_SECONDS + 60
    monkeypatch.setattr(orphan_files.time, "time", lambda: later)
    orphan_files.sweep()
    assert set(files.names()) == kept
