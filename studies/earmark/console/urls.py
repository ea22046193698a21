from django.urls import include, path

urlpatterns = [
    path("", include("earmark.console.recruiting.urls")),
]
