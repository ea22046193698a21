"""Scratch folders, which hold copies of people's answers and so must not outlive their work."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

HIDDEN = ".earmark-"


@contextmanager
def scratch_in(parent: Path, prefix: str = HIDDEN) -> Iterator[Path]:
    """A private folder in `parent`. Its lock shows `sweep` that its process is still alive."""
    parent.mkdir(parents=True, exist_ok=True)
    sweep(parent, prefix)
    folder = parent / (prefix + secrets.token_hex(4))
    with _removed_after(folder, wait_seconds=-1):
        folder.mkdir(mode=0o700)
        yield folder


def sweep(parent: Path, prefix: str = HIDDEN) -> None:
    """Remove the scratch folders of processes that were killed outright."""
    for name in {path.name.removesuffix(".lock") for path in parent.glob(f"{prefix}*")}:
        if re.fullmatch(r"\w{8}", name.removeprefix(prefix)):
            # One that is in use stays, and so does another user's.
            with suppress(TimeoutError, PermissionError), _removed_after(parent / name, 0):
                pass


@contextmanager
def _removed_after(folder: Path, wait_seconds: float) -> Iterator[None]:
    lock = folder.with_name(f"{folder.name}.lock")
    with FileLock(lock, timeout=wait_seconds):
        try:
            yield
        finally:
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
            lock.unlink(missing_ok=True)
