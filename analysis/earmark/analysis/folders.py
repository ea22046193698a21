"""Writing a folder of results so that nothing is half made and nobody's files are lost."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.base import EarmarkError
from earmark.base.scratch import scratch_in


@contextmanager
def staged(out: Path, marker: str, signature: str, owned: Iterable[str] = ()) -> Iterator[Path]:
    """A scratch folder whose entries move into `out` on success.

    They replace an earlier run's, known by `signature` near the top of the file `marker`; that
    run's other `owned` entries are removed. Any other file in the way is an error.
    """
    if out.exists() and not out.is_dir():
        raise EarmarkError(f"{out} is a file. Name a folder to write into.")
    ours = (out / marker).is_file() and signature.encode() in (out / marker).read_bytes()[:500]
    existed = out.exists()
    try:
        with scratch_in(out) as scratch:
            (new := scratch / "new").mkdir()
            yield new
            names = {entry.name for entry in new.iterdir()}
            for name in sorted(names | set(owned if ours else ())):
                if (path := out / name).exists():
                    if not ours:
                        raise EarmarkError(f"{path} is in the way. Name a new or empty folder.")
                    path.rename(scratch / name)
            for name in sorted(names, key=lambda name: name != marker):
                (new / name).rename(out / name)
    finally:
        if not existed and out.is_dir() and not any(out.iterdir()):
            out.rmdir()
