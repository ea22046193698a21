from importlib import import_module

from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "earmark.monitoring"

    def ready(self) -> None:
        import_module("earmark.monitoring.cleanup")
