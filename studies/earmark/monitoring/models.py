from django.db import models

from earmark.collect.models import Participant


class Summary(models.Model):
    """What a person's answers add up to, so that a page need not read every answer."""

    participant = models.OneToOneField(
        Participant, models.CASCADE, primary_key=True, related_name="summary"
    )
    # The person's turn and progress when this was worked out.
    turn = models.IntegerField()
    progress = models.CharField(max_length=15)
    # The cell's place among the design's cells.
    cell = models.IntegerField(null=True)
    block = models.IntegerField(null=True)
    trials = models.IntegerField()
    seconds = models.FloatField()
    score = models.FloatField(null=True)
    flags = models.IntegerField()

    def __str__(self) -> str:
        return f"summary at turn {self.turn}"
