from typing import Any

from django.apps import AppConfig


def _erase_searches(people: Any, **signal: object) -> None:
    from earmark.tasks.search import sessions
    from earmark.tasks.search.models import Session

    sessions.erase(Session.objects.filter(participant__in=people.values("pseudonym")))


class SearchConfig(AppConfig):
    name = "earmark.tasks.search"
    # Stored tables and archives carry this name.
    label = "finder"

    def ready(self) -> None:
        from earmark.collect.signals import erasing

        erasing.connect(_erase_searches)
