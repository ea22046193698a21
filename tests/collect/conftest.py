import secrets

import pytest
from django.test import Client

from earmark.collect import admission, studies
from earmark.collect.creation import create_study
from earmark.collect.flow import Visit
from earmark.collect.screens import SCREEN_KINDS
from earmark.collect.state import visit_of
from earmark.design import parse_study

SCENES = "soundscapes: {per_cell: 2, duration: 3, sample_rate: 8000, event_count: 2}"


def build(steps, people=2, extra="", name="pilot", folder=None, open=True):
    text = f"name: {name}\nparticipants_per_cell: {people}\nsteps: {steps}\n{extra}\n"
    text += "" if "soundscapes" in extra or "recordings" in extra else SCENES
    study = create_study(parse_study({"study.yaml": text}, folder))
    return studies.move(study, "open") if open else study


class Person:
    """A participant's browser, as the API sees it."""

    def __init__(self, study, mode=None, cell=0):
        self.study, self.key, self.page = study, secrets.token_hex(16), secrets.token_hex(4)
        self.params = {"pass": admission.make_pass(study, mode, cell=cell)} if mode else {}
        self.http = Client()
        self.joined = self.join()

    def join(self):
        body = {"key": self.key, "params": self.params}
        reply = self.http.post(f"/api/join/{self.study.name}/", body, "application/json")
        if reply.status_code == 200:
            self.token, self.state = reply.json()["token"], reply.json()["state"]
            self.http = Client(headers={"Authorization": f"Bearer {self.token}"})
        return reply

    @property
    def visit(self) -> Visit:
        return visit_of(self.token)

    @property
    def row(self):
        return self.visit.person

    @property
    def screen(self):
        return self.state["screen"]

    def hints(self):
        visit = self.visit
        screen = visit.screens[visit.person.cursor]
        return SCREEN_KINDS[screen.kind].hints(visit, screen)

    def put(self, what, turn=None, **body):
        path = f"/api/participant/{what}/{self.state['turn'] if turn is None else turn}/"
        return self.http.put(path, {"page": self.page, "elapsed": 5} | body, "application/json")

    def send(self, answer, **body):
        reply = self.put("answers", **{"key": secrets.token_hex(8), "answer": answer} | body)
        if reply.status_code == 200:
            self.state = reply.json()
        return reply

    def right_answer(self):
        kind = self.screen["kind"]
        if kind == "annotate":
            proximity = "near" if self.screen["proximity"] else None
            regions = [
                {k: event[k] for k in ("onset", "offset", "label")} | {"proximity": proximity}
                for event in self.hints()["truth"]
            ]
            return {"regions": regions, "heard": 1}
        if kind == "calibration":
            return {
                "responses": ["near" if i["level"] > 0 else "far" for i in self.hints()["items"]]
            }
        return {"agree": True} if kind == "consent" else self.hints()

    def go_on(self, screens=1):
        for _ in range(screens):
            reply = self.send(self.right_answer())
            assert reply.status_code == 200, reply.content
        return self

    def finish(self):
        while self.state["status"] == "active":
            self.go_on()
        return self


@pytest.fixture
def study(db):
    return build("[consent: Do you agree?, annotate: {proximity: true}]")
