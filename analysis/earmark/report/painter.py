"""A second process for the figures, which take as long as all the statistics."""

import gc
import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from earmark.base.processes import leave_with_parent

_SLOW_IMPORTS = (
    "earmark.report.sections",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "fontTools.subset",
)


@contextmanager
def start_painter() -> Iterator[Executor]:
    """Start it first of all: it loads Matplotlib while the caller loads the data."""
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_prepare)
        (process,) = set(multiprocessing.active_children()) - others
        try:
            yield pool
        finally:
            # It writes no file, and an error message should not wait for its imports.
            process.kill()


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    leave_with_parent()
    gc.disable()
    for name in _SLOW_IMPORTS:
        import_module(name)
    gc.freeze()
    gc.enable()
