from typing import Any

from django.db import migrations, models


def resolve(apps: Any, schema_editor: Any) -> None:
    from earmark.design.study import resolve_version_1

    studies = apps.get_model("collect", "Study").objects.using(schema_editor.connection.alias)
    for study in studies.exclude(state="draft"):
        study.design = resolve_version_1(study.texts)
        study.save(update_fields=["design"])


class Migration(migrations.Migration):
    dependencies = [("collect", "0002_log_bytes")]

    operations = [
        migrations.AddField("study", "design", models.TextField(blank=True, default="")),
        migrations.RunPython(resolve, migrations.RunPython.noop),
    ]
