"""What a simulated person answers on each kind of screen."""

import math

from earmark.base import Json
from earmark.base.task_types import installed_tasks, load_task
from earmark.tasks.simulated import Reply, SimulatedPerson
from earmark.tasks.simulated_answers import opinion


def reply_to(screen: Json, hints: Json, person: SimulatedPerson) -> Reply:
    seconds = person.pace * person.rng.uniform(8, 40)
    match screen["kind"]:
        case "consent":
            return Reply({"agree": True}, seconds)
        case "screening":
            return Reply({"responses": hints["responses"]}, seconds)
        case "calibration":
            judged = [person.proximity(item["label"], item["level"]) for item in hints["items"]]
            return Reply({"responses": judged}, seconds)
        case "questionnaire":
            answers = {q["id"]: opinion(person.rng, q) for q in screen["questions"]}
            return Reply({"answers": answers}, seconds)
        case kind if kind in installed_tasks():
            reply: Reply = load_task(kind).simulate(person, screen, hints["truth"])
            _wait_for_slowed_sound(reply, screen)
            if "plays" in screen:
                reply.answer.setdefault("plays_used", reply.answer.get("heard"))
            reply.seconds = max(reply.seconds, screen["min_seconds"])
            if reply.seconds > (screen["time_limit"] or math.inf):
                reply.seconds, reply.answer["timed_out"] = screen["time_limit"], True
            return reply
    return Reply({}, seconds)


def _wait_for_slowed_sound(reply: Reply, screen: Json) -> None:
    """Tasks simulate one listening at the recording's own speed."""
    if screen.get("slowdown", 1) == 1:
        return
    longer = (screen["slowdown"] - 1) * screen["duration"]
    reply.seconds += longer
    for event in reply.log:
        if event["t"] >= screen["duration"] and event["type"] != "play":
            event["t"] = min(event["t"] + longer, screen["time_limit"] or math.inf)
