from typing import Any

from django.db import migrations, models


def resolve(apps: Any, schema_editor: Any) -> None:
    from earmark.design import parse_study

    studies = apps.get_model("collect", "Study").objects.using(schema_editor.connection.alias)
    for study in studies.exclude(state="draft"):
        study.design = parse_study(study.texts).resolved()
        study.save(update_fields=["design"])


class Migration(migrations.Migration):
    dependencies = [("collect", "0002_log_bytes")]

    operations = [
        migrations.AddField("study", "design", models.TextField(blank=True, default="")),
        migrations.RunPython(resolve, migrations.RunPython.noop),
    ]
