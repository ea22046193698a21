from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("deliverables", "0001_initial")]

    operations = [migrations.RenameField("deliverable", "cohort", "fingerprint")]
