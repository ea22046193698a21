from django.urls import include, path

from earmark.console.api import accounts, running, studies

of_a_study = [
    path("", studies.StudyView.as_view()),
    path("design/", studies.DesignView.as_view()),
    path("build/", studies.BuildView.as_view()),
    path("uploads/", studies.UploadsView.as_view()),
    path("stimuli/", studies.StimuliView.as_view()),
    path("stimuli/<str:key>/audio/", studies.StimulusAudioView.as_view()),
    path("checklist/", studies.ChecklistView.as_view()),
    path("state/", studies.StateView.as_view()),
    path("copies/", studies.CopyView.as_view()),
    path("members/", studies.MembersView.as_view()),
    path("members/<str:username>/", studies.MemberView.as_view()),
    path("rehearsal/", running.RehearsalView.as_view()),
    path("progress/", running.ProgressView.as_view()),
    path("people/", running.PeopleView.as_view()),
    path("people/<slug:pseudonym>/", running.PersonView.as_view()),
    path("people/<slug:pseudonym>/exclusion/", running.ExclusionView.as_view()),
    path("results/", running.ResultsView.as_view()),
    path("results/<int:number>/", running.ResultView.as_view()),
    path("results/<int:number>/download/", running.DownloadView.as_view()),
]
urlpatterns = [
    path("studies/", studies.StudiesView.as_view()),
    path("studies/<slug:name>/", include(of_a_study)),
    path("imports/", studies.ImportsView.as_view()),
    path("imports/<int:number>/", studies.ImportView.as_view()),
    path("users/", accounts.UsersView.as_view()),
    path("users/<str:username>/", accounts.UserView.as_view()),
    path("users/<str:username>/link/", accounts.UserLinkView.as_view()),
    path("account/tokens/", accounts.TokensView.as_view()),
    path("account/tokens/<int:number>/", accounts.TokenView.as_view()),
    path("account/searches/", accounts.SearchesView.as_view()),
    path("account/searches/<uuid:search>/", accounts.SearchView.as_view()),
]
