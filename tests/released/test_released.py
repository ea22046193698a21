"""What the release ba66bea stored opens whole. `make.py` says what that is."""

import csv
import io
import json
import zipfile

import pytest

from earmark.analysis import Dataset
from tests.released.scripted import Caller, Person, judge_round
from tests.services import Postgres, wait_until
from tests.site import Site

SERVE = ("serve", "--processes", "1")
SQLITE = {"EARMARK_DATABASE_URL": ""}
TABLES = ("participants", "trials", "annotations", "answers", "interactions", "stimuli", "events")


def rows_in(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))


def check_exports(site, released):
    """Today's export may have more columns, and has every value that the release's had."""
    for name in ("street", "hunt"):
        old, new = released / f"{name}-export", site.folder / f"{name}-today"
        site.earmark("export", name, "--out", new)
        for table in TABLES:
            before, now = rows_in(old / f"{table}.csv"), rows_in(new / f"{table}.csv")
            assert [{column: row[column] for column in before[0]} for row in now] == before, table
        sounds = [{p.name: p.read_bytes() for p in out.glob("audio/*")} for out in (old, new)]
        assert sounds[0] == sounds[1] != {}


def check_people_finish(site):
    annotator = Person(site.url, "street", "annotator")
    assert annotator.state["draft"]["answer"] == {"regions": annotator.regions()}
    assert annotator.screen["number"] == 2
    assert annotator.request("GET", annotator.screen["audio"]).data.startswith(b"fLaC")
    assert annotator.answer().state["ending"]["code"] == "THANKS"

    searcher = Person(site.url, "hunt", "searcher")
    regions = searcher.call("GET", searcher.screen["api"])["regions"]
    assert [region["verdict"] for region in regions].count("target") == 1
    assert searcher.answer().state["status"] == "completed"

    street, hunt = site.export("street", "--worker-ids"), site.export("hunt")
    done = {row["worker_id"] for row in street["participants"] if row["status"] == "completed"}
    assert done == {"worker-finished", "worker-also-finished", "worker-annotator"}
    assert [row["status"] for row in hunt["participants"]] == ["completed"] * 2
    assert (len(street["trials"]), len(hunt["trials"])) == (8, 2)


def check_console(site, facts):
    ada = Caller(site.url, facts["ada"])
    for name in ("annotator", "searcher"):
        assert Caller(site.url, facts[name]).call("GET", "/api/participant/")["status"] == "active"
    report = f"/api/studies/street/results/{facts['report']}/"
    assert ada.call("GET", report)["completed"] == 2
    assert b"<html" in ada.request("GET", f"{report}download/?page=true").data
    assert len(ada.call("GET", "/api/studies/street/people/?rehearsal=true")["people"]) >= 2

    unfinished = "Job.objects.exclude(state='done').values_list('state', 'error')"
    wait_until(lambda: all(s == "failed" for s, _ in site.evaluate(unfinished)), "the jobs", 300)
    assert site.evaluate(unfinished) == []
    export = ada.request("GET", f"/api/studies/street/results/{facts['queued_export']}/download/")
    assert b"Scripted words" in zipfile.ZipFile(io.BytesIO(export.data)).read("answers.csv")
    assert len(ada.call("GET", "/api/studies/garden/stimuli/")["stimuli"]) == 1
    assert len(ada.call("GET", "/api/studies/orchard/uploads/?folder=sounds")["entries"]) == 2
    assert "beep" in ada.call("GET", "/api/studies/orchard/design/")["texts"]["study.yaml"]
    assert ada.call("GET", facts["search"])["regions"]
    judge_round(ada, facts["queued_search"], 1)
    assert len(ada.call("GET", "/api/account/searches/")["searches"]) == 2


def check_site(site, released):
    check_exports(site, released)
    assert site.evaluate("Payment.objects.count()") == 2
    with site:
        check_console(site, json.loads((released / "facts.json").read_text()))
        check_people_finish(site)
    assert len(list(site.home.glob("files/withdrawn/*"))) == 1
    assert "Traceback" not in site.log.read_text()


def test_a_data_folder_is_upgraded(released):
    check_site(Site(released, SQLITE, SERVE), released)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        yield SQLITE
    else:
        with Postgres() as postgres:
            yield postgres.new_database()


def test_a_backup_is_restored(released, tmp_path, database):
    site = Site(tmp_path / "new", database, SERVE)
    site.earmark("restore", released / "backup.zip")
    check_site(site, released)


def test_archives_are_imported(released, tmp_path):
    site = Site(tmp_path / "new", command=(*SERVE, "--no-worker"))
    for name in ("street", "hunt"):
        site.earmark("archive", "import", released / f"{name}.zip")
        site.earmark("study", "open", name)
    check_exports(site, released)
    with site:
        check_people_finish(site)


@pytest.mark.parametrize(("name", "trials"), [("street", 7), ("hunt", 1)])
def test_an_export_is_read_and_reported(released, tmp_path, name, trials):
    from earmark.report import build_report

    dataset = Dataset.load(released / f"{name}-export")
    assert len(dataset.trials) == trials
    build_report(dataset, tmp_path / "report")
    assert (tmp_path / "report/report.html").stat().st_size
