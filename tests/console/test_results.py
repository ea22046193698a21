from earmark.authoring import members
from earmark.collect import erasure
from earmark.collect.models import Participant
from earmark.deliverables import building, downloads
from earmark.deliverables.models import Deliverable
from earmark.jobs.worker import run_waiting
from earmark.storage import files
from tests.collect.conftest import Person
from tests.console.conftest import Account, unzipped

RESULTS = "/console/studies/pilot/results/"


def test_a_report_is_read_in_a_sandbox_and_downloaded(owner, owned, stored):
    study = owned(people=4)
    assert "Nobody" in owner.call("post", "results/", {"kind": "report"}, 400)["detail"]
    people = [Person(study).finish() for _ in range(3)]
    report = owner.order(kind="report")
    assert (report["completed"], report["out_of_date"]) == (3, False)
    assert {"report.html", "results.json"} <= unzipped(owner.download(report)).keys()

    page = owner.pages.get(f"{RESULTS}{report['id']}/read/report.html")
    policy = page["Content-Security-Policy"]
    assert policy.startswith("sandbox allow-scripts") and "allow-same-origin" not in policy
    assert "default-src 'none'" in policy
    assert page.getvalue() == files.local_file(downloads.report_name(study, False)).read_bytes()
    saved = owner.pages.get(f"{RESULTS}{report['id']}/download?page=1")
    assert saved["Content-Disposition"] == 'attachment; filename="pilot-report.html"'
    outside = f"{RESULTS}{report['id']}/read/../../../{study.prefix}/stimuli/s0001.wav"
    assert owner.pages.get(outside).status_code == 404

    owner.call("put", f"people/{people[0].row}/exclusion/", {"reason": "Asleep"})
    Person(study).finish()
    assert owner.call("get", f"results/{report['id']}/")["out_of_date"]
    erasure.withdraw(people[1].row)
    assert downloads.report_name(study, False) is None
    assert stored("products") == []


def test_any_change_in_anyone_puts_a_result_out_of_date(owner, owned):
    study = owned(people=2)
    first, second = (Person(study).finish() for _ in range(2))
    exclusion = f"people/{first.row}/exclusion/"
    changes = (
        lambda: owner.call("put", exclusion, {"reason": "Asleep"}),
        lambda: owner.call("put", exclusion, {"reason": "Distracted"}),
        lambda: Person(study).finish(),
        # Their place is taken, so the completed people stay the same.
        lambda: owner.call("delete", exclusion),
        lambda: owner.call("put", f"people/{second.row}/exclusion/", {"reason": "Asleep"}),
        lambda: Person(study),
    )
    for change in changes:
        export = owner.order(kind="export", format="csv")
        assert not export["out_of_date"]
        change()
        assert owner.call("get", f"results/{export['id']}/")["out_of_date"]


def test_worker_ids_are_exported_only_for_owners_who_ask(owner, owned):
    study, analyst = owned(), Account("ana")
    members.grant(study, analyst.user, "analyst")
    Person(study).finish()
    Participant.objects.update(worker_id="W0RKER")
    for kind in ("export", "archive"):
        plain = unzipped(owner.download(owner.order(kind=kind)))
        assert not any(b"W0RKER" in content for content in plain.values())
        named = owner.order(kind=kind, worker_ids=True)
        assert any(b"W0RKER" in content for content in unzipped(owner.download(named)).values())
        analyst.call("post", "results/", {"kind": kind, "worker_ids": True}, 403)
        analyst.call("get", f"results/{named['id']}/download/", status=403)
        for part in ("download", "read/bundle.zip"):
            assert analyst.pages.get(f"{RESULTS}{named['id']}/{part}").status_code == 403
    assert analyst.pages.post(RESULTS, {"kind": "archive"}).status_code == 403
    assert len(analyst.call("get", "results/")["results"]) == 1
    assert "trials.csv" in unzipped(analyst.download(analyst.order(kind="export", format="csv")))


def test_a_double_click_builds_once_and_a_new_export_replaces_the_old(owner, owned, stored):
    owned()
    order = {"kind": "export", "format": "csv"}
    assert (
        owner.call("post", "results/", order)["id"] == owner.call("post", "results/", order)["id"]
    )
    run_waiting()
    latest = owner.order(**order)
    assert [result["id"] for result in owner.call("get", "results/")["results"]] == [latest["id"]]
    assert len(stored("products")) == 1


def test_an_erasure_removes_only_what_could_hold_the_person(owner, owned):
    study = owned()
    person = Person(study).finish()
    kept = owner.order(kind="export", format="csv", rehearsal=True)
    owner.order(kind="export", format="csv")
    owner.order(kind="archive")
    assert person.http.delete("/api/participant/").status_code == 200
    assert list(Deliverable.objects.values_list("id", flat=True)) == [kept["id"]]


def test_an_export_under_way_does_not_outlive_a_withdrawal(owner, owned, stored, monkeypatch):
    person, read = Person(owned()).finish(), building.dataset_of

    def read_and_lose_the_person(*args, **options):
        dataset = read(*args, **options)
        erasure.withdraw(person.row)
        return dataset

    monkeypatch.setattr(building, "dataset_of", read_and_lose_the_person)
    owner.call("post", "results/", {"kind": "export"})
    run_waiting()
    assert not Deliverable.objects.exists()
    assert stored("products") == []
