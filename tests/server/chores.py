"""Jobs for tests to ask for."""

import os
import time
from pathlib import Path

from django.db import OperationalError

from earmark.base import EarmarkError

# Puts this module where a worker in another process can import it.
ENV = {"PYTHONPATH": str(Path(__file__).parents[2]), "EARMARK_JOB_SILENCE": "4"}


def square(progress, number):
    if number < 0:
        raise EarmarkError(f"{number} is negative.")
    return number * number


def wait_for_file(progress, path):
    Path(f"{path}.{os.getpid()}").touch()
    while not Path(path).exists():
        progress(1, 2)
        time.sleep(0.05)
    return os.getpid()


def lose_the_database(progress):
    raise OperationalError("the server closed the connection")


def have_a_bug(progress):
    raise KeyError("a secret")


def be_stopped(progress):
    raise KeyboardInterrupt
