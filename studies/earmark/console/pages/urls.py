from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.decorators.cache import never_cache

from earmark.console.pages import (
    accounts,
    design,
    entry,
    payments,
    people,
    recruit,
    results,
    running,
    searches,
    stimuli,
    studies,
)
from earmark.console.pages.access import page

app_name = "console"
recruiting = [
    path("recruit/", recruit.home, name="recruit"),
    path("recruit/links/", recruit.make_links, name="make-links"),
    path("recruit/revoke/", recruit.revoke, name="revoke-link"),
    path("recruit/sheet/", recruit.sheet, name="link-sheet"),
    path("recruit/draft/", recruit.draft, name="draft-listing"),
    path("recruit/publish/", recruit.publish, name="publish"),
    path("recruit/sync/", recruit.sync_now, name="sync"),
    path("payments/", payments.home, name="payments"),
    path("payments/order/", payments.order, name="order"),
    path("payments/budget/", payments.change_budget, name="budget"),
    path("payments/resolve/", payments.resolve, name="resolve"),
    path("payments/log/", payments.log, name="audit-log"),
]
of_a_study = [
    path("", running.overview, name="overview"),
    path("design/", design.design, name="design"),
    path("design/check/", design.check, name="check"),
    path("design/generate/", design.generate, name="generate"),
    path("design/discard/", design.discard, name="discard"),
    path("uploads/", design.files, name="uploads"),
    path("uploads/remove/", design.remove_file, name="remove-upload"),
    path("stimuli/", stimuli.listing, name="stimuli"),
    path("stimuli/<path:key>/audio", stimuli.media, {"picture": False}, name="audio"),
    path("stimuli/<path:key>/spectrogram", stimuli.media, {"picture": True}, name="spectrogram"),
    path("rehearse/", running.rehearse, name="rehearse"),
    path("rehearse/preview/<int:cell>/", running.preview, name="preview"),
    path("rehearse/clear/", running.clear_rehearsal, name="clear-rehearsal"),
    path("launch/", running.launch, name="launch"),
    path("people/", people.people, name="people"),
    path("people/<slug:pseudonym>/", people.person, name="person"),
    path("people/<slug:pseudonym>/exclude/", people.exclude, name="exclude"),
    path("people/<slug:pseudonym>/reinstate/", people.reinstate, name="reinstate"),
    path("results/", results.results, name="results"),
    path("results/<int:number>/download", results.download, name="download"),
    path("results/<int:number>/read/<path:part>", results.read, name="read"),
    path("manage/", studies.manage, name="manage"),
    path("manage/share/", studies.share, name="share"),
    path("manage/copy/", studies.copy, name="copy"),
    path("manage/delete/", studies.delete, name="delete"),
    *recruiting,
]
urlpatterns = [
    path("", studies.home, name="home"),
    path("login/", entry.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(next_page="console:login"), name="logout"),
    path("set-up/<str:token>/", never_cache(entry.SetUp.as_view()), name="set-up"),
    path("welcome/<int:uidb64>/<str:token>/", entry.Welcome.as_view(), name="welcome"),
    path("account/", accounts.account, name="account"),
    path("account/password/", page(entry.ChangePassword.as_view()), name="password"),
    path("account/tokens/<int:number>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("users/", accounts.all_users, name="users"),
    path("new/", studies.new, name="new"),
    path("import/", studies.import_archive, name="import"),
    path("search/", searches.listing, name="searches"),
    path("search/<uuid:search>/share/", searches.share, name="share-search"),
    path("search/<uuid:search>/delete/", searches.delete, name="delete-search"),
    path("studies/<slug:name>/", include(of_a_study)),
]
