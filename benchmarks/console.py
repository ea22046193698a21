"""How long the console's pages and API calls take with 5,000 participants (50,000 with --large).

Each is asked of a real `earmark serve` over loopback, in rounds. Jobs are queued and not run, and
Prolific is the tests' fake. The routes that were not asked are named at the end.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import urllib3

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.recruit.fake_prolific import FakeProlific
from tests.site import Site

TARGET_MS = 200
# By the number of participants.
ROUNDS = {5000: 7, 50_000: 3}
LINKS = 1000
CSRF = "c" * 32
FULL, LAB, DRAFT = "studies/seeing-sound/", "studies/lab/", "studies/draft/"
SCENES = "soundscapes: {per_cell: 2, duration: 3}\nsteps: [annotate]\nparticipants_per_cell: 2\n"
PROLIFIC = "recruitment: {service: prolific, reward: 2, currency: GBP, minutes: 5, budget: 999}"


class Owner:
    """An administrator, whose requests are timed."""

    def __init__(self, site):
        from django.test import Client

        from earmark.accounts import tokens, users

        self.user, browser = users.create_user("owner", None, True), Client()
        browser.force_login(self.user)
        headers = {
            "Cookie": f"sessionid={browser.cookies['sessionid'].value}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Authorization": f"Bearer {tokens.new_token(self.user, 'benchmark')[1]}",
        }
        self.url, self.http = site.url, urllib3.PoolManager(headers=headers, retries=False)
        server = psutil.Process(site.process.pid)
        self.processes = [server, *server.children(True)]
        self.times, self.routes = defaultdict(list), set()

    def _cpu(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def _ask(self, method, path, note, **body):
        from django.urls import resolve

        address = urlsplit(path)
        route = resolve(address.path).route
        cpu, began = self._cpu(), time.perf_counter()
        reply = self.http.request(method, self.url + path, **body)
        took = (1000 * (time.perf_counter() - began), 1000 * (self._cpu() - cpu))
        assert reply.status < 400, (method, path, reply.status, reply.data[-2000:])
        shown = route.replace("studies/<slug:name>", "…")
        self.times[f"{method} {shown} {note or address.query}"].append(took)
        self.routes.add(route)
        return reply

    def page(self, path, form=None, note=""):
        if form is None:
            return self._ask("GET", f"/console/{path}", note)
        return self._ask("POST", f"/console/{path}", note, fields=form or {"none": ""})

    def call(self, path, method="GET", note="", **body):
        reply = self._ask(method, f"/api/{path}", note, **body)
        return reply.json() if "json" in reply.headers.get("Content-Type", "") else None


def prepare(site, count):
    """Gives the full study."""
    from full_study import full_study

    from earmark.collect import studies
    from earmark.collect.creation import create_study
    from earmark.deliverables import building
    from earmark.design import parse_study
    from earmark.recruit import links

    def small(name, terms=""):
        text = f"name: {name}\n{SCENES}{terms}"
        return create_study(parse_study({"study.yaml": text}, site.folder))

    small("draft")
    studies.move(small("offer", PROLIFIC), "open")
    links.make(studies.move(small("lab", "recruitment: {service: lab}"), "open"), LINKS, "owner")
    study = full_study(count)
    building.build_report_now(study)
    return study


def watch(owner, study):
    people = study.participants.filter(mode="live")
    person = f"{FULL}people/{people.filter(progress='completed').last()}/"
    filters = (
        "",
        "?flag=any&sort=seconds",
        "?status=lapsed&cell=3",
        "?search=pab",
        "?worker_ids=1",
    )
    for query in filters:
        owner.page(f"{FULL}people/{query}")
        owner.call(f"{FULL}people/{query}")
    owner.page(f"{FULL}people/?sort=score&page={people.count() // 50}", note="by score, last page")
    owner.page(person)
    owner.call(person)
    owner.page(f"{person}exclude/", {"reason": "Careless"})
    owner.page(f"{person}reinstate/", {})
    owner.call(f"{person}exclusion/", "PUT", json={"reason": "Careless"})
    owner.call(f"{person}exclusion/", "DELETE")
    for tab in ("", "design/", "uploads/", "stimuli/", "rehearse/", "launch/", "results/"):
        owner.page(FULL + tab)
    for part in ("", "progress/", "design/", "uploads/", "stimuli/", "rehearsal/", "checklist/"):
        owner.call(FULL + part)
    stimulus = f"{FULL}stimuli/{study.stimuli.first()}/"
    owner.page(f"{stimulus}audio")
    owner.page(f"{stimulus}picture")
    owner.call(f"{stimulus}audio/")
    owner.page(f"{FULL}rehearse/preview/1/")
    owner.page(f"{FULL}launch/", {"state": "paused"})
    owner.call(f"{FULL}state/", "PUT", json={"state": "open"})
    report = f"{FULL}results/{study.deliverables.exclude(prefix='').get().id}/"
    owner.page(f"{report}read/report.html")
    owner.page(f"{report}download")
    owner.page(f"{FULL}results/", {"kind": "report"})
    owner.call(f"{FULL}results/", "POST", json={"kind": "export"})
    for path in (f"{FULL}results/", report, f"{report}download/"):
        owner.call(path)


def pay(owner, study):
    due = study.submissions.filter(status="submitted", payments=None).order_by("-id")
    for path in ("recruit/", "payments/", "payments/?group=due", "payments/?find=pab"):
        owner.page(FULL + path)
        owner.call(FULL + path)
    for send in (
        lambda given: owner.page(f"{FULL}payments/order/", given),
        lambda given: owner.call(f"{FULL}payments/", "POST", json=given),
    ):
        order = {"kind": "reward", "people": list(due.values_list("reference", flat=True)[:50])}
        quote = owner.call(f"{FULL}payments/quote/", "POST", "50 people", json=order)
        send({"confirmation": quote["confirmation"]})
    for kind in ("reward", "bonus"):
        owner.page(f"{FULL}payments/order/?kind={kind}", note=f"everyone's {kind}")
    owner.page(f"{FULL}payments/budget/", {"cap": "9000000"})
    owner.call(f"{FULL}payments/budget/", "PATCH", json={"cap": "9000001"})
    for send in (
        lambda who: owner.page(f"{FULL}payments/resolve/", {"person": who, "outcome": "paid"}),
        lambda who: owner.call(
            f"{FULL}payments/resolve/", "POST", json={"person": who, "paid": True}
        ),
    ):
        row = study.payments.filter(kind="reward").values("payee", "submission_id").first()
        study.payments.filter(kind="extra").delete()
        study.payments.create(**row, kind="extra", state="unsure", amount=1, fee=0)
        send(row["payee"])
    owner.page(f"{FULL}payments/log/")
    owner.call(f"{FULL}payments/log/")
    owner.page(f"{FULL}recruit/sync/", {})
    owner.call(f"{FULL}recruit/sync/", "POST")
    owner.page(f"{FULL}recruit/publish/")


def recruit(owner, turn):
    owner.page(f"{LAB}recruit/", note=f"{LINKS} links")
    owner.page(f"{LAB}recruit/links/", {"count": "10"})
    made = owner.call(f"{LAB}recruit/links/", "POST", json={"count": 10})["links"]
    owner.page(f"{LAB}recruit/revoke/", {"link": made[0]["name"]})
    owner.call(f"{LAB}recruit/revoke/", "POST", json={"link": made[1]["name"]})
    owner.call(f"{LAB}recruit/links/")
    owner.page(f"{LAB}recruit/sheet/?size=80")
    owner.call(f"{LAB}recruit/sheet/?size={LINKS}")
    offer = "studies/offer/recruit/"
    owner.page(f"{offer}draft/", {})
    owner.call(f"{offer}draft/", "POST")

    def confirmed(places):
        quote = owner.call(f"{offer}quote/", "POST", json={"places": places})
        return {"confirmation": quote["confirmation"]}

    owner.page(f"{offer}publish/", confirmed(2 * turn + 2))
    owner.call(f"{offer}publish/", "POST", json=confirmed(2 * turn + 3))


def design(owner):
    from earmark.jobs.models import Job
    from tests.console.conftest import tone

    text = owner.call(f"{DRAFT}design/", note="unopened")["texts"]["study.yaml"]
    typed, sound = {"text:study.yaml": f"{text}# edited\n"}, {"files": ("knock.wav", tone())}
    owner.page(f"{DRAFT}design/check/", typed)
    owner.page(f"{DRAFT}design/", typed)
    owner.page(f"{DRAFT}design/discard/", {})
    owner.call(f"{DRAFT}design/", "PUT", json={"texts": {"study.yaml": f"{text}\n"}})
    owner.call(f"{DRAFT}design/", "DELETE")
    owner.page(f"{DRAFT}uploads/", sound)
    owner.page(f"{DRAFT}uploads/remove/", {"path": "knock.wav"})
    owner.call(f"{DRAFT}uploads/", "POST", fields=sound)
    owner.call(f"{DRAFT}uploads/?path=knock.wav", "DELETE")
    owner.page(f"{DRAFT}rehearse/clear/", {})
    owner.call(f"{DRAFT}rehearsal/", "DELETE")
    owner.page(f"{DRAFT}rehearse/", {"participants": "2"})
    owner.call(f"{DRAFT}rehearsal/", "POST", json={"participants": 2})
    owner.page(f"{DRAFT}design/generate/", {})
    owner.call(f"{DRAFT}build/", "POST")
    Job.objects.all().delete()


def manage(owner, turn, archive):
    from tests.console.conftest import tone

    for path in ("", "new/", "import/", "users/", "account/", "search/", f"{FULL}manage/"):
        owner.page(path)
    for path in ("studies/", "users/", "account/tokens/", "account/searches/", f"{FULL}members/"):
        owner.call(path)
    owner.page("new/", {"name": "a", "start": "seeing-sound"})
    owner.call("studies/", "POST", json={"name": "b", "template": "seeing-sound"})
    owner.page(f"{FULL}manage/copy/", {"name": "c"})
    owner.call(f"{FULL}copies/", "POST", json={"name": "d"})
    for first, second in ("ab", "cd"):
        owner.page(f"studies/{first}/manage/delete/", {})
        owner.call(f"studies/{second}/", "DELETE")
    upload = {"files": (archive.name, archive.read_bytes()), "name": "imported"}
    owner.page("import/", upload)
    owner.call(f"imports/{owner.call('imports/', 'POST', fields=upload)['id']}/")
    name = f"ana{turn}"
    owner.page("users/", {"username": f"bob{turn}"})
    owner.call("users/", "POST", json={"name": name})
    owner.call(f"users/{name}/", "PUT", json={"active": True})
    owner.page(urlsplit(owner.call(f"users/{name}/link/", "POST")["link"]).path[len("/console/") :])
    owner.page(f"{FULL}manage/share/", {"username": name, "role": "analyst"})
    owner.call(f"{FULL}members/{name}/", "PUT", json={"role": "analyst"})
    owner.call(f"{FULL}members/{name}/", "DELETE")
    owner.page("account/", {"name": "script"})
    owner.page(f"account/tokens/{owner.user.api_tokens.last().id}/revoke/", {})
    token = owner.call("account/tokens/", "POST", json={"name": "script"})
    owner.call(f"account/tokens/{token['id']}/", "DELETE")
    recording = {"recording": ("field.wav", tone(seconds=20))}
    first, second = (owner.call("account/searches/", "POST", fields=recording) for _ in "12")
    owner.page(f"search/{first['id']}/delete/", {})
    owner.call(f"account/searches/{second['id']}/", "DELETE")
    owner.page("login/")


def summarise_again(study):
    from earmark.monitoring import summaries
    from earmark.monitoring.models import Summary

    some = study.participants.order_by("id")[:1000]
    Summary.objects.filter(participant__in=some.values("id")).delete()
    began = time.process_time()
    summaries.refresh_everywhere()
    print(f"The worker sums up 1,000 people in {time.process_time() - began:.1f} s of CPU.")


def show(owner):
    from tests.console.test_access import routes

    print(f"{'request':72} {'first':>6} {'median':>6} {'CPU':>6}  (ms)")
    medians = {name: statistics.median(t for t, _ in took) for name, took in owner.times.items()}
    for name in sorted(medians, key=medians.get, reverse=True):
        took = owner.times[name]
        cpu = statistics.fmean(cpu for _, cpu in took[1:])
        print(f"{name:72} {took[0][0]:6.0f} {medians[name]:6.0f} {cpu:6.0f}")
    slow = sum(median >= TARGET_MS for median in medians.values())
    print(f"\n{slow} of {len(medians)} take {TARGET_MS} ms or more at the median.")
    print("Not asked:", ", ".join(sorted(set(routes()) - owner.routes)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    count = 50_000 if parser.parse_args().large else 5000
    with tempfile.TemporaryDirectory() as scratch, FakeProlific() as prolific:
        site = Site(scratch, command=("serve", "--no-worker", "--processes", "1"))
        site.env |= {f"EARMARK_{name}": value for name, value in prolific.settings.items()}
        site.env["EARMARK_URL"] = site.url
        os.environ.update(site.env)
        from earmark.cli.commands import open_site

        open_site()
        from earmark.collect.models import Response

        study, archive = prepare(site, count), site.folder / "draft.zip"
        site.earmark("archive", "create", "draft", "--out", archive)
        print(f"{count} simulated participants, {Response.objects.count()} answered screens.\n")
        with site:
            owner = Owner(site)
            for turn in range(ROUNDS[count]):
                watch(owner, study)
                pay(owner, study)
                recruit(owner, turn)
                manage(owner, turn, archive)
                design(owner)
            show(owner)
        summarise_again(study)


if __name__ == "__main__":
    main()
