"""The commands, in this process: they call what the pages and the API call."""

import json

import pytest
from click.testing import CliRunner
from django.test import Client

from earmark.cli.main import earmark
from earmark.collect.models import Study
from tests.collect.conftest import Person
from tests.console.conftest import PASSWORD, study_text, tone, zipped
from tests.console.test_archives import vanish
from tests.console.test_designing import OWN_SOUNDS


@pytest.fixture
def run(transactional_db):
    def invoke(*args, fails=False, input=None):
        done = CliRunner().invoke(earmark, list(map(str, args)), input, catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return done.output

    return invoke


def test_users_and_tokens(run):
    run("user", "add", "ada", "--admin", "--password-stdin", input=f"{PASSWORD}\n")
    assert Client().login(username="ada", password=PASSWORD)
    link = run("user", "add", "bo").split()[-1]
    assert Client().get(link, follow=True).status_code == 200
    assert "too short" in run("user", "password", "bo", input="short\nshort\n", fails=True)
    script = Client(headers={"Authorization": f"Bearer {run('user', 'token', 'bo').strip()}"})
    for command, status in (("disable", 401), ("enable", 200)):
        run("user", command, "bo")
        assert script.get("/api/studies/").status_code == status
    run("user", "tokens", "bo", "--revoke", run("user", "tokens", "bo").split()[0])
    assert script.get("/api/studies/").status_code == 401
    assert run("user", "list").split() == ["ada", "administrator", "bo", "user"]
    assert "no user 'cy'" in run("user", "link", "cy", fails=True)


def test_check_finds_the_sounds_and_shows_the_blocks(run, tmp_path):
    scenes = "within: {visualization: [waveform, none]}\nsoundscapes: {sounds: bank, labels: [hum]}"
    file = tmp_path / "study.yaml"
    file.write_text(study_text(scenes=scenes, steps="[each_block: [annotate]]"))
    assert "no folder" in run("study", "check", file, fails=True)
    (tmp_path / "bank/buzz").mkdir(parents=True)
    (tmp_path / "bank/buzz/1.wav").write_bytes(tone())
    assert "no class 'hum'" in run("study", "check", file, fails=True)
    (tmp_path / "bank/buzz").rename(tmp_path / "bank/hum")
    assert run("study", "check", file).splitlines()[-3:] == [
        "Each person meets every visualization: waveform, none.",
        "- each_block",
        "  - annotate",
    ]


def test_only_a_link_that_admits_people_is_shown(run, owner, owned):
    owned(extra="recruitment: {service: lab}")
    assert "/s/" not in run("study", "list")
    assert b"Hand out links" in owner.pages.get("/console/studies/pilot/").content
    owned(name="other", open=False)
    assert "/s/other/ on the address of `earmark serve`" in run("study", "open", "other")
    assert run("study", "close", "other") == "other is closed.\n"


def test_a_study_from_copy_to_archive(run, owner, owned, tmp_path, stored):
    owned(name="first", open=False)
    run("study", "copy", "first", "pilot", "--owner", "olive")
    run("study", "delete", "first", "--yes")
    run("draft", "get", "pilot", tmp_path / "texts")
    assert (tmp_path / "texts/study.yaml").read_text().startswith("name: pilot")
    (tmp_path / "texts/study.yaml").write_text(study_text(scenes=OWN_SOUNDS))
    assert "line 3" in run("draft", "put", "pilot", tmp_path / "texts/study.yaml")
    (tmp_path / "bank.zip").write_bytes(zipped({"hum/1.wav": tone(), "beep/1.wav": tone(900)}))
    assert "line 3" not in run("draft", "put", "pilot", tmp_path / "bank.zip")
    assert run("draft", "files", "pilot").startswith("bank/  2 files")
    run("draft", "build", "pilot")
    assert run("study", "preview", "pilot").count("/s/pilot/?pass=") == 2
    assert "Public HTTPS address" in run("study", "checklist", "pilot")
    run("draft", "remove", "pilot", "bank/hum")
    assert "changed" in run("study", "open", "pilot", fails=True)
    run("draft", "discard", "pilot")
    run("study", "open", "pilot")

    study = Study.objects.get()
    name = Person(study).finish().row.pseudonym
    assert json.loads(run("study", "status", "pilot", "--json")) == owner.call("get", "progress/")
    assert "1 of 2 places" in run("study", "status", "pilot")
    assert json.loads(run("people", "show", "pilot", name)) == owner.call("get", f"people/{name}/")
    run("people", "exclude", "pilot", name, "--reason", "Asleep")
    assert name in run("people", "list", "pilot", "--status", "excluded")
    assert "now completed" in run("people", "reinstate", "pilot", name)

    run("archive", "create", "pilot", "--out", tmp_path / "pilot.zip")
    vanish(study, stored)
    assert "paused" in run("archive", "import", tmp_path / "pilot.zip", "--owner", "olive")
    assert run("study", "share", "pilot").split() == ["olive", "owner"]
    assert "1/2 completed" in run("study", "list")
