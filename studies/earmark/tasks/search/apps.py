from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "earmark.tasks.search"
    # Stored tables and archives carry this name.
    label = "finder"
