import django.db.models.deletion
import django.utils.timezone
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
                    name="Deliverable",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("report", "Report"),
                                    ("export", "Export"),
                                    ("archive", "Archive"),
                                ],
                                max_length=10,
                            ),
                        ),
                        (
                            "mode",
                            models.CharField(
                                choices=[
                                    ("live", "Live"),
                                    ("rehearsal", "Rehearsal"),
                                    ("preview", "Preview"),
                                ],
                                max_length=10,
                            ),
                        ),
                        ("format", models.CharField(blank=True, max_length=20)),
                        ("worker_ids", models.BooleanField(default=False)),
                        ("prefix", models.CharField(blank=True, max_length=100)),
                        ("size", models.BigIntegerField(default=0)),
                        ("completed", models.IntegerField(default=0)),
                        ("cohort", models.BigIntegerField(default=0)),
                        ("simulated", models.BooleanField(default=False)),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "study",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="deliverables",
                                to="collect.study",
                            ),
                        ),
                    ],
                ),
            ]
        )
    ]
