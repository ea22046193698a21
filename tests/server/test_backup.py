import re
import zipfile
from collections import Counter

import pytest

from tests.server.test_faults import WEB_ONLY
from tests.server.witnesses import STUDY, TRIALS, Witnesses, trials_in
from tests.site import Site

LATER = (
    "from django.db import connection; connection.cursor().execute("
    "\"INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '9999', '2099-01-01')\")"
)
CURSORS = "[(p.turn, p.responses.count()) for p in Participant.objects.all()]"


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_running_site_is_backed_up_and_restored(tmp_path, database, request):
    postgres = request.getfixturevalue("postgres")
    here, there = {}, postgres.new_database() | request.getfixturevalue("s3").new_bucket()
    there["EARMARK_SECRET_KEY"] = "a key that is given, not stored"
    if database == "postgresql":
        here, there = there, here
    backup = tmp_path / "backup.zip"
    with Site(tmp_path / "here", here, WEB_ONLY) as site:
        site.add_study("pilot", STUDY)
        with Witnesses(site.url, count=4) as people:
            people.wait_for(40)
            before = list(people.acknowledged)
            site.earmark("backup", backup)
            people.wait_for(40)
        people.check(site)
        assert backup.stat().st_mode & 0o077 == 0

        refused = site.earmark("restore", backup, check=False)
        assert refused.returncode and "--replace" in refused.stderr
        said = site.earmark("restore", backup, "--replace").stdout
        restored = trials_in(site)
        assert set(before) <= set(restored) < set(people.acknowledged)
        assert all(turn == answers for turn, answers in site.evaluate(CURSORS))

        with Witnesses(site.url, count=2) as later:
            later.wait_for(TRIALS)
        assert Counter(trials_in(site)) == Counter(restored + later.acknowledged)

    # What the restore replaced is whole, and moves to the other kind of database and storage.
    other = Site(tmp_path / "there", there)
    moved = other.earmark("restore", re.search(r"is in (.*)", said)[1])
    assert "EARMARK_SECRET_KEY" in moved.stderr
    people.check(other)
    other.earmark("export", "pilot", "--out", tmp_path / "export")
    assert len(list(tmp_path.glob("export/audio/*.wav"))) == TRIALS


def test_a_backup_makes_its_folder(tmp_path):
    Site(tmp_path).earmark("backup", f"{tmp_path}/backups/")
    assert len(list(tmp_path.glob("backups/earmark-*.zip"))) == 1


def test_a_damaged_backup_changes_nothing_and_a_whole_one_brings_its_key(tmp_path):
    site, backup = Site(tmp_path / "old"), tmp_path / "backup.zip"
    site.add_study("pilot", STUDY)
    site.earmark("backup", backup)
    assert "exists already" in site.earmark("backup", backup, check=False).stderr
    whole = backup.read_bytes()
    at = whole.index(b"SQLite format 3") + 5000
    damaged = {
        "cut": whole[: len(whole) // 2],
        "flipped": whole[:at] + b"\xa5" * 9 + whole[at + 9 :],
    }
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "other", "w") as archive:
        archive.writestr("notes.txt", "not a backup")

    new = Site(tmp_path / "new")
    for name in (*damaged, "other"):
        assert "is damaged" in new.earmark("restore", tmp_path / name, check=False).stderr
    assert not new.earmark("study", "list").stdout and not list(new.home.glob("scratch-*"))
    site.earmark("shell", "-c", LATER)
    site.earmark("backup", tmp_path / "later")
    assert "later version" in new.earmark("restore", tmp_path / "later", check=False).stderr
    new.earmark("restore", backup)
    assert "pilot" in new.earmark("study", "list").stdout
    assert (new.home / "secret-key").read_text() == (site.home / "secret-key").read_text()
