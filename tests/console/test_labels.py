"""A table of labels and its examples, uploaded."""

from earmark.collect.frozen import frozen_study
from earmark.collect.models import Study
from earmark.storage import files
from tests.collect.conftest import SCENES
from tests.console.conftest import study_text, tone, zipped

TABLE = "Group;Label;Example\r\nbirds;mésange;calls/tit.wav\r\n"


def problems(owner, name="pilot"):
    return [p["message"] for p in owner.call("get", f"/api/studies/{name}/design/")["problems"]]


def test_a_table_and_its_examples_are_uploaded(owner):
    study = owner.start(study_text(scenes=f"{SCENES}\nlabels: labels.csv"))
    assert problems(owner) == ["there is no file 'labels.csv' in the study's folder."]
    owner.upload({"labels.csv": TABLE.encode("utf-16")})
    assert problems(owner) == ["upload these example sounds: calls/tit.wav."]
    owner.upload({"calls.zip": zipped({"tit.wav": tone()})})
    assert owner.generate()["build"]["state"] == "done"
    built = frozen_study(study.id)
    assert built.design.labels.hierarchy == {"mésange": ["birds"]}
    assert files.local_file(f"{built.prefix}/examples/0.flac").is_file()


def test_a_copy_keeps_the_examples_and_takes_a_new_table(owner, owned, tmp_path):
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls/tit.wav").write_bytes(tone())
    (tmp_path / "labels.csv").write_text(TABLE)
    owned(extra="labels: labels.csv", folder=tmp_path)
    owner.call("post", "copies/", {"name": "again"})
    assert problems(owner, "again") == []
    owner.upload({"labels.csv": TABLE.replace("birds", "tits")}, study="again")
    assert owner.generate("again")["build"]["state"] == "done"
    copy = frozen_study(Study.objects.get(name="again").id)
    assert copy.design.labels.hierarchy == {"mésange": ["tits"]}
