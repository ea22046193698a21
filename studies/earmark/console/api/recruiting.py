"""Recruiting and paying through the API. Amounts are decimal strings."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from earmark.console.api.base import StudyAPIView
from earmark.console.api.shared import REFUSALS, query_of, reply
from earmark.http import fields
from earmark.http.api import Body, ErrorBody, validated
from earmark.recruit import budget, groups, launch, links, listings, orders, overview, sending, sync
from earmark.recruit.quotes import Quote

PAGE = OpenApiParameter("page", int)


class NewLinks(Body):
    count: int
    station: bool = False


class LinkName(Body):
    link: str


class Places(Body):
    places: int | None = Field(None, description="The total. By default, what the design needs.")


class Confirmation(Body):
    confirmation: str = Field(description="From the quote. It works once, within an hour.")


class BudgetChange(Body):
    cap: str | None = None
    fee_percent: str | None = None


class Resolution(Body):
    person: str
    paid: bool


class Resolved(BaseModel):
    detail: str


class RecruitingState(BaseModel):
    recruiting: overview.Recruiting
    checks: list[launch.Check]


class LinkList(BaseModel):
    links: list[links.LinkRow]


class QuoteAnswer(RootModel[Quote]): ...


class PaymentsPage(RootModel[overview.Payments]): ...


class BudgetAnswer(RootModel[budget.Position]): ...


class LogPage(RootModel[overview.Log]): ...


def documented[Handler: Callable[..., Any]](
    request: Any, answer: Any, status: int = 200, **more: Any
) -> Callable[[Handler], Handler]:
    responses = {status: answer, **REFUSALS}
    return extend_schema(tags=["recruiting"], request=request, responses=responses, **more)


class OwnerView(StudyAPIView):
    analysts_may = ()

    def recruiting(self, status: int = 200) -> Response:
        view = overview.recruiting(self.study, fields.site_of(self.request))
        return reply({"recruiting": view, "checks": launch.checks(self.study)}, status)


class RecruitingView(OwnerView):
    @documented(None, RecruitingState)
    def get(self, request: Request, name: str) -> Response:
        """The link, the completion codes, the places on offer, and the checks about pay."""
        return self.recruiting()


class LinksView(OwnerView):
    @documented(None, LinkList)
    def get(self, request: Request, name: str) -> Response:
        """The personal links and the stations' links."""
        return reply({"links": links.rows(self.study, fields.site_of(request))})

    @documented(NewLinks, LinkList, 201)
    def post(self, request: Request, name: str) -> Response:
        """Make links, and give the new ones."""
        given = validated(NewLinks, request.data)
        made = set(links.make(self.study, given.count, self.user.username, station=given.station))
        rows = links.rows(self.study, fields.site_of(request))
        return reply({"links": [row for row in rows if row.name in made]}, 201)


class RevokeView(OwnerView):
    @documented(LinkName, None, 204)
    def post(self, request: Request, name: str) -> Response:
        """Let nobody begin with a link, such as `L007`."""
        links.revoke(self.study, validated(LinkName, request.data).link, self.user.username)
        return Response(status=204)


class SheetView(OwnerView):
    @extend_schema(
        tags=["recruiting"],
        parameters=query_of(links.Cards),
        responses={
            (200, "text/html"): OpenApiTypes.STR,
            **dict.fromkeys((400, 401, 403, 404), ErrorBody),
        },
    )
    def get(self, request: Request, name: str) -> HttpResponse:
        """A page to print, with a QR code for each unused personal link."""
        cards = fields.read(links.Cards, request.GET)
        page = links.sheet(self.study, fields.site_of(request), page=cards.page, size=cards.size)
        return HttpResponse(page, headers={"Cache-Control": "no-store"})


class DraftListingView(OwnerView):
    @documented(None, RecruitingState)
    def post(self, request: Request, name: str) -> Response:
        """Make a draft on Prolific, unless there is one. This costs nothing."""
        listings.create_draft(self.study, self.user.username)
        return self.recruiting()


class PlacesQuoteView(OwnerView):
    @documented(Places, QuoteAnswer)
    def post(self, request: Request, name: str) -> Response:
        """What publishing or adding places would cost. Changes nothing."""
        return reply(listings.quote(self.study, validated(Places, request.data).places))


class PublishView(OwnerView):
    @documented(Confirmation, QuoteAnswer, 202)
    def post(self, request: Request, name: str) -> Response:
        """Confirm a quote for places. A job puts them on offer."""
        confirmation = validated(Confirmation, request.data).confirmation
        quote = listings.confirm(self.study, confirmation, self.user.username)
        sync.in_background(self.study)
        return reply(quote, 202)


class SyncView(OwnerView):
    @documented(None, RecruitingState, 202)
    def post(self, request: Request, name: str) -> Response:
        """Have a job read the submissions and reconcile payments. `syncing` says when it ends."""
        sync.in_background(self.study)
        return self.recruiting(202)


class PaymentsView(OwnerView):
    @documented(
        None,
        PaymentsPage,
        parameters=[
            PAGE,
            OpenApiParameter("group", enum=list(groups.NAMES)),
            OpenApiParameter("find", description="Part of any name or id of a person."),
            OpenApiParameter("worker_ids", bool),
        ],
    )
    def get(self, request: Request, name: str) -> Response:
        """The budget, who is due what, and what has been paid."""
        asked = request.query_params
        view = overview.payments(
            self.study,
            asked.get("group", "all"),
            asked.get("find", ""),
            asked.get("page", "1"),
            asker=self.user.username if asked.get("worker_ids") == "true" else None,
        )
        return reply(view)

    @documented(Confirmation, QuoteAnswer, 202)
    def post(self, request: Request, name: str) -> Response:
        """Confirm a quote. Its payments are recorded now, and a job makes them."""
        confirmation = validated(Confirmation, request.data).confirmation
        quote = orders.confirm(self.study, confirmation, self.user.username)
        sync.send_later(self.study)
        return reply(quote, 202)


class PaymentQuoteView(OwnerView):
    @documented(orders.Order, QuoteAnswer)
    def post(self, request: Request, name: str) -> Response:
        """What an order would come to. Changes nothing."""
        return reply(orders.quote(self.study, validated(orders.Order, request.data)))


class BudgetView(OwnerView):
    @documented(BudgetChange, BudgetAnswer)
    def patch(self, request: Request, name: str) -> Response:
        """Change the cap or the service's fee."""
        given = validated(BudgetChange, request.data)
        return reply(budget.change(self.study, self.user.username, given.cap, given.fee_percent))


class ResolveView(OwnerView):
    @documented(Resolution, Resolved)
    def post(self, request: Request, name: str) -> Response:
        """Say what became of a bonus in doubt."""
        given = validated(Resolution, request.data)
        detail = sending.resolve(self.study, given.person, given.paid, self.user.username)
        return reply({"detail": detail})


class LogView(OwnerView):
    @documented(None, LogPage, parameters=[PAGE])
    def get(self, request: Request, name: str) -> Response:
        """The audit log, newest first."""
        return reply(overview.log(self.study, request.query_params.get("page", "1")))
