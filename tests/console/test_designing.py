from unittest.mock import Mock

import pytest
from django.db import OperationalError

from earmark.authoring import building, drafts, uploads
from earmark.collect.creation import create_study
from earmark.collect.models import Study
from earmark.design import parse_study
from earmark.jobs.worker import run_waiting
from tests.collect.conftest import SCENES, build
from tests.console.conftest import file, study_text, tone, zipped

OWN_SOUNDS = SCENES.replace("{", "{sounds: bank, ")
BANK = {"bank/hum/1.wav": tone(200), "bank/beep/1.wav": tone(900)}
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg"/>'


def faults(account, study="pilot"):
    found = account.call("get", f"/api/studies/{study}/design/")["problems"]
    return [(problem["file"], problem["line"], problem["field"]) for problem in found]


def save(account, text, **more):
    return account.call("put", "design/", {"texts": {"study.yaml": text}}, **more)


def uploaded(study):
    return sorted(study.uploads.values_list("path", flat=True))


@pytest.mark.parametrize("template", ["seeing-sound", "ised"])
@pytest.mark.parametrize("name", ["mine", "007", "true"])
def test_a_template_becomes_a_sound_draft_of_the_given_name(owner, template, name):
    made = owner.call("post", "/api/studies/", {"name": name, "template": template})
    assert made["state"] == "draft"
    assert made["title"]
    assert faults(owner, name) == []
    owner.call("post", "/api/studies/", {"name": name.upper(), "template": template}, 409)


def test_faults_are_kept_and_placed_by_file_and_line(owner):
    text = study_text(steps="[questionnaire: q.yaml, annotate]")
    owner.start(text, **{"q.yaml": "- {id: age, type: number, text: Age}\n- {id: x, type: dial}"})
    assert {fault[:2] for fault in faults(owner)} == {("q.yaml", 2)}
    assert "q.yaml, line 2" in owner.call("post", "build/", status=400)["detail"]
    assert save(owner, "name: [")["texts"] == {"study.yaml": "name: ["}
    assert b"not valid YAML" in owner.pages.get("/console/studies/pilot/design/").content


def test_a_file_cannot_name_and_so_replace_another_study(owner):
    theirs = build("[annotate]", name="theirs", open=False)
    study = owner.start(study_text("theirs"))
    assert faults(owner) == []
    owner.call("post", "build/")
    save(owner, study_text("theirs"))
    assert faults(owner) == [("study.yaml", 1, "name")]
    run_waiting()
    assert "must stay pilot" in owner.call("get", "design/")["build"]["error"]
    assert Study.objects.get(name="theirs").revision == theirs.revision
    assert not study.stimuli.exists()


def test_a_file_can_name_only_its_own_uploads(owner, tmp_path):
    (tmp_path / "hum").mkdir()
    (tmp_path / "hum/1.wav").write_bytes(tone())
    (tmp_path / "secret.md").write_text("secret")
    owner.start(study_text())
    owner.upload(BANK)
    climb = "../" * 12 + str(tmp_path)
    for path in (
        tmp_path,
        climb,
        f"bank/{climb}",
        "~",
        "./~",
        "~root",
        "bank/..",
        "..",
        "/",
        "BANK",
    ):
        for section in (
            f'soundscapes: {{sounds: "{path}"}}',
            f'soundscapes: {{background: "{path}"}}',
            f'recordings: {{folder: "{path}"}}',
            f'recordings: {{folder: bank, table: "{path}"}}',
            f'recordings: {{folder: bank, truth: "{path}"}}',
        ):
            (problem,) = save(owner, study_text(scenes=section))["problems"]
            assert (problem["line"], "not among" in problem["message"]) == (3, True), section
    for step in (f"consent: {tmp_path}/secret.md", f"instructions: 'See ![it]({climb}/hum/1.wav)'"):
        assert save(owner, study_text(steps=f"[{step}, annotate]"))["problems"]
        owner.call("post", "build/", status=400)


@pytest.mark.parametrize("path", ["../x.wav", "/x.wav", "a/../../x.wav", "..\\x.wav", "~/x.wav"])
def test_an_upload_stays_inside_its_study(owner, stored, path):
    study = owner.start(study_text())
    assert owner.upload({"fine.wav": tone(), path: tone()}).status_code == 400
    assert owner.upload({"fine.wav": tone(), "bank.zip": zipped({path: "x"})}).status_code == 400
    owner.call("put", "design/", {"texts": {"study.yaml": "", path: ""}}, 400)
    assert uploaded(study) == stored() == []


def test_bad_zip_files_are_refused_by_name(owner, stored):
    owner.start(study_text())
    for content, cause in [
        (b"not a zip", "not a whole zip"),
        (zipped(BANK)[:-30], "not a whole zip"),
        (zipped({"a.wav": bytes(110_000_000)}), "expands to 110 MB"),
        (zipped({}), "holds 0 files"),
    ]:
        detail = owner.upload({"bank.zip": content}).json()["detail"]
        assert detail.startswith("bank.zip") and cause in detail
    rotten = bytearray(zipped(BANK))
    rotten[100] ^= 0xFF
    owner.upload({"bank.zip": bytes(rotten)})
    run_waiting()
    assert "bank.zip" in owner.call("get", "uploads/")["unpacking"]["error"]
    assert stored() == []


@pytest.mark.parametrize(
    "given",
    [
        BANK,
        {"download.zip": zipped(BANK | {"__MACOSX/bank/._1.wav": "x", "bank/.DS_Store": "x"})},
        {"bank.zip": zipped({path.removeprefix("bank/"): sound for path, sound in BANK.items()})},
    ],
)
def test_a_study_is_built_from_uploaded_sounds(owner, given):
    study = owner.start(study_text(scenes=OWN_SOUNDS))
    assert faults(owner) == [("study.yaml", 3, "soundscapes.sounds")]
    owner.upload(given)
    design = owner.generate()
    assert (design["build"]["state"], design["unbuilt"]) == ("done", False)
    study.refresh_from_db()
    assert uploaded(study) == sorted(BANK)
    assert (study.state, study.about["synthetic"]) == ("ready", False)
    assert sorted(study.about["labels"]) == ["beep", "hum"]


def test_a_broken_sound_is_named_without_the_servers_folders(owner):
    owner.start(study_text(scenes=OWN_SOUNDS))
    owner.upload(BANK | {"bank/hum/2.wav": b"RIFF, and no more"})
    assert owner.generate()["build"]["error"].startswith("bank/hum/2.wav")
    owner.call("delete", "uploads/?path=bank/hum/2.wav")
    assert owner.generate()["build"]["state"] == "done"


def test_a_zipped_folder_becomes_a_study(owner):
    text = study_text("old", OWN_SOUNDS, "[consent: form.txt, instructions: how.md, annotate]")
    folder = {"study.yaml": "\ufeff" + text, "form.txt": "Agree?", "how.md": "Mark.", **BANK}
    content = zipped({f"my study/{path}": data for path, data in folder.items()})
    given = {"name": "pilot", "start": "files", "files": file("my study.zip", content)}
    assert owner.pages.post("/console/new/", given).url == "/console/studies/pilot/design/"
    run_waiting()
    assert faults(owner) == []
    assert owner.generate()["build"]["state"] == "done"


def test_nothing_is_left_of_a_study_whose_files_are_refused(owner, stored):
    given = [file("mine.yml", study_text()), file("a.wav", tone()), file("b.zip", "no")]
    assert owner.http.post("/api/studies/", {"name": "pilot", "files": given}).status_code == 400
    assert not Study.objects.exists()
    assert stored() == []


def test_one_editor_does_not_overwrite_another_unawares(owner):
    owner.start(study_text())
    base = owner.call("get", "design/")["digest"]
    save(owner, study_text() + "seed: 1\n")
    mine = {"text:study.yaml": study_text() + "seed: 2\n", "base": base}
    page = owner.pages.post("/console/studies/pilot/design/", mine).content.decode()
    assert "Someone has saved" in page and "seed: 2" in page
    assert "seed: 1" in owner.call("get", "design/")["texts"]["study.yaml"]


def test_a_change_during_generation_is_what_gets_built(owner):
    study = owner.start(study_text())
    owner.call("post", "build/")
    changes = [study_text().replace("cell: 2\n", "cell: 6\n")]
    building.build(study.id, lambda *_: changes and save(owner, changes.pop()))
    assert owner.call("get", "")["places"] == 6
    assert not owner.call("get", "design/")["unbuilt"]


def test_a_study_opens_only_as_last_saved_and_is_then_frozen(owner, owned):
    study = owned(open=False)
    save(owner, study_text() + "seed: 5\n")
    assert owner.call("get", "checklist/")["items"][0]["level"] == "problem"
    assert "changed" in owner.call("put", "state/", {"state": "open"}, 409)["detail"]
    assert owner.call("delete", "design/")["texts"] == study.texts
    owner.call("put", "state/", {"state": "open"})
    assert save(owner, study_text(), status=409)["code"] == "frozen"
    assert owner.upload(BANK).status_code == 409
    owner.call("post", "build/", status=409)
    owner.call("delete", "", status=400)


def test_the_command_line_replaces_a_draft(owner):
    owner.start(study_text())
    study = create_study(parse_study({"study.yaml": study_text() + "seed: 9\n"}), replace=True)
    current = drafts.StudyTexts(study)
    assert (current.texts, current.unbuilt) == (study.texts, False)


def test_a_command_line_studys_copy_keeps_its_pictures_and_asks_for_its_sounds(
    owner, owned, tmp_path
):
    for path, content in (BANK | {"how.svg": PICTURE.encode()}).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    owned("[instructions: 'See ![it](how.svg)', annotate]", extra=OWN_SOUNDS, folder=tmp_path)
    assert faults(owner) == []
    owner.call("post", "copies/", {"name": "again"})
    assert [field for *_, field in faults(owner, "again")] == ["soundscapes.sounds"]
    owner.upload(BANK, "again")
    assert owner.generate("again")["build"]["state"] == "done"


def test_copies_share_uploads_until_the_last_one_goes(owner, stored):
    owner.start(study_text(scenes=OWN_SOUNDS))
    owner.upload(BANK)
    owner.call("post", "copies/", {"name": "again"})
    owner.call("delete", "")
    assert owner.generate("again")["build"]["state"] == "done"
    owner.upload({"bank/hum/1.wav": tone(300)}, "again")
    assert len(stored("uploads")) == 2
    owner.call("delete", "/api/studies/again/")
    assert stored() == []


def test_uploads_have_a_limit(owner, stored, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_FILES", 1)
    owner.start(study_text())
    assert "up to 1 files" in owner.upload(BANK).json()["detail"]
    assert stored() == []


def test_undoing_after_the_sounds_were_removed_shows_that_they_are_missing(owner):
    owner.start(study_text(scenes=OWN_SOUNDS))
    owner.upload(BANK)
    assert owner.generate()["problems"] == []
    owner.call("delete", "uploads/?path=bank")
    page = owner.pages.post("/console/studies/pilot/design/discard/", follow=True).text
    assert "is not among this study" in page
    assert [field for *_, field in faults(owner)] == ["soundscapes.sounds"]
    assert "'bank' is not among" in owner.call("post", "build/", status=400)["detail"]
    # The stimuli are whole all the same.
    owner.call("put", "state/", {"state": "open"})


def test_a_command_line_study_is_generated_again_with_its_pictures(owner, owned, tmp_path):
    (tmp_path / "how.svg").write_text(PICTURE)
    study = owned("[instructions: 'See ![it](how.svg)', annotate]", folder=tmp_path, open=False)
    assert faults(owner) == []
    building.build(study.id, lambda *_: None)
    assert uploaded(study) == ["how.svg"]
    assert not owner.call("get", "design/")["unbuilt"]


def test_edits_that_the_database_cannot_take_stay_in_the_editor(owner, monkeypatch):
    owner.start(study_text())
    base = owner.call("get", "design/")["digest"]
    save(owner, study_text() + "seed: 1\n")
    monkeypatch.setattr(drafts, "save", Mock(side_effect=OperationalError("database is locked")))
    mine = {"text:study.yaml": study_text() + "seed: 2\n", "base": base}
    page = owner.pages.post("/console/studies/pilot/design/", mine)
    assert "Not saved" in page.text and "seed: 2" in page.text
    # Saving again must still find that someone else has saved.
    assert page.context["base"] == base


def test_the_stimuli_page_shows_all_or_one_group(owner, owned):
    study = owned()

    def shown(group):
        page = owner.pages.get("/console/studies/pilot/stimuli/", {"group": group})
        return [card.stimulus.key for card in page.context["cards"]]

    keys = list(study.stimuli.order_by("id").values_list("key", flat=True))
    assert keys and shown("") == shown("main") == shown("0") == keys
    assert shown("practice") == shown("1") == []
