"""A stand-in for Mechanical Turk: its requester API, and a worker's page with the frame."""

import html
import json
import re
import secrets
import time
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

from tests.recruit.fake_server import Answer, FakeServer

KEY_ID, SECRET_KEY = "FAKEKEYIDFORTESTS", "mturk-key-that-must-stay-secret"
PAGE = 2


def refusal(message, code="InvalidRequest"):
    body = {"__type": "RequestError", "Message": message}
    return Answer(400, body | {"TurkErrorCode": f"AWS.MechanicalTurk.{code}"})


def new_id():
    return secrets.token_hex(15).upper()


def paged(key, rows, given):
    assert given["MaxResults"] <= 100
    start = int(given.get("NextToken", 0))
    page = rows[start : start + PAGE]
    # The last page has a token too, which leads to an empty one.
    return {
        key: page,
        "NumResults": len(page),
        **({"NextToken": str(start + PAGE)} if page else {}),
    }


class FakeMTurk(FakeServer):
    def __init__(self):
        super().__init__()
        self.hits, self.assignments, self.qualifications = {}, {}, {}
        self.bonuses, self.granted, self.tokens, self.handed_in = [], set(), {}, []
        self.slow, self.listed = False, 0
        # Another site than 127.0.0.1, where the study is served.
        self.origin = self.url.replace("127.0.0.1", "localhost")

    @property
    def settings(self):
        keys = {"MTURK_KEY_ID": KEY_ID, "MTURK_SECRET_KEY": SECRET_KEY}
        return keys | {"MTURK_ENDPOINT": self.url, "MTURK_SUBMIT_ORIGINS": [self.origin]}

    # What workers do

    def open_hits(self):
        return [
            key
            for key, hit in self.hits.items()
            if hit["Expiration"] > time.time() and self._room(key) > 0
        ]

    def _room(self, key):
        taken = sum(row["HITId"] == key for row in self.assignments.values())
        return self.hits[key]["MaxAssignments"] - taken

    def accept(self, worker=None, assignment=None, hit=None):
        """Give the frame's parameters."""
        row = self.assignments.get(assignment) or {
            "AssignmentId": new_id(),
            "HITId": hit or self.open_hits()[0],
        }
        row |= {"WorkerId": worker or f"A{new_id()[:13]}", "AssignmentStatus": None}
        self.assignments[row["AssignmentId"]] = row
        params = {"assignmentId": row["AssignmentId"], "hitId": row["HITId"]}
        return params | {"workerId": row["WorkerId"], "turkSubmitTo": self.origin}

    def hand_in(self, fields):
        assert len(fields) > 1, "MTurk needs a field besides assignmentId"
        self.assignments[fields["assignmentId"]]["AssignmentStatus"] = "Submitted"
        self.handed_in.append(fields)

    def page_for(self, params):
        return f"{self.origin}/task?{urlencode(params)}"

    def catch_up(self):
        self.listed = len(self.bonuses)

    def is_approved(self, reference):
        return self.assignments[reference]["AssignmentStatus"] == "Approved"

    def paid(self, reference):
        return [Decimal(b["BonusAmount"]) for b in self.bonuses if b["AssignmentId"] == reference]

    # The API

    def name_of(self, request):
        return request.headers.get("X-Amz-Target", request.path).rpartition(".")[2]

    def failure(self, status):
        kind = {429: "ThrottlingException", 400: "RequestError"}.get(status, "ServiceFault")
        return 400 if status == 429 else status, {"__type": kind, "Message": f"No, {KEY_ID}."}

    def answer(self, request, body):
        if request.path == "/mturk/externalSubmit":
            self.hand_in(dict(parse_qsl(body.decode())))
            return 200, "<h1>Handed in</h1>"
        if request.command == "GET":
            return 200, self._frame(urlsplit(request.path).query)
        if f"Credential={KEY_ID}/" not in request.headers["Authorization"]:
            return 400, {"__type": "UnrecognizedClientException", "message": "Unknown key."}
        return 200, getattr(self, self.name_of(request))(json.loads(body)) or {}

    def _frame(self, query):
        hit = self.hits.get(dict(parse_qsl(query)).get("hitId"))
        source = html.escape(f"{hit['url']}?{query}") if hit else ""
        allowed = "allow-scripts allow-forms allow-same-origin"
        return f'<iframe src="{source}" sandbox="{allowed}" width="1200" height="760"></iframe>'

    def _work(self, given):
        row = self.assignments.get(given["AssignmentId"])
        if not (row and row["AssignmentStatus"]):
            raise refusal("No such assignment.", "AssignmentDoesNotExist")
        return row

    def CreateHIT(self, given):
        if earlier := self.tokens.get(given["UniqueRequestToken"]):
            raise refusal(f'The HIT with ID "{earlier}" already exists.', "HitAlreadyExists")
        assert re.fullmatch(r"\d+\.\d\d", given["Reward"])
        assert len(given["Title"]) <= 128 and len(given["QualificationRequirements"]) <= 10
        address, height = ElementTree.fromstring(given["Question"])
        assert address.tag.endswith("}ExternalURL") and height.tag.endswith("}FrameHeight")
        key = self.tokens[given["UniqueRequestToken"]] = new_id()
        made = {"HITId": key, "Expiration": time.time() + given["LifetimeInSeconds"]}
        self.hits[key] = given | made | {"url": address.text}
        return self.GetHIT(made)

    def GetHIT(self, given):
        if given["HITId"] not in self.hits:
            raise refusal("No such HIT.", "HITDoesNotExist")
        rows = [row for row in self.assignments.values() if row["HITId"] == given["HITId"]]
        counts = {"NumberOfAssignmentsPending": sum(not row["AssignmentStatus"] for row in rows)}
        counts["NumberOfAssignmentsAvailable"] = self._room(given["HITId"])
        return {"HIT": self.hits[given["HITId"]] | counts}

    def ListHITs(self, given):
        return paged("HITs", list(self.hits.values()), given)

    def UpdateExpirationForHIT(self, given):
        self.hits[given["HITId"]]["Expiration"] = given["ExpireAt"]

    def ListAssignmentsForHIT(self, given):
        rows = self.assignments.values()
        listed = [row for row in rows if row["HITId"] == given["HITId"] and row["AssignmentStatus"]]
        return paged("Assignments", listed, given)

    def GetAssignment(self, given):
        return {"Assignment": self._work(given)}

    def ApproveAssignment(self, given):
        row = self._work(given)
        if row["AssignmentStatus"] != ("Rejected" if given["OverrideRejection"] else "Submitted"):
            raise refusal("This cannot be done in this status.", "InvalidAssignmentState")
        row["AssignmentStatus"] = "Approved"

    def RejectAssignment(self, given):
        row = self._work(given)
        if row["AssignmentStatus"] != "Submitted" or not given["RequesterFeedback"]:
            raise refusal("This cannot be done in this status.", "InvalidAssignmentState")
        row["AssignmentStatus"] = "Rejected"

    def SendBonus(self, given):
        assert self._work(given)["WorkerId"] == given["WorkerId"] and given["Reason"]
        assert re.fullmatch(r"\d+\.\d\d", given["BonusAmount"])
        token = given["UniqueRequestToken"]
        assert len(token) <= 64
        if earlier := self.tokens.get(token):
            raise refusal(f"Request {earlier} has already used this token.", "DuplicateCall")
        self.tokens[token] = new_id()
        self.bonuses.append(given)
        if not self.slow:
            self.catch_up()

    def ListBonusPayments(self, given):
        listed = self.bonuses[: self.listed]
        rows = [bonus for bonus in listed if bonus["AssignmentId"] == given["AssignmentId"]]
        return paged("BonusPayments", rows, given)

    def CreateQualificationType(self, given):
        if any(kind["Name"] == given["Name"] for kind in self.qualifications.values()):
            raise refusal("This name is taken.", "QualificationTypeAlreadyExists")
        kind = given | {"QualificationTypeId": new_id()}
        self.qualifications[kind["QualificationTypeId"]] = kind
        return {"QualificationType": kind}

    def ListQualificationTypes(self, given):
        rows = [kind for kind in self.qualifications.values() if given["Query"] in kind["Name"]]
        return paged("QualificationTypes", rows, given)

    def AssociateQualificationWithWorker(self, given):
        assert given["SendNotification"] is False
        self.granted.add((given["QualificationTypeId"], given["WorkerId"]))
