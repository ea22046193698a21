from django.urls import include, path

from earmark.console.recruiting import api, pay_pages, recruit_pages

pages = [
    path("recruit/", recruit_pages.home, name="recruiting"),
    path("recruit/links/", recruit_pages.make_links),
    path("recruit/revoke/", recruit_pages.revoke),
    path("recruit/sheet/", recruit_pages.sheet),
    path("recruit/draft/", recruit_pages.draft),
    path("recruit/publish/", recruit_pages.publish),
    path("recruit/sync/", recruit_pages.sync_now),
    path("payments/", pay_pages.home, name="payments"),
    path("payments/order/", pay_pages.order),
    path("payments/budget/", pay_pages.change_budget),
    path("payments/resolve/", pay_pages.resolve),
    path("payments/log/", pay_pages.log),
]

calls = [
    path("recruit/", api.RecruitingView.as_view()),
    path("recruit/links/", api.LinksView.as_view()),
    path("recruit/revoke/", api.RevokeView.as_view()),
    path("recruit/sheet/", api.SheetView.as_view()),
    path("recruit/draft/", api.DraftView.as_view()),
    path("recruit/quote/", api.PlacesQuoteView.as_view()),
    path("recruit/publish/", api.PublishView.as_view()),
    path("recruit/sync/", api.SyncView.as_view()),
    path("payments/", api.PaymentsView.as_view()),
    path("payments/quote/", api.PaymentQuoteView.as_view()),
    path("payments/budget/", api.BudgetView.as_view()),
    path("payments/resolve/", api.ResolveView.as_view()),
    path("payments/log/", api.LogView.as_view()),
]

urlpatterns = [
    path("console/studies/<slug:name>/", include(pages)),
    path("api/studies/<slug:name>/", include(calls)),
]
