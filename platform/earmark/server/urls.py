from django.conf import settings
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from earmark.server import views

urlpatterns = [
    path("", include("earmark.collect.urls")),
    path("", include("earmark.recruit.urls")),
    path("", include("earmark.tasks.search.urls")),
    path("", include("earmark.console.urls")),
    path("", views.front_page),
    path("healthz", views.health),
    path("api/openapi.json", SpectacularJSONAPIView.as_view()),
]
if settings.DEMO:
    urlpatterns.insert(0, path("", include("earmark.server.demo.views")))
