from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collect", "0003_resolved_design"),
    ]

    operations = [
        migrations.AddField(
            model_name="browserkey",
            name="browser",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="participant",
            name="first_browser",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="participant",
            name="last_browser",
            field=models.IntegerField(default=0),
        ),
    ]
