from importlib import import_module

from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "earmark.console"

    def ready(self) -> None:
        import_module("earmark.console.cleanup")
