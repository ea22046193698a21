"""Erases, from an unpacked backup, the people who have withdrawn since it was made."""

import json
import os
import subprocess
import sys
from pathlib import Path

from earmark.backup import snapshots
from earmark.base import EarmarkError
from earmark.collect.erasure import WITHDRAWN
from earmark.collect.models import Participant

PROGRAM = (
    "import json, sys, django; django.setup(); from earmark.collect import erasure; "
    "erasure.repeat_withdrawals(set(json.load(sys.stdin)))"
)


def people_in(database: Path) -> set[str]:
    """The pseudonyms of those whose answers a backup's database may hold."""
    with snapshots.opened(database) as alias:
        people = Participant.objects.using(alias).exclude(progress=WITHDRAWN)
        return set(people.values_list("pseudonym", flat=True))


def erase(database: Path, pseudonyms: set[str]) -> None:
    """An unpacked backup is nearly a data folder, so a process that takes it for one can erase."""
    if not (returned := pseudonyms & people_in(database)):
        return
    environment = {k: v for k, v in os.environ.items() if not k.startswith("EARMARK_")} | {
        "DJANGO_SETTINGS_MODULE": "earmark.server.settings",
        "EARMARK_HOME": str(database.parent),
        "EARMARK_SECRET_KEY": "unused",
    }
    live = database.rename(database.with_name("earmark.sqlite3"))
    done = subprocess.run(
        [sys.executable, "-P", "-c", PROGRAM],
        input=json.dumps(sorted(returned)),
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise EarmarkError(f"Those who withdrew could not be erased from a backup: {done.stderr}")
    snapshots.copy_sqlite(live, database)
