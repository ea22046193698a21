import time
from typing import Any

from django.db import migrations


def ask_for_a_purge(apps: Any, schema_editor: Any) -> None:
    """Version 0.1.0 left copies of a withdrawn person's answers."""
    alias = schema_editor.connection.alias
    if apps.get_model("collect", "Participant").objects.using(alias).filter(progress="withdrawn"):
        apps.get_model("jobs", "Job").objects.using(alias).create(
            function="purge-copies", key="purge on upgrade", arguments={"since": time.time()}
        )


class Migration(migrations.Migration):
    dependencies = [
        ("deliverables", "0002_fingerprint"),
        ("collect", "0002_log_bytes"),
        ("jobs", "0003_stable_names"),
    ]

    operations = [migrations.RunPython(ask_for_a_purge)]
