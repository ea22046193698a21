from importlib import import_module

from django.apps import AppConfig


class AuthoringConfig(AppConfig):
    name = "earmark.authoring"

    def ready(self) -> None:
        import_module("earmark.authoring.cleanup")
