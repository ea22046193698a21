"""A stand-in for Prolific, written from its API description."""

import json
import math
import re
import secrets
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from tests.recruit.fake_server import Answer, FakeServer

TOKEN = "prolific-token-that-must-stay-secret"
REQUIRED = [
    *("name", "description", "external_study_url", "prolific_id_option"),
    *("total_available_places", "estimated_completion_time", "reward"),
]
TRANSITIONS = {
    "PUBLISH": ({"UNPUBLISHED"}, "ACTIVE"),
    "PAUSE": ({"ACTIVE"}, "PAUSED"),
    "START": ({"PAUSED", "AWAITING REVIEW"}, "ACTIVE"),
    "STOP": ({"ACTIVE", "PAUSED"}, "AWAITING REVIEW"),
}
FILLING = ("ACTIVE", "AWAITING REVIEW", "APPROVED")


def refusal(detail, status=400):
    error = {"status": status, "error_code": 140000, "title": "Refused", "detail": detail}
    return Answer(status, {"error": error})


class FakeProlific(FakeServer):
    def __init__(self):
        super().__init__()
        self.studies, self.submissions, self.batches = {}, {}, {}
        # Bonuses are asynchronous: while `slow`, they are accepted and not yet listed.
        self.slow, self.unlisted = False, []
        self.fee, self.largest_page = Decimal("0.333"), 3

    @property
    def settings(self):
        addresses = {"PROLIFIC_API_URL": f"{self.url}/api/v1", "PROLIFIC_APP_URL": self.url}
        return {"PROLIFIC_TOKEN": TOKEN, **addresses}

    @property
    def study(self):
        (published,) = (s for s in self.studies.values() if s["status"] != "UNPUBLISHED")
        return published

    # What participants do

    def accept(self, participant=None, study=None):
        """Take a place, and give the link's parameters."""
        study = study or self.study
        assert study["status"] == "ACTIVE"
        assert self._filled(study) < study["total_available_places"]
        row = {"id": secrets.token_hex(12), "participant": participant or secrets.token_hex(12)}
        row |= {"study_id": study["id"], "status": "ACTIVE", "entered_code": None}
        self.submissions[row["id"]] = row | {"bonus_payments": []}
        link = study["external_study_url"]
        values = {"PROLIFIC_PID": "participant", "STUDY_ID": "study_id", "SESSION_ID": "id"}
        for name, key in values.items():
            link = link.replace(f"{{{{%{name}%}}}}", row[key])
        return dict(parse_qsl(urlsplit(link).query))

    def submit(self, reference, code):
        row = self.submissions[reference]
        study = self.studies[row["study_id"]]
        actions = {c["code"]: c["actions"][0]["action"] for c in study["completion_codes"]}
        outcomes = {"REQUEST_RETURN": "RETURNED", "FIXED_SCREEN_OUT_PAYMENT": "SCREENED OUT"}
        row.update(status=outcomes.get(actions.get(code), "AWAITING REVIEW"), entered_code=code)
        if self._filled(study, FILLING[1:]) == study["total_available_places"]:
            study["status"] = "AWAITING REVIEW"

    def _filled(self, study, statuses=FILLING):
        rows = self.submissions.values()
        return sum(row["study_id"] == study["id"] and row["status"] in statuses for row in rows)

    def catch_up(self):
        while self.unlisted:
            reference, cents = self.unlisted.pop(0)
            self.submissions[reference]["bonus_payments"].append(cents)

    def is_approved(self, reference):
        return self.submissions[reference]["status"] == "APPROVED"

    def paid(self, reference):
        """Every bonus that has left the account."""
        coming = [cents for whose, cents in self.unlisted if whose == reference]
        return [Decimal(c) / 100 for c in self.submissions[reference]["bonus_payments"] + coming]

    # The API

    def name_of(self, request):
        return f"{request.command} {request.path.removeprefix('/api/v1')}"

    def failure(self, status):
        # Some endpoints omit the wrapper, and some proxies send a page.
        return status, "<h1>Oops</h1>" if status >= 500 else {"detail": f"No, {TOKEN}."}

    def answer(self, request, body):
        if request.path.startswith("/submissions/complete"):
            return 200, "<h1>Back on Prolific</h1>"
        if request.headers["Authorization"] != f"Token {TOKEN}":
            raise refusal("Incorrect authentication credentials.", 401)
        address = urlsplit(request.path)
        given = json.loads(body) if body else dict(parse_qsl(address.query))
        routes = {
            "POST /studies/": self._create,
            r"GET /studies/(\w+)/": lambda _, key: self._find(self.studies, key),
            r"PATCH /studies/(\w+)/": self._change,
            r"POST /studies/(\w+)/transition/": self._move,
            "GET /submissions/": self._page,
            r"GET /submissions/(\w+)/": lambda _, key: self._find(self.submissions, key),
            r"POST /submissions/(\w+)/transition/": self._review,
            "POST /submissions/bonus-payments/": self._prepare,
            r"POST /bulk-bonus-payments/(\w+)/pay/": self._pay,
        }
        for route, action in routes.items():
            if found := re.fullmatch(route, f"{request.command} {address.path[len('/api/v1') :]}"):
                return 202 if action == self._pay else 200, action(given, *found.groups())
        raise refusal("Not found.", 404)

    def _find(self, rows, key):
        if key not in rows:
            raise refusal("Not found.", 404)
        return rows[key]

    def _create(self, given):
        if missing := [name for name in REQUIRED if not given.get(name)]:
            raise refusal({name: ["This field is required."] for name in missing})
        minutes = given["estimated_completion_time"]
        if given["maximum_allowed_time"] < 2 + 2 * minutes + 2 * math.sqrt(minutes):
            raise refusal({"maximum_allowed_time": ["Too short."]})
        if not isinstance(given["reward"], int):
            raise refusal({"reward": ["A whole number of cents is required."]})
        study = given | {"id": secrets.token_hex(12), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study

    def _change(self, given, key):
        study, places = self._find(self.studies, key), given["total_available_places"]
        if study["status"] != "UNPUBLISHED" and places < study["total_available_places"]:
            raise refusal({"total_available_places": ["Places can only be increased."]})
        study["total_available_places"] = places
        if study["status"] == "COMPLETED":
            study["status"] = "ACTIVE"
        return study

    def _move(self, given, key):
        study, (before, after) = self._find(self.studies, key), TRANSITIONS[given["action"]]
        if study["status"] not in before:
            raise refusal(f"Cannot {given['action']} a study that is {study['status']}.")
        study["status"] = after
        return study

    def _page(self, given):
        rows = [
            {"id": r["id"], "status": r["status"], "participant_id": r["participant"]}
            | {"study_code": r["entered_code"]}
            for r in self.submissions.values()
            if r["study_id"] == given["study"]
        ]
        size, page = min(int(given.get("page_size", 20)), self.largest_page), int(given["page"])
        if page > max(1, math.ceil(len(rows) / size)):
            raise refusal("Invalid page.", 404)
        more = (
            f"{self.url}/api/v1/submissions/?page={page + 1}" if page * size < len(rows) else None
        )
        return {
            "results": rows[(page - 1) * size : page * size],
            "_links": {"next": {"href": more}},
        }

    def _review(self, given, key):
        row = self._find(self.submissions, key)
        if given["action"] == "REJECT":
            if len(given["message"]) < 100 or not given["rejection_category"]:
                raise refusal({"message": ["At least 100 characters."]})
            if row["status"] not in ("AWAITING REVIEW", "REJECTED"):
                raise refusal(["This submission cannot be rejected."])
        elif row["status"] in ("ACTIVE", "RETURNED"):
            raise refusal(["This submission cannot be approved."])
        row["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[given["action"]]
        return row

    def _prepare(self, given):
        lines = [line.split(",") for line in given["csv_bonuses"].splitlines()]
        assert len(lines) <= 200
        for reference, _ in lines:
            assert self._find(self.submissions, reference)["study_id"] == given["study_id"]
        key = secrets.token_hex(12)
        self.batches[key] = [(whose, int(Decimal(amount) * 100)) for whose, amount in lines]
        total = sum(cents for _, cents in self.batches[key]) * (1 + self.fee)
        return {"id": key, "total_amount": round(total)}

    def _pay(self, given, key):
        # Each repeat pays again.
        self.unlisted += self._find(self.batches, key)
        if not self.slow:
            self.catch_up()
        return {}
