import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("console", "0004_tables_to_their_apps"),
        ("collect", "0002_log_bytes"),
    ]

    # The console made these tables.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Summary",
                    fields=[
                        (
                            "participant",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="summary",
                                serialize=False,
                                to="collect.participant",
                            ),
                        ),
                        ("turn", models.IntegerField()),
                        ("progress", models.CharField(max_length=15)),
                        ("cell", models.IntegerField(null=True)),
                        ("block", models.IntegerField(null=True)),
                        ("trials", models.IntegerField()),
                        ("seconds", models.FloatField()),
                        ("score", models.FloatField(null=True)),
                        ("flags", models.IntegerField()),
                    ],
                ),
            ]
        )
    ]
