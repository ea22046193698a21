"""A model's output, uploaded in the console."""

from earmark.collect.models import Study
from tests.collect.conftest import Person
from tests.console.conftest import study_text, tone, unzipped
from tests.console.test_archives import bring_in, vanish

RECORDINGS = "recordings: {folder: field}"
MODEL = b"file,onset,offset,label,confidence\none,0.1,0.3,owl,0.9\none,0.8,0.9,owl,0.6\n"


def test_uploaded_prelabels_are_reviewed_and_move_with_an_archive(owner, admin, stored):
    owner.start(study_text(scenes=RECORDINGS, steps="[annotate: {prelabels: out/model.csv}]"))
    owner.upload({"field/one.wav": tone(), "field/one.txt": b"0.1\t0.3\towl\n0.4\t0.6\towl\n"})
    (problem,) = owner.call("get", "design/")["problems"]
    assert "'out/model.csv' is not among this study's files" in problem["message"]
    owner.upload({"out/model.csv": MODEL})
    assert owner.generate()["build"]["state"] == "done"
    owner.call("put", "state/", {"state": "open"})
    study = Study.objects.get()
    done, midway = Person(study), Person(study)
    shown = done.screen["prelabels"]
    done.send({"regions": shown[:1]})
    page = owner.pages.get(f"/console/studies/pilot/people/{done.row.pseudonym}/").text
    assert "1 kept, 0 changed, 1 deleted" in page and "that survived: 1 of 2" in page
    assert page.count('<rect class="prelabel') == 2 and "deleted, false alarm" in page

    export = unzipped(owner.download(owner.order(kind="export")))
    archive = owner.download(owner.order(kind="archive"))
    vanish(study, stored)
    assert bring_in(admin, archive)["result"] == {"name": "pilot"}
    assert any(path.parent.name == "prelabels" for path in stored())
    assert unzipped(admin.download(admin.order(kind="export"))) == export
    assert midway.join().json()["state"]["screen"]["prelabels"] == shown
