from django.urls import include, path

from earmark.tasks.search import api, views

calls = [
    path("", api.StateView.as_view(), name="search-api"),
    path("labels/", api.LabelsView.as_view()),
    path("rounds/<int:number>/", api.RoundView.as_view()),
    path("outlook/", api.OutlookView.as_view()),
    path("peaks/", api.PeaksView.as_view()),
    path("audio/", api.AudioView.as_view()),
    path("example/", api.ExampleView.as_view()),
    path("export/<str:kind>/", api.ExportView.as_view()),
]
urlpatterns = [
    path("api/searches/<str:token>/", include(calls)),
    path("search/<str:token>/", views.page, name="search"),
]
