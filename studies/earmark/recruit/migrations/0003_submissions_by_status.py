from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recruit", "0002_listing_reward")]

    operations = [
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                fields=["study", "status", "listing", "participant"], name="submissions_by_status"
            ),
        ),
    ]
