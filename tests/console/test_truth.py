"""What the launch check says of uploaded recordings and their truth."""

from earmark.collect.export import dataset_of
from tests.console.conftest import study_text, tone
from tests.formats.samples import textgrid

RECORDINGS = "labels: [owl]\nrecordings: {folder: field, table: field/sites.csv}"


def test_the_launch_check_names_what_keeps_a_study_from_being_scored(owner):
    def truth_checks():
        assert owner.generate()["build"]["state"] == "done"
        return [i for i in owner.call("get", "checklist/")["items"] if i["title"] == "Truth"]

    study, marks = owner.start(study_text(scenes=RECORDINGS)), textgrid(calls=[(0, 0.2, "owl")])
    owner.upload({"field/one.wav": tone(), "field/sites.csv": b"file,site\none,007"})
    owner.upload({"field/uno.TextGrid": marks.encode()})
    (check,) = truth_checks()
    assert (check["level"], check["value"]) == ("warning", "None")
    assert "cannot be scored" in check["note"]
    assert check["note"].endswith("Not used, in field: uno.TextGrid.")

    owner.call("delete", "uploads/?path=field/uno.TextGrid")
    owner.upload({"field/one.TextGrid": marks.encode()})
    assert truth_checks() == []
    study.refresh_from_db()
    data = dataset_of(study)
    assert (list(data.events["label"]), list(data.stimuli["site"])) == (["owl"], ["007"])
