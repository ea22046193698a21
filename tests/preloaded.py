"""Runs `earmark` in a fork of a process that has its libraries loaded already.

Imports are most of a short command. This is for commands that only prepare or inspect a site; a
test of a command itself starts it afresh, with `run_earmark`.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

# None of these reads the environment or starts Django.
LIBRARIES = [
    "django.db.migrations.executor",
    "django.db.models",
    "earmark.analysis.export",
    "earmark.soundscapes.pipeline",
    "earmark.soundscapes.synth",
    "markdown_it",
    "pytest",
]


def run(args, environment):
    """What the command printed. It must succeed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    with tempfile.TemporaryDirectory() as folder:
        out, errors = Path(folder, "out"), Path(folder, "errors")
        process = context.Process(target=_main, args=([*map(str, args)], environment, out, errors))
        process.start()
        process.join()
        assert process.exitcode == 0 and "Traceback" not in errors.read_text(), errors.read_text()
        return out.read_text()


def _main(args, environment, out, errors):
    from django.db import connections

    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.dont_write_bytecode, tempfile.tempdir = ["earmark", *args], False, None
    for descriptor, path in ((1, out), (2, errors)):
        with path.open("w") as file:
            os.dup2(file.fileno(), descriptor)
    try:
        runpy.run_module("earmark.cli", run_name="__main__")
    finally:
        connections.close_all()  # A fork runs no exit handlers.
