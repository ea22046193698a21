"""Removes the files of a build that never became a study.

A build leaves a mark in the storage while it runs. Only marked files are ever swept, so a site
that is pointed at the wrong database loses none.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from earmark.collect.models import Study
from earmark.storage import files

MARKS = "builds"
LONGEST_BUILD_SECONDS = 7 * 86_400


@contextmanager
def removed_unless_saved(built: Study) -> Iterator[None]:
    mark = default_storage.save(f"{MARKS}/{built.revision}/{time.time():.0f}", ContentFile(b""))
    try:
        yield
    finally:
        _settle(mark)


def sweep() -> None:
    """For builds that were killed outright."""
    for mark in files.names(MARKS):
        began = mark.rpartition("/")[2]
        if began.isdecimal() and time.time() - int(began) > LONGEST_BUILD_SECONDS:
            _settle(mark)


def _settle(mark: str) -> None:
    revision = mark.split("/")[1]
    if not Study.objects.filter(revision=revision).exists():
        files.remove(Study(revision=revision).prefix)
    files.remove(f"{MARKS}/{revision}")
