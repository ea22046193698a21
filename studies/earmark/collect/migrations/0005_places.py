from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("collect", "0004_browsers")]

    operations = [
        migrations.RemoveConstraint("participant", "one_holder_a_slot"),
        migrations.RemoveConstraint("slot", "one_slot_a_number"),
        migrations.RenameModel("Slot", "Place"),
        migrations.RenameField("participant", "slot", "place"),
        migrations.AlterField(
            "place", "study", models.ForeignKey(to="collect.study", on_delete=models.CASCADE)
        ),
        migrations.AddConstraint(
            "participant",
            models.UniqueConstraint(
                fields=["place"], condition=models.Q(standing="counted"), name="one_holder_a_place"
            ),
        ),
        migrations.AddConstraint(
            "place",
            models.UniqueConstraint(fields=["study", "mode", "number"], name="one_place_a_number"),
        ),
    ]
