"""Erases, from an unpacked backup, the people who have withdrawn since it was made."""

import json
import os
import subprocess
import sys
from pathlib import Path

from earmark.backup import snapshots
from earmark.base import EarmarkError

PROGRAM = """
import django, json, sys
django.setup()
from earmark.collect import erasure
from earmark.db import upgrade
upgrade.migrate()
erasure.repeat_withdrawals(set(json.load(sys.stdin)))
"""


def people_in(database: Path) -> set[str]:
    """The pseudonyms of those whose answers a backup's database may hold."""
    people = "SELECT pseudonym FROM collect_participant WHERE progress != 'withdrawn'"
    return {pseudonym for (pseudonym,) in snapshots.query(database, people)}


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
