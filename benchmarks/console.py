"""How long each console page takes with 5,000 participants (50,000 with --large).

Two simulated people a cell go through the seeing-sound template's API, and their rows are copied
until the study is full. The pages are then fetched over loopback from a real `earmark serve`.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
import urllib3

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.site import Site

TARGET_MS = 200
REPEATS = 9
CELLS = 18


def fill(count):
    """Gives the study, and a cookie that logs in its owner."""
    from django.db import transaction
    from django.test import Client

    from earmark.collect import studies
    from earmark.collect.creation import create_study
    from earmark.collect.models import Participant, Response, Slot, new_pseudonym
    from earmark.console import accounts, members, rehearsals
    from earmark.design import parse_study
    from earmark.design.templating import template_folder

    folder = template_folder("seeing-sound")
    text = (folder / "study.yaml").read_text() + "recruitment: {reward: 4, minutes: 25}\n"
    text = text.replace("per_cell: 30", f"per_cell: {-(-count // CELLS)}")
    study = create_study(parse_study({"study.yaml": text}, folder))
    rehearsals.simulate(study.id, 2 * CELLS + 6, 0.15, lambda *_: None)
    examples = {}
    for person in study.participants.exclude(plan=None):
        examples.setdefault(str(person.plan["cell"]), []).append(person)
    answers = {person.id: list(person.responses.values()) for person in study.participants.all()}
    slots = study.slots.filter(mode="live").order_by("number")[:count]
    with transaction.atomic():
        for slot in slots:
            like = examples[str(slot.plan["cell"])]
            example = like[slot.number // CELLS % len(like)]
            columns = {f.attname: getattr(example, f.attname) for f in example._meta.fields}
            own = {"id": None, "mode": "live", "slot_id": slot.id, "identity": str(slot.number)}
            person = Participant.objects.create(**columns | own | {"pseudonym": new_pseudonym()})
            rows = (row | {"id": None, "participant_id": person.id} for row in answers[example.id])
            Response.objects.bulk_create(Response(**row) for row in rows)
        Slot.objects.filter(participants__standing="counted").update(taken=True)
    user, browser = accounts.create_user("owner"), Client()
    members.grant(studies.move(study, "open"), user, "owner")
    browser.force_login(user)
    return study, f"sessionid={browser.cookies['sessionid'].value}"


def cpu_seconds(site):
    server = psutil.Process(site.process.pid)
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(True)))


def measure(site, pages, cookie):
    pool = urllib3.PoolManager(headers={"Cookie": cookie}, retries=False)

    def milliseconds(path):
        began = time.perf_counter()
        reply = pool.request("GET", f"{site.url}/console/{path}")
        assert reply.status == 200, (path, reply.status)
        return 1000 * (time.perf_counter() - began)

    print(f"{'page':28} {'first':>7} {'median':>7} {'slowest':>7} {'CPU':>7}  (ms)")
    medians = []
    for name, path in pages.items():
        first, before = milliseconds(path), cpu_seconds(site)
        times = [milliseconds(path) for _ in range(REPEATS)]
        cpu = 1000 * (cpu_seconds(site) - before) / REPEATS
        medians.append(statistics.median(times))
        print(f"{name:28} {first:7.0f} {medians[-1]:7.0f} {max(times):7.0f} {cpu:7.0f}")
    print(f"Slowest median: {max(medians):.0f} ms. The target is {TARGET_MS} ms at 5,000.\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    count = 50_000 if parser.parse_args().large else 5000
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch, command=("serve", "--no-worker", "--processes", "1"))
        os.environ.update(site.env)
        from earmark.server.commands import open_site

        open_site()
        from earmark.collect.models import Response
        from earmark.console import summaries

        study, cookie = fill(count)
        print(f"{count} simulated participants, {Response.objects.count()} answered screens.\n")
        person = study.participants.filter(mode="live", progress="completed").last()
        home = f"studies/{study.name}/"
        tabs = ("design", "uploads", "stimuli", "rehearse", "launch", "recruit", "payments")
        pages = {
            "studies": "",
            "overview": home,
            "people": f"{home}people/",
            "people by score, last page": f"{home}people/?sort=score&page={count // 50}",
            "one person's work": f"{home}people/{person}/",
            **{tab: f"{home}{tab}/" for tab in (*tabs, "results", "manage")},
        }
        with site:
            print("Before the worker has summarised anyone:")
            measure(site, {name: pages[name] for name in ("overview", "people")}, cookie)
            behind, began = summaries.stale(study.participants.all()).count(), time.process_time()
            summaries.refresh_everywhere()
            print(f"Summarising {behind} people took {time.process_time() - began:.1f} s of CPU.\n")
            measure(site, pages, cookie)


if __name__ == "__main__":
    main()
