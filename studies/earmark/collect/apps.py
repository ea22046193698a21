from importlib import import_module

from django.apps import AppConfig


class Collect(AppConfig):
    name = "earmark.collect"

    def ready(self) -> None:
        # Screens that keep work elsewhere listen for erasure, whichever command asks for it.
        import_module("earmark.collect.screens")
