from typing import Any

from django.apps import AppConfig


def _forget_panel_ids(people: Any, **signal: object) -> None:
    """A panel's redirects hold the id that a withdrawal erases."""
    people.filter(service="panel").update(exits={})


class RecruitConfig(AppConfig):
    name = "earmark.recruit"

    def ready(self) -> None:
        from earmark.collect.signals import erasing

        erasing.connect(_forget_panel_ids)
