from django.urls import include, path

urlpatterns = [
    path("console/", include("earmark.console.pages.urls")),
    path("api/", include("earmark.console.api.urls")),
]
