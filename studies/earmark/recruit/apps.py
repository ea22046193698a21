from typing import Any

from django.apps import AppConfig


def _erase(people: Any, **signal: object) -> None:
    from earmark.recruit import audit

    # A panel's redirects hold the id that a withdrawal erases.
    people.filter(service="panel").update(exits={})
    audit.erase_reasons(people)


class RecruitConfig(AppConfig):
    name = "earmark.recruit"

    def ready(self) -> None:
        from earmark.collect.signals import erasing

        erasing.connect(_erase)
