from django.urls import path

from earmark.recruit import entry

urlpatterns = [
    path("s/<slug:name>/", entry.page),
    path("api/join/<slug:name>/", entry.JoinView.as_view()),
]
