from importlib import import_module

from django.apps import AppConfig


class DeliverablesConfig(AppConfig):
    name = "earmark.deliverables"

    def ready(self) -> None:
        import_module("earmark.deliverables.cleanup")
