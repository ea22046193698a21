"""Turns what a study has stored into a `Dataset`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import itemgetter
from typing import Any

import pandas as pd
from django.db import connection, transaction

from earmark.analysis import Dataset, StudyInfo
from earmark.analysis.columns import SCHEMA, factor_column
from earmark.analysis.flags import FLAG_NAMES
from earmark.base import EarmarkError, Json
from earmark.collect import trial_playback
from earmark.collect.flow import Visit
from earmark.collect.frozen import Frozen, frozen_revision
from earmark.collect.models import LogBatch, Participant, Response, Stimulus, Study, mode_of
from earmark.design.description import info_of
from earmark.design.questions import answer_rows
from earmark.storage import files

CONTEXT = ("step", "position", "role", "stimulus", "attempt")
OF_RESPONSE = ("participant_id", "turn", "kind", "block", "seconds", "answer", *CONTEXT)
OF_EVENT = ("t", "type", "start", "end")

_in_order = json.JSONEncoder(sort_keys=True).encode


def dataset_of(
    study: Study, *, rehearsal: bool = False, worker_ids: bool = False, interactions: bool = True
) -> Dataset:
    """Without `interactions`, the log is read only where the task's analysis needs it."""
    if study.state == Study.State.DRAFT:
        raise EarmarkError(f"{study.name} has no stimuli yet, and so no data.")
    frozen = frozen_revision(study.revision)
    with snapshot():
        found = study.participants.filter(mode=mode_of(rehearsal))
        people = {person.id: person for person in found.order_by("id")}
        tables = _Tables(frozen, people, {s.key: s for s in study.stimuli.order_by("id")})
        with_log = interactions or any(task.needs_log for task in frozen.tasks.values())
        responses = Response.objects.filter(participant__in=found).order_by("participant", "turn")
        columns = (*OF_RESPONSE, "log") if with_log else OF_RESPONSE
        for response in responses.values(*columns).iterator():
            tables.add_response(response)
        if with_log:
            batches = LogBatch.objects.filter(participant__in=found).order_by("id")
            for batch in batches.values_list("participant_id", "turn", "events").iterator():
                tables.add_log(*batch)
    tables.add_people(worker_ids)
    tables.add_stimuli()
    frames: dict[str, Any] = {name: pd.DataFrame(rows) for name, rows in tables.rows.items()}
    return Dataset(
        _info(tables),
        audio=lambda stimulus: files.local_file(f"{study.prefix}/stimuli/{stimulus}.wav"),
        interactions=tables.interactions(),
        extra={name: frames.pop(name) for name in list(frames) if name not in SCHEMA},
        **frames,
    )


@contextmanager
def snapshot() -> Iterator[None]:
    """One view of a database that is being written to. Django's own would take SQLite's lock."""
    if not transaction.get_autocommit():
        yield
        return
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _info(tables: _Tables) -> StudyInfo:
    study, stimuli = tables.study, list(tables.stimuli.values())
    simulated = any(person.simulated for person in tables.people.values())
    of_stimuli = {
        key: study.about[key] for key in ("versions", "synthetic", "has_truth", "credits")
    }
    has_finder = study.about.get("finds_labels", False)
    info = info_of(study.design, study.labels, has_finder, stimuli, study.about)
    return replace(info, simulated=simulated, **of_stimuli)


class _Tables:
    def __init__(
        self, study: Frozen, people: dict[int, Participant], stimuli: dict[str, Stimulus]
    ) -> None:
        self.study, self.people, self.stimuli = study, people, stimuli
        self.rows: dict[str, list[Json]] = defaultdict(list)
        self.rows |= {"participants": [], "trials": [], "annotations": []}
        self.seconds: dict[int, float] = defaultdict(float)
        self.consent: dict[int, str] = {}
        self.contexts: dict[tuple[int, int], Json] = {}
        self.logs: dict[tuple[int, int], dict[tuple[str, int], Json]] = defaultdict(dict)

    def add_response(self, response: Any) -> None:
        person, answer = self.people[response["participant_id"]], response["answer"]
        self.seconds[person.id] += response["seconds"]
        self.contexts[person.id, response["turn"]] = {name: response[name] for name in CONTEXT}
        self.add_log(person.id, response["turn"], response.get("log", ()))
        who = {"participant": person.pseudonym}
        block = response["block"]
        levels = person.plan["blocks"][block - 1]["levels"] if block and person.plan else {}
        condition = {
            "block": block,
            **{factor_column(factor): level for factor, level in levels.items()},
        }
        match response["kind"]:
            case "consent":
                self.consent[person.id] = answer["version"]
            case kind if kind in self.study.tasks:
                self._add_trial(person, response, condition)
            case "questionnaire":
                self.rows["answers"] += [
                    who | row | condition for row in answer_rows(answer["answers"])
                ]
            case "screening":
                scored = {name: answer[name] for name in ("test", "correct", "total", "passed")}
                where = {"step": response["step"], "attempt": response["attempt"]}
                self.rows["screenings"].append(who | where | scored)
            case "calibration":
                self.rows["calibrations"] += [
                    who | {"item": number} | item for number, item in enumerate(answer["items"], 1)
                ]

    def _add_trial(self, person: Participant, response: Json, condition: Json) -> None:
        answer, seconds = response["answer"], response["seconds"]
        stimulus = self.stimuli[response["stimulus"]]
        trial = self.study.trial(
            person, response["step"], response["block"], stimulus, response["turn"]
        )
        task = trial.task
        key: Json = {"participant": person.pseudonym}
        key |= {name: response[name] for name in ("stimulus", "position", "role", "attempt")}
        if trial.role != "main":
            # A practice or check scene may come again, so each showing has a number of its own.
            key["attempt"] = self._showing(person, response)
        asks_all = trial.labels.keys() == set(self.study.labels)
        self.rows["trials"].append(
            key
            | {"seconds": seconds, "task_type": response["kind"], "step": response["step"]}
            | {name: answer.get(name) for name in ("heard", "timed_out")}
            | {"labels": "" if asks_all else json.dumps(list(trial.labels), ensure_ascii=False)}
            | {"score": self.study.score(trial, answer)}
            | {"flags": " ".join(FLAG_NAMES[task.flags(trial, answer, seconds)])}
            | trial_playback.columns(self.study, trial, answer)
            | task.columns(answer)
            | condition
        )
        key["origin"] = "simulated" if person.simulated else "person"
        for table, rows in task.rows(trial, answer).items():
            if table == "interactions":
                events = [{"page": "", "n": n, "t": seconds} | row for n, row in enumerate(rows)]
                self.add_log(person.id, response["turn"], events)
            else:
                self.rows[table] += [key | row for row in rows]

    def _showing(self, person: Participant, response: Json) -> int:
        earlier = (self.contexts.get((person.id, turn)) for turn in range(response["turn"]))
        seen = [c["attempt"] for c in earlier if c and c["stimulus"] == response["stimulus"]]
        context = self.contexts[person.id, response["turn"]]
        context["attempt"] = max([response["attempt"], *(attempt + 1 for attempt in seen)])
        return int(context["attempt"])

    def add_log(self, person_id: int, turn: int, events: list[Json]) -> None:
        for event in events:
            self.logs[person_id, turn][event["page"], event["n"]] = event

    def interactions(self) -> pd.DataFrame:
        """By far the largest table, so its rows are tuples."""
        rows = []
        for (person_id, turn), events in sorted(self.logs.items()):
            person = self.people[person_id]
            context = self.contexts.get((person_id, turn)) or self._unanswered(person)
            where = (person.pseudonym, *context.values())
            for event in sorted(events.values(), key=itemgetter("t", "n")):
                details = {name: event[name] for name in event.keys() - {"page", "n", *OF_EVENT}}
                detail = _in_order(details) if details else ""
                rows.append((*where, *map(event.get, OF_EVENT), detail))
        return pd.DataFrame(rows, columns=["participant", *CONTEXT, *OF_EVENT, "detail"])

    def _unanswered(self, person: Participant) -> Json:
        screen = Visit(self.study, person).latest_screen
        values = (screen.step_name, screen.position, screen.role, screen.stimulus, person.attempt)
        return dict(zip(CONTEXT, values, strict=True))

    def add_people(self, worker_ids: bool) -> None:
        for person in self.people.values():
            row = {
                "participant": person.pseudonym,
                "status": person.status,
                "reason": person.reason,
                "step": person.step,
                "origin": "simulated" if person.simulated else "person",
                "order": person.plan["order"] if person.plan else "",
                "seconds": self.seconds.get(person.id),
                "consent_version": self.consent.get(person.id, ""),
                **(person.plan["cell"] if person.plan else {}),
            }
            if worker_ids:
                row |= {"service": person.service, "worker_id": person.worker_id}
                row |= {"code": person.code if person.progress == "completed" else ""}
            self.rows["participants"].append(row)

    def add_stimuli(self) -> None:
        for stimulus in self.stimuli.values():
            known = {"stimulus": stimulus.key, "role": stimulus.role, "sha256": stimulus.sha256}
            self.rows["stimuli"].append(stimulus.columns | known)
            self.rows["events"] += [event | {"stimulus": stimulus.key} for event in stimulus.events]
