from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("console", "0002_summaries")]

    operations = [
        migrations.AddField(
            model_name="summary", name="cell", field=models.IntegerField(null=True)
        ),
        # The worker makes them again from the answers, with their cells.
        migrations.RunSQL("DELETE FROM console_summary", migrations.RunSQL.noop),
    ]
