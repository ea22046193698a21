"""A user's own sound searches."""

from uuid import UUID

from pydantic import BaseModel
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from earmark.console.api.base import ConsoleAPIView
from earmark.console.api.shared import FILE, documented, multipart, reply
from earmark.tasks.search import owned, sessions

UPLOAD = multipart(
    ["recording"],
    recording=FILE,
    example=FILE,
    label={"type": "string"},
    method={"enum": ["earmark", "ised", "none"]},
)


class Searches(BaseModel):
    searches: list[owned.OwnedSearch]


class SearchesView(ConsoleAPIView):
    parser_classes = [MultiPartParser]

    @documented("list_searches", Searches)
    def get(self, request: Request) -> Response:
        return reply(Searches(searches=list(map(owned.describe, owned.searches_of(self.user)))))

    @documented("start_search", owned.OwnedSearch, UPLOAD, 201)
    def post(self, request: Request) -> Response:
        """Upload a recording to search for one sound."""
        return reply(owned.describe(owned.start(self.user, request)), 201)


class SearchView(ConsoleAPIView):
    @documented("delete_search", None, status=204)
    def delete(self, request: Request, search: UUID) -> Response:
        """Delete a search, with its labels and its recording."""
        sessions.delete_search(owned.find(self.user, search))
        return Response(status=204)


class ShareView(ConsoleAPIView):
    @documented("share_search", owned.OwnedSearch)
    def put(self, request: Request, search: UUID) -> Response:
        """Make a `shared_url`, on which anyone can hear the recording and change the labels."""
        owned.share(session := owned.find(self.user, search), True)
        return reply(owned.describe(session))

    @documented("unshare_search", None, status=204)
    def delete(self, request: Request, search: UUID) -> Response:
        """Revoke the `shared_url` for good."""
        owned.share(owned.find(self.user, search), False)
        return Response(status=204)
