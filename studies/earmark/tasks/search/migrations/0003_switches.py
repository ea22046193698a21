from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("finder", "0002_share_key"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="switches",
            field=models.JSONField(blank=True, default=dict),
        ),
    ]
